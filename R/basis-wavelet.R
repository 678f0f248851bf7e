#' @rdname bases
#' @export
basis_wavelet <- function(size = NULL, decay = NULL, range = NULL, moments = 4) {
  check_number(moments, "moments", min = 1, max = 10, whole = TRUE)
  new_series("wavelet", size, decay, range, moments = moments)
}

wavelet_family <- function() {
  series_family(
    "wavelet",
    frequency = wavelet_frequency,
    values = function(basis, u, deriv, weights) {
      filter <- daubechies_filter(basis$moments)
      functions <- t(weights * wavelet_transform(basis$size, filter))
      combine(scaling_functions(u, basis$size, filter, deriv), combine(functions, basis$transform))
    },
    derivatives = function(basis) basis$moments %/% 3
  )
}

# A level of wavelets shares the mean frequency of the cosines whose places it takes.
wavelet_frequency <- function(size) {
  if (size %% 2 == 1) {
    return(seq_len(size) - 1)
  }
  c(wavelet_frequency(size / 2), rep((1.5 * size - 1) / 2, size / 2))
}

# The orthogonal matrix whose rows combine `size` scaling functions into wavelets, coarsest first.
wavelet_transform <- function(size, filter) {
  if (size %% 2 == 1) {
    midpoints <- (seq_len(size) - 0.5) / size
    return(t(cpp_trigonometric(midpoints, FALSE, rep(size^-0.5, size), 0L, NULL)))
  }
  decimate <- function(taps) {
    wrap_taps(matrix(taps, size / 2, length(taps), byrow = TRUE), seq(0, size - 2, 2), size)
  }
  mirror <- rev(filter) * c(1, -1)
  rbind(wavelet_transform(size / 2, filter) %*% decimate(filter), decimate(mirror))
}

# Lays row i of `taps` into `size` columns from offset first[i] onwards, wrapping round the end.
wrap_taps <- function(taps, first, size) {
  result <- matrix(0, nrow(taps), size)
  for (j in seq_len(ncol(taps))) {
    cells <- seq_along(first) + length(first) * ((first + j - 1) %% size)
    result[cells] <- result[cells] + taps[, j]
  }
  result
}

# The periodised translates sqrt(size) phi(size u - k), which are orthonormal for any size.
scaling_functions <- function(u, size, filter, deriv) {
  if (length(filter) == 2) {
    box <- pmin(pmax(floor(size * u + 1e-9), 0), size - 1)
    return(wrap_taps(matrix(sqrt(size), length(u)), box, size))
  }
  # Each is centred on its own cell, which keeps them independent on a grid of `size` points.
  x <- size * u - 0.5 + sum((seq_along(filter) - 1) * filter) / sqrt(2)
  translates <- cascade(filter, deriv)
  row <- (x - floor(x)) * (nrow(translates) - 1)
  below <- pmin(floor(row), nrow(translates) - 2)
  taps <- (below + 1 - row) * translates[below + 1, , drop = FALSE] +
    (row - below) * translates[below + 2, , drop = FALSE]
  size^(deriv + 0.5) * wrap_taps(taps, floor(x) - ncol(taps) + 1, size)
}

# A derivative of the scaling function phi at t + n - 1, ..., t + 1, t (columns, where [0, n] is its
# support) for t = 0, 2^-depth, ..., 1 (rows). The refinement equation
# phi(x) = sqrt(2) sum_k filter[k] phi(2 x - k) gives each half of the table from a coarser one.
cascade <- function(filter, deriv, depth = 12) {
  n <- length(filter) - 1
  padded <- c(numeric(n), 2^(deriv + 0.5) * filter, numeric(n))
  halve <- function(digit) outer(1:n, 1:n, function(i, j) padded[n + 2 * j - i + digit])
  left <- halve(0)
  right <- halve(1)
  # At the integers it is a fixed point, scaled so that the translates reproduce x^deriv.
  moment <- (1 - seq_len(n))^deriv / factorial(deriv)
  table <- t(qr.solve(rbind(t(left) - diag(n), moment), c(numeric(n), 1), tol = 1e-12))
  for (i in seq_len(depth)) table <- rbind(table %*% left, table %*% right)
  rbind(table, c(table[1, -1], 0))[, n:1]
}

# The extremal-phase filter, by spectral factorisation (Daubechies, 1988): it has `moments` zeros at
# -1 and, of each reciprocal pair that a root of her polynomial gives, the one in the unit circle.
daubechies_filter <- function(moments) {
  k <- seq_len(moments) - 1
  middle <- 1 - 2 * polyroot(choose(moments - 1 + k, k))
  zeros <- middle + sqrt(middle^2 - 1)
  zeros <- c(rep(-1, moments), ifelse(Mod(zeros) < 1, zeros, 1 / zeros))
  filter <- Re(Reduce(function(taps, zero) c(taps, 0) - zero * c(0, taps), zeros, 1))
  filter * sqrt(2) / sum(filter)
}
