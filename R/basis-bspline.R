#' @rdname bases
#' @export
basis_bspline <- function(size = NULL, decay = NULL, range = NULL) {
  new_series("bspline", size, decay, range)
}

bspline_family <- function() {
  series_family(
    "B-spline",
    frequency = function(size) seq_len(size) - 1,
    values = function(basis, u, deriv, weights) {
      functions <- demmler_reinsch(basis$size) * rep(weights, each = basis$size)
      combine(bsplines(u, basis$size, deriv), combine(functions, basis$transform))
    },
    derivatives = function(basis) 3
  )
}

# The "not-a-knot" sequence for `size` evenly spaced points, so that interpolation stays stable
# with as many splines as points. Fewer than four splines are the polynomials.
bspline_knots <- function(size) {
  order <- min(size, 4)
  c(rep(0, order), (seq_len(size - order) + 1.5) / size, rep(1, order))
}

bsplines <- function(u, size, deriv) {
  order <- min(size, 4)
  if (deriv >= order) {
    return(matrix(0, length(u), size))
  }
  # At exactly 1, splineDesign() takes the highest derivative from the right, where it is zero.
  inside <- pmin(pmax(u, 0), 1 - .Machine$double.eps)
  splines::splineDesign(bspline_knots(size), inside, order, deriv)
}

# Columns of spline coefficients that are orthonormal and diagonalise the integral of the squared
# slope. Over all functions that problem gives the cosines, so a decay means the same for both.
demmler_reinsch <- function(size) {
  rule <- gauss_legendre(unique(bspline_knots(size)))
  values <- sqrt(rule$weights) * bsplines(rule$nodes, size, 0)
  slopes <- sqrt(rule$weights) * bsplines(rule$nodes, size, 1)
  result <- matrix(0, size, size)
  # Even and odd functions alternate. Solving for them apart separates the two roughest, whose
  # eigenvalues agree to rounding, so that every platform finds the same functions.
  for (columns in split(seq_len(size), seq_len(size) %% 2)) {
    half <- diag(1, size, length(columns))
    mirrored <- half + (-1)^(columns[1] - 1) * half[size:1, , drop = FALSE]
    orthonormal <- mirrored %*% solve(chol(crossprod(values %*% mirrored)))
    rough_first <- eigen(crossprod(slopes %*% orthonormal), symmetric = TRUE)$vectors
    result[, rev(columns)] <- orthonormal %*% rough_first
  }
  result * rep(sign(result[1, ]), each = size)
}

# Four points between each pair of breaks: exact for a product of two cubics.
gauss_legendre <- function(breaks) {
  side <- c(1, -1, -1, 1)
  nodes <- c(-1, -1, 1, 1) * sqrt(3 / 7 + side * 2 / 7 * sqrt(6 / 5))
  weights <- (18 - side * sqrt(30)) / 36
  radius <- diff(breaks) / 2
  list(
    nodes = c(outer(nodes - 1, radius)) + rep(breaks[-1], each = 4),
    weights = c(outer(weights, radius))
  )
}
