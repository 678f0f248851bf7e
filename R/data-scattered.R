# Long tables whose points lie on no grid. They have no `values`, and `source$at` holds each row's
# coordinates by mode. An axis with very many levels becomes `continuous`: an even grid over their
# range, on which factors are drawn and normalised. No observation is moved to it.

most_levels <- 1000

has_grid <- function(data) !is.null(data$values)

is_scattered <- function(data) is_long(data) && is.null(data$source$cell)

is_crossed <- function(data) has_grid(data) || isTRUE(data$source$crossed)

is_continuous <- function(axis) isTRUE(axis$continuous)

# Either the grid would be nearly empty, or most rows bring a coordinate of their own.
lie_on_no_grid <- function(axes, rows) {
  cells <- prod(axis_extents(axes))
  longest <- max(0, axis_extents(Filter(is_ordered, axes)))
  nearly_empty <- is_sparse_grid(cells, rows) && longest > 32
  nearly_empty || (cells > max(5e5, 10 * rows) && longest > rows / 2)
}

place_points <- function(data) {
  index <- data$source$index
  observed <- !is.na(data$source$observed)
  data$source$at <- data$source$at %||% Map(function(axis, i) axis$coords[i], data$axes, index)
  data$source$index <- NULL
  data$axes <- Map(function(axis, at) {
    if (is_ordered(axis) && length(axis$coords) > most_levels) axis <- continuous_axis(axis)
    if (!is_continuous(axis)) axis$empty <- which(!axis$coords %in% at[observed])
    axis
  }, data$axes, data$source$at)
  data
}

continuous_axis <- function(axis) {
  axis$coords <- seq(min(axis$coords), max(axis$coords), length.out = 256)
  axis$values <- axis_values(axis, axis$coords)
  axis$continuous <- TRUE
  axis
}

unobserved_levels <- function(data, k) {
  if (has_grid(data)) cpp_empty_levels(data$values, k) else data$axes[[k]]$empty
}

observed_count <- function(data) {
  if (is_chunked(data)) {
    return(sum(data$source$counts))
  }
  if (has_grid(data)) {
    return(cpp_totals(data$values)[["count"]])
  }
  sum(!is.na(data$source$observed))
}

describe_gridless <- function(data) if (is_chunked(data)) "Data in chunks" else "Scattered points"

describe_observations <- function(data) {
  paste(format_count(observed_count(data)), if (is_chunked(data)) {
    paste("observations in", format_count(length(data$source$chunks)), "chunks")
  } else {
    "scattered points"
  })
}

# `what` cannot do without an array of the observations.
check_not_gridless <- function(data, what, cure) {
  if (is_scattered(data) || is_chunked(data)) {
    abort(describe_gridless(data), " are not held on a grid, which ", what, " needs. ", cure)
  }
}
