# Covariates and the offset are the `terms` of the data. Each has a `name`, the `levels` of a
# factor, and its `columns` of the design matrix. A column is an array that broadcasts over the grid
# or, for scattered points, may be a vector by row.

# The names of the columns of a table that are terms.
term_names <- function(covariates, offset) unlist(Filter(is.character, list(covariates, offset)))

add_terms <- function(data, covariates, offset) {
  if (is.null(covariates) && is.null(offset)) {
    return(data)
  }
  if (is_chunked(data)) abort("Data in chunks take no `covariates` or `offset`.")
  variables <- term_variables(covariates, data, "covariates")
  if (!is.null(offset)) {
    if (!is.character(offset)) offset <- list(offset = offset)
    offset <- term_variables(offset, data, "offset")
    if (length(offset) != 1 || !is.numeric(offset[[1]])) {
      abort("`offset` must be numbers, or the name of one column of numbers.")
    }
  }
  data$terms <- list(
    covariates = unname(Map(new_term, names(variables), variables, list(data))),
    offset = unname(Map(new_term, names(offset), offset, list(data)))
  )
  data
}

# A named list, from that or from the names of a table's columns.
term_variables <- function(x, data, arg) {
  if (is.character(x) && is_long(data)) {
    table <- data$source$template$table
    columns <- column_index(table, x, arg)
    if (data$source$template$value %in% columns) abort("`", arg, "` names the column of values.")
    return(.subset(table, columns))
  }
  if (!is.null(x) && (!is.list(x) || length(unique(setdiff(names(x), ""))) != length(x))) {
    abort(
      "`", arg, "` must name columns of a long table, or be a list of arrays with a name each, ",
      "not ", describe_value(x), "."
    )
  }
  as.list(x)
}

new_term <- function(name, x, data, levels = term_levels(x, data)) {
  term <- list(name = name, levels = levels)
  term$columns <- lapply(design_columns(term, x), function(column) {
    (if (is_per_row(column, data)) placed_column else as_levels)(column, data, name)
  })
  observed <- !is.na(holding(data)$piece(data)$values)
  is_known <- function(column) all(is.finite(column_by_value(column, data)[observed]))
  if (length(term$columns) == 0) abort_constant_covariates(name)
  if (!all(vapply(term$columns, is_known, NA))) {
    abort(quote_names(name), " must be finite, and not NA, wherever a value was observed.")
  }
  term
}

abort_constant_covariates <- function(names) {
  abort(
    "The effect of ", quote_names(names), " cannot be told from the mean and the other ",
    "covariates. Leave it out of `covariates`."
  )
}

# Those that were observed, in a factor's order or else in one that does not depend on the locale.
term_levels <- function(x, data) {
  if (is.factor(x) || is.character(x)) {
    if (is_per_row(x, data)) x <- x[!is.na(data$source$observed)]
    setdiff(if (is.factor(x)) levels(droplevels(x)) else sort(trim(x), method = "radix"), "")
  }
}

# The variable as numbers, or an indicator of each level but the first, named as lm() names them.
design_columns <- function(term, x) {
  shape <- attributes(x)[intersect(names(attributes(x)), c("dim", "dimnames", "names"))]
  shaped <- function(numbers) `attributes<-`(as.double(numbers), shape)
  if (is.null(term$levels)) {
    if (!is_coordinate(x) && !is.logical(x)) {
      abort(quote_names(term$name), " must hold numbers, not ", describe_value(x), ".")
    }
    return(stats::setNames(list(shaped(coordinate_number(x))), term$name))
  }
  level <- match(trim(as.character(x)), trim(term$levels))
  indicators <- lapply(seq_along(term$levels)[-1], function(j) shaped(level == j))
  stats::setNames(indicators, paste0(term$name, term$levels)[-1])
}

# A table's column that is constant within the levels of one mode, such as a subject's group, is
# then known for all their cells. Otherwise it is known only where there is a row.
placed_column <- function(column, data, name) {
  extent <- axis_extents(data$axes)
  levels <- row_levels(data)
  gather <- function(index, size) {
    known <- !is.na(index + column)
    gathered <- replace(rep(NA_real_, size), index[known], column[known])
    if (all(gathered[index[known]] == column[known])) gathered
  }
  for (k in setdiff(order(vapply(data$axes, is_ordered, NA)), continuous_modes(data$axes))) {
    gathered <- gather(levels[, k], extent[k])
    if (!is.null(gathered) && (!is_ordered(data$axes[[k]]) || are_shared(levels, k, extent))) {
      return(array(gathered, replace(extent^0, k, extent[k])))
    }
  }
  if (is_scattered(data)) {
    return(unname(column))
  }
  array(dim = extent, gather(data$source$cell, prod(extent)) %||% abort(
    quote_names(name), " differs between rows of one cell. Pool such rows, or add the column that ",
    "tells them apart to `modes`."
  ))
}

# Whether the levels of mode k recur along every other mode. That a column is constant at a time
# which only one subject has says nothing of the others.
are_shared <- function(levels, k, extent) {
  index <- asplit(stats::na.omit(levels), 2)
  pairs <- vapply(setdiff(which(extent > 1), k), function(j) count_cells(index[c(k, j)]), 0)
  all(pairs >= 2 * count_cells(index[k]))
}

continuous_modes <- function(axes) unname(which(vapply(axes, is_continuous, NA)))

# A matrix of each row's nearest level, by mode.
row_levels <- function(data) {
  if (!is_scattered(data)) {
    return(arrayInd(data$source$cell, axis_extents(data$axes)))
  }
  do.call(cbind, Map(nearest_level, data$axes, data$source$at))
}

is_by_row <- function(column) is.null(dim(column)) && length(column) > 1

# A number for each value of the data's piece.
column_by_value <- function(column, data) {
  if (!is_scattered(data)) {
    return(c(broadcast(column, axis_extents(data$axes))))
  }
  if (is_by_row(column)) column else at_levels(column, row_levels(data))
}

term_columns <- function(terms) do.call(c, lapply(terms, `[[`, "columns"))
