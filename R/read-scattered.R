# Long tables whose points lie on no grid. They have no `values`, and `source$at` holds each row's
# coordinates by mode. An axis with very many levels becomes `continuous`: an even grid over their
# range, on which factors are drawn and normalised. No observation is moved to it.

# More levels than a picture can show, and the even ones that stand in for them.
most_levels <- 1000
continuous_levels <- 256

is_scattered <- function(data) is_long(data) && is.null(data$source$cell)

is_continuous <- function(axis) isTRUE(axis$continuous)

# Either the grid would be nearly empty, or rows bring coordinates of their own: most of them, or
# each visit's few variables.
lie_on_no_grid <- function(axes, rows) {
  cells <- prod(axis_extents(axes))
  longest <- max(0, axis_extents(Filter(is_ordered, axes)))
  nearly_empty <- is_sparse_grid(cells, rows) && longest > 32
  own_times <- longest > rows / 2 || longest > most_levels && cells > 50 * rows
  nearly_empty || (cells > max(5e5, 10 * rows) && own_times)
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
  axis$coords <- seq(min(axis$coords), max(axis$coords), length.out = continuous_levels)
  axis$values <- axis_values(axis, axis$coords)
  axis$continuous <- TRUE
  axis
}
