# The families of the core (src/core/basis), which are orthonormal on [0, 1] and ordered by
# frequency.
series_family <- function() {
  facts <- function(basis) cpp_family(replace(basis, "size", 1))
  list(
    name = function(basis) facts(basis)$label, complete = complete_series, reach = "range",
    evaluate = function(basis, axis, at, deriv) cpp_basis(core_recipe(basis, axis), at, deriv),
    derivatives = function(basis) facts(basis)$derivatives, series = TRUE
  )
}

# A `warp` holds the coordinates and their places in steps. It spreads the steps, each with half a
# step on either side, over the range, and is linear in between.
warp_knots <- function(basis) {
  steps <- max(basis$warp[, 2]) + 1
  cbind(
    from = c(basis$range[1], basis$warp[, 1], basis$range[2]),
    to = basis$range[1] + diff(basis$range) * c(0, (basis$warp[, 2] + 0.5) / steps, 1)
  )
}

# The interval that is mapped onto [0, 1].
series_domain <- function(basis) {
  span <- diff(basis$range)
  if (!is.null(basis$period)) {
    return(list(start = basis$range[1], length = basis$period))
  }
  margin <- span * (basis$margin %||% 0)
  list(start = basis$range[1] - margin, length = span + 2 * margin)
}

complete_series <- function(basis, axis) {
  basis$range <- complete_range(basis$range, axis)
  check_range_covers(basis$range, axis)
  complete_size(basis, axis, largest_default = 64, distinct = length(axis$coords))
}

# `distinct` counts the grid points that the functions can tell apart. More functions than that
# coincide on the grid, and only a steep decay then keeps the rough ones out of the fit.
complete_size <- function(basis, axis, largest_default, distinct) {
  steps <- round(length(axis$coords) * series_domain(basis)$length / diff(default_range(axis)))
  basis$decay <- basis$decay %||% 0
  basis$size <- basis$size %||% min(largest_default, distinct, max(steps, 1))
  if (basis$decay < 1 && is.null(basis$transform) && is.null(basis$knee)) {
    basis$size <- min(basis$size, max(steps, distinct))
  }
  basis$size <- as.integer(basis$size)
  basis
}

# Numbers are coordinates already, as in a completed basis.
complete_range <- function(range, axis) {
  if (is.null(range)) {
    return(default_range(axis))
  }
  sort(if (is.numeric(range)) as.double(range) else axis_coords(axis, range, "range"))
}

# With half a step on each side, an even grid is the midpoint rule, under which sines and cosines
# are exactly orthogonal.
default_range <- function(axis) {
  step <- if (length(axis$coords) > 1) stats::median(axis_steps(axis)) else 1
  range(axis$coords) + c(-step, step) / 2
}

check_range_covers <- function(range, axis) {
  if (!all(within_range(axis$coords, range))) {
    abort(
      "The `range` of the basis does not cover mode ", quote_names(axis$name), ", which runs from ",
      paste(format_coords(axis, range(axis$coords)), collapse = " to "), ". Widen `range`."
    )
  }
}

within_range <- function(at, range) {
  rounding <- 1e-9 * diff(range)
  at >= range[1] - rounding & at <= range[2] + rounding
}

# Coordinates in the units that the user knows them by.
format_coords <- function(axis, at) {
  vapply(seq_along(at), function(i) format(axis_values(axis, at[i])), "")
}
