# Long tables: a row per observation, a column per mode.

read_long <- function(x, value, modes, ignored = NULL) {
  ignored <- column_index(x, unique(ignored), "covariates")
  value <- value_column(x, value, modes, ignored)
  guessed <- is.null(modes)
  modes <- column_index(x, modes %||% setdiff(default_modes(x), c(value, ignored)), "modes")
  if (length(modes) == 0 || value %in% modes) {
    abort("`modes` must give at least one column of `x`, and not the column `value`.")
  }
  observed <- plain_numbers(x[[value]])
  check_column(x, value)
  check_numbers(observed, paste("Column", quote_names(names(x)[value])))
  geometry <- Find(function(j) inherits(x[[j]], "sfc"), modes)
  entries <- mode_columns(x, modes, geometry)
  columns <- Map(index_column, entries, names(entries), list(observed))
  names(columns) <- name_modes(columns)
  levels <- lapply(columns, `[[`, "levels")
  layout <- new_layout(observed, levels,
    index = lapply(columns, `[[`, "index"), pooled = seq_along(levels),
    unordered = which(vapply(levels, is.character, NA)), template = list(table = x, value = value)
  )
  if (!is.null(geometry)) {
    layout[c("geometry", "crs")] <- list(names(x)[geometry], crs_text(x[[geometry]]))
  }
  for (j in if (guessed) place_names(names(entries), place_patterns["sphere"])) {
    check_numbers(entries[[j]], paste("Column", quote_names(names(entries)[j])))
  }
  if (guessed) check_all_modes(with_stations(layout))
  layout
}

# The columns that are `modes`. A `geometry` gives way to its coordinates, and so do copies of them.
mode_columns <- function(x, modes, geometry) {
  for (j in setdiff(modes, geometry)) check_column(x, j)
  if (is.null(geometry)) {
    return(.subset(x, modes))
  }
  modes <- setdiff(modes, modes[place_names(names(x)[modes])])
  places <- point_coordinates(x[[geometry]], paste("Column", quote_names(names(x)[geometry])))
  append(.subset(x, setdiff(modes, geometry)), as.data.frame(places), match(geometry, modes) - 1)
}

write_long <- function(template, values) {
  x <- template$table
  set_columns(x, template$value, list(write_array(attributes(x[[template$value]]), values)))
}

# A tsibble says itself which columns address its rows.
default_modes <- function(x) {
  if (!inherits(x, "tbl_ts")) {
    return(used_columns(x))
  }
  check_installed("tsibble", "to read a tsibble")
  which(names(x) %in% c(tsibble::key_vars(x), tsibble::index_var(x)))
}

default_value <- function(x) which(names(x) %in% c("value", "Value", "Freq"))

value_column <- function(x, value, modes, ignored = NULL) {
  if (!is.null(value)) {
    if (length(value) != 1) abort("`value` must give one column, not ", describe_value(value), ".")
    return(column_index(x, value, "value"))
  }
  if (inherits(x, "tbl_ts")) modes <- modes %||% default_modes(x)
  taken <- c(column_index(x, modes, "modes"), ignored)
  left <- setdiff(which(!vapply(x, inherits, NA, "sfc")), taken)
  if (length(left) != 1) left <- intersect(left, default_value(x))
  if (length(left) != 1) abort_unknown_table(x)
  left
}

column_index <- function(x, which, arg) {
  mode_index(which, lapply(x, function(column) list()), arg, noun = "column")
}

check_column <- function(x, j) {
  if (!is.null(dim(x[[j]])) && length(x[[j]]) != nrow(x) || inherits(x[[j]], c("list", "sfc"))) {
    abort(
      "Column ", quote_names(names(x)[j]), " holds more than one value per row. ",
      "Give the columns that are modes in `modes`."
    )
  }
}

# A column's distinct entries, in an order that depends on neither the rows nor the locale.
index_column <- function(column, name, observed) {
  column <- plain_levels(column)
  levels <- column[!duplicated(column) & !is.na(column)]
  if (is.character(levels) || is.factor(levels)) levels <- levels[nzchar(trim(levels))]
  levels <- levels[order(if (is.character(levels)) enc2utf8(levels) else levels, method = "radix")]
  index <- match(unclass(column), unclass(levels))
  lost <- which(is.na(index) & !is.na(observed))
  if (length(lost) > 0) {
    abort(
      "Column ", quote_names(name), " is empty in row ", lost[1], ", which has a value. ",
      "Fill it in or drop the row, or, if the column is not a mode, leave it out of `modes`."
    )
  }
  list(levels = levels, index = index)
}
