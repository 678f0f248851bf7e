# Puts observations on the grid, and applies `weights` and `exclude` to them.

pool_rows <- function(data) {
  source <- data$source
  seen <- which(!is.na(source$observed))
  rows <- list(cell = source$cell[seen], values = source$observed[seen])
  rows$weights <- source$weights[seen]
  if (anyDuplicated(rows$cell)) rows <- pool_repeats(rows)
  extent <- axis_extents(data$axes)
  data$values <- fill_cells(rows$values, rows$cell, extent)
  for (field in c("weights", "scatter")) {
    pooled <- rows[[field]]
    data[field] <- list(if (!is.null(pooled)) fill_cells(pooled, rows$cell, extent, 0))
  }
  data
}

# Repeated rows enter a squared loss only through their total weight, mean and scatter.
# Sums are taken about each cell's first row, so that a large offset costs no digits.
pool_repeats <- function(rows) {
  leader <- match(rows$cell, rows$cell)
  first <- which(leader == seq_along(leader))
  shift <- rows$values - rows$values[leader]
  sums <- unname(rowsum(cbind(1, shift, shift^2) * (rows$weights %||% 1), leader, reorder = FALSE))
  list(
    cell = rows$cell[first], values = rows$values[first] + sums[, 2] / sums[, 1],
    weights = sums[, 1], scatter = pmax(sums[, 3] - sums[, 2]^2 / sums[, 1], 0)
  )
}

fill_cells <- function(values, cell, extent, empty = NA_real_) {
  cells <- array(empty, extent)
  cells[cell] <- values
  cells
}

add_exclusions <- function(data, exclude) {
  if (is.null(exclude)) {
    return(data)
  }
  check_by_cell(data, "exclude")
  per_row <- is_per_row(exclude, data)
  mask <- align_modes(exclude, data, "exclude")
  # Rows and samples may leave cells of the mask without a value.
  given <- if (per_row || is.list(exclude)) unclass(exclude) else mask
  if (anyNA(given, recursive = TRUE) || !(is.logical(mask) || all(mask %in% c(0, 1, NA)))) {
    abort("`exclude` must be TRUE or FALSE everywhere, without NA.")
  }
  mask <- broadcast(!is.na(mask) & mask != 0, axis_extents(data$axes))
  data$exclude <- if (is.null(data$exclude)) mask else mask | data$exclude
  if (is_long(data)) {
    data$source$observed[which(mask[data$source$cell])] <- NA
  } else {
    data$values[mask] <- NA
    if (!is.null(data$weights)) data$weights[mask] <- 0
  }
  data
}

add_weights <- function(data, weights) {
  if (is.null(weights)) {
    return(data)
  }
  if (is_long(data)) {
    if (length(weights) == 1) weights <- rep(weights, length(data$source$observed))
    if (!is_per_row(weights, data)) weights <- as_cells(weights, data, "weights")[data$source$cell]
    weights <- as.vector(clean_weights(weights, data$source$observed))
    data$source$weights <- weights * (data$source$weights %||% 1)
    data$source$observed[weights == 0] <- NA
  } else {
    weights <- clean_weights(as_cells(weights, data, "weights"), data$values)
    data$weights <- if (is.null(data$weights)) weights else weights * data$weights
    data$values[weights == 0] <- NA
  }
  data
}

# The weight of a missing value does not matter, and may be missing too.
clean_weights <- function(weights, observed) {
  weights <- plain_numbers(weights)
  if (inherits(weights, "units")) weights <- unclass(weights)
  valid <- is.numeric(weights) || is.logical(weights)
  if (valid) weights[is.na(observed)] <- 0
  if (!valid || anyNA(weights) || min(weights) < 0 || max(weights) == Inf) {
    abort("`weights` must be a finite number of at least 0 for every observed value.")
  }
  weights
}

# The totals read a large array once, without allocating another.
check_observed <- function(data) {
  observed <- if (is_long(data)) data$source$observed else data$values
  totals <- cpp_totals(observed)
  if (totals[["count"]] == 0) {
    abort("`x` has no observed value: every cell is NA, excluded or of weight zero.")
  }
  if (!is.finite(totals[["sum"]]) && any(is.infinite(observed))) {
    first <- which(is.infinite(observed))[1]
    place <- if (is_long(data)) paste("row", first) else describe_cell(data, first)
    abort(
      "`x` has an infinite value at ", place, ". ",
      "Set infinite values to NA to have them filled, or correct them."
    )
  }
}

describe_cell <- function(data, cell) {
  axes <- visible_axes(data$axes)
  position <- arrayInd(cell, axis_extents(axes))
  levels <- unlist(Map(function(axis, i) as.character(axis$values[i]), axes, position))
  paste(names(axes), "=", levels, collapse = ", ")
}
