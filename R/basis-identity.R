#' @rdname bases
#' @export
basis_identity <- function() {
  new_basis("identity")
}

identity_family <- function() {
  grid_family(
    "identity",
    complete = function(basis, axis) {
      basis$size <- length(axis$coords)
      basis
    },
    rows = function(basis, position) cpp_basis(basis, position, 0L)
  )
}

# A family that exists only at the levels of its mode. `rows(basis, position)` gives it there.
grid_family <- function(name, complete, rows) {
  list(
    name = function(basis) name, complete = complete, reach = "grid", series = FALSE,
    derivatives = function(basis) 0,
    evaluate = function(basis, axis, at, deriv) rows(basis, grid_position(axis, at))
  )
}

# The level at each coordinate, or NA. Rounding is forgiven, so that seq(0, 1, 0.1) finds 0.3.
grid_position <- function(axis, at) {
  position <- match(at, axis$coords)
  inexact <- which(is.na(position))
  if (length(inexact) > 0) {
    nearest <- nearest_level(axis, at[inexact])
    step <- min(axis_steps(axis), max(abs(axis$coords)))
    close <- which(abs(at[inexact] - axis$coords[nearest]) <= 1e-6 * step)
    position[inexact[close]] <- nearest[close]
  }
  position
}

nearest_level <- function(axis, at) {
  ascending <- order(axis$coords)
  sorted <- axis$coords[ascending]
  ascending[findInterval(at, sorted[-1] - diff(sorted) / 2) + 1]
}
