evaluate_basis <- function(basis, coords, ...) {
  axis <- ordered_axis("t", coords)
  basis_matrix(complete_basis(basis, axis), axis, ...)
}

test_that("cosine and Fourier bases match their formulas, with decay", {
  at <- c(3, 2.1, 9.7, 5.5, 4, 8)
  u <- (at - 2) / 8
  cosines <- cbind(1, sqrt(2) * cos(pi * outer(u, 1:299)))
  expect_equal(
    evaluate_basis(basis_cosine(300, 1.5, c(2, 10)), at),
    cosines %*% diag((1 + (0:299)^2)^-0.75),
    tolerance = 1e-12
  )
  angle <- 2 * pi * (at - 2) / 11
  expect_equal(
    evaluate_basis(basis_fourier(4, 2, c(2, 10), period = 11), at),
    cbind(1, sqrt(2) * cbind(sin(angle) / 2, cos(angle) / 2, sin(2 * angle) / 5))
  )
})

test_that("knee, margin, level and transform act as defined", {
  basis <- basis_cosine(3, 2, c(0, 10))
  basis[c("knee", "margin", "level")] <- list(2, 0.5, 7)
  expected <- cbind(7, sqrt(2) * cos(pi * outer((1:9 + 5) / 20, 1:2)) %*% diag(c(0.8, 0.5)))
  expect_equal(evaluate_basis(basis, 1:9), expected)
  basis$transform <- matrix(1:6 / 2, 3)
  expect_equal(evaluate_basis(basis, 1:9), expected %*% basis$transform)

  identity <- basis_identity()
  expect_true(is_plain_identity(identity))
  identity$transform <- basis$transform
  expect_equal(evaluate_basis(identity, c(5, 1, 3), at = 3), sqrt(3) * t(c(1.5, 3)))
})

test_that("default ranges make even grids exactly orthogonal", {
  for (n in c(1, 2, 3, 12, 13, 40)) {
    coords <- rev(250 + 3 * seq_len(n))
    odd <- n - (n + 1) %% 2
    for (basis in list(basis_cosine(), basis_identity(), basis_wavelet(moments = 1))) {
      expect_equal(crossprod(evaluate_basis(basis, coords)), diag(n, n))
    }
    expect_equal(crossprod(evaluate_basis(basis_fourier(odd), coords)), diag(n, odd))
  }
})

test_that("splines and wavelets are orthonormal on their range and start with the constant", {
  u <- (seq_len(4200) - 0.5) / 4200
  for (size in c(1, 2, 3, 4, 7, 12)) {
    wavelets <- lapply(c(1, 2, 4, 10), function(m) basis_wavelet(size, moments = m))
    for (basis in c(list(basis_bspline(size)), wavelets)) {
      phi <- evaluate_basis(basis, u)
      expect_equal(crossprod(phi) / length(u), diag(size), tolerance = 2e-3)
      expect_equal(phi[, 1], rep(1, length(u)))
    }
  }
})

test_that("the spline basis holds the cubics and follows the cosines", {
  u <- (1:200 - 0.5) / 200
  phi <- evaluate_basis(basis_bspline(30), u)
  expect_lt(max(abs(qr.resid(qr(phi), u^3 - u))), 1e-12)
  expect_equal(phi[, 1:6], evaluate_basis(basis_cosine(6), u), tolerance = 0.01)
  expect_false(is.unsorted(colSums(diff(phi)^2)[1:28]))
})

test_that("the spline basis spans the B-splines of the splines package, with their derivatives", {
  u <- c(0, (1:50 - 0.3) / 50)
  knots <- c(0, 0, 0, 0, (1:7 + 1.5) / 11, 1, 1, 1, 1)
  phi <- function(deriv) evaluate_basis(basis_bspline(11, range = 0:1), u, deriv = deriv)
  coefficients <- qr.solve(splines::splineDesign(knots, u, 4), phi(0))
  for (deriv in 0:3) {
    expect_equal(phi(deriv), splines::splineDesign(knots, u, 4, deriv) %*% coefficients)
  }
})

test_that("wavelets match the published ones", {
  # Two vanishing moments: the finest wavelets are the mirrored filter's combinations of scaling
  # functions, whose values at the integers are (1 + sqrt(3)) / 2 and (1 - sqrt(3)) / 2.
  filter <- (c(1, 3, 3, 1) + c(1, 1, -1, -1) * sqrt(3)) / sqrt(32)
  knots <- (1:4 + 0.5 - sum(0:3 * filter) / sqrt(2)) / 16
  finest <- evaluate_basis(basis_wavelet(16, range = 0:1, moments = 2), 1:16 / 17, at = knots)[, 9]
  mirror <- c(0, rev(filter) * c(1, -1))
  expect_equal(finest, 4 * ((1 + sqrt(3)) / 2 * mirror[2:5] + (1 - sqrt(3)) / 2 * mirror[1:4]))
  haar <- cbind(1, c(1, 1, -1, -1), sqrt(2) * c(1, -1, 0, 0), sqrt(2) * c(0, 0, 1, -1))
  expect_equal(evaluate_basis(basis_wavelet(moments = 1), 1:4), haar)
  # Three vanishing moments: away from the wrap, the finest wavelets annihilate a quadratic.
  u <- (1:4096 - 0.5) / 4096
  phi <- evaluate_basis(basis_wavelet(32, moments = 3), u)
  expect_lt(max(abs(crossprod(phi[, 19:28], u^2))) / 4096, 1e-5)
})

test_that("derivatives agree with finite differences", {
  at <- c(103.3, 117.9, 131.4)
  bases <- list(
    basis_cosine(9, 1), basis_fourier(8), basis_bspline(9), basis_wavelet(8, moments = 9)
  )
  for (basis in bases) {
    phi <- function(at, deriv) evaluate_basis(basis, 100:140, at = at, deriv = deriv)
    for (deriv in 1:2) {
      slope <- (phi(at + 0.005, deriv - 1) - phi(at - 0.005, deriv - 1)) / 0.01
      expect_equal(phi(at, deriv), slope, tolerance = 1e-3)
    }
  }
})

test_that("interpolation stays sane when the size reaches or exceeds the extent", {
  curve <- function(t) sin(2 * pi * t / 20)
  between <- seq(1.5, 19.5)
  for (make in list(basis_cosine, basis_fourier, basis_bspline, basis_wavelet)) {
    phi <- evaluate_basis(make(100), 1:20)
    expect_equal(ncol(phi), 20)
    fit <- evaluate_basis(make(100), 1:20, at = between) %*% solve(phi, curve(1:20))
    expect_lt(max(abs(fit - curve(between))), 0.06)
  }
  expect_equal(complete_basis(basis_fourier(30, period = 12), ordered_axis("t", 1:120))$size, 12)
})

test_that("completing is idempotent and takes ranges in the user's units", {
  days <- as.Date("2020-01-01") + 7 * 0:30
  axis <- std_data(matrix(1, 31, 2), coords = list(days, 1:2))$axes[[1]]
  year <- as.Date(c("2020-01-01", "2020-12-31"))
  recipes <- list(
    NULL, basis_bspline(range = year), basis_fourier(period = as.difftime(4, units = "weeks")),
    basis_wavelet(50), basis_identity(), as_basis(sqrt), as_basis(diag(31))
  )
  completed <- lapply(recipes, complete_basis, axis)
  expect_identical(lapply(completed, complete_basis, axis), completed)
  expect_equal(completed[[1]][c("size", "decay")], list(size = 31, decay = 1.5))
  expect_equal(completed[[2]]$range, as.numeric(year))
  expect_equal(completed[[3]][c("size", "period")], list(size = 4, period = 28))
  expect_error(complete_basis(basis_cosine(range = year + 9), axis), "2020-01-01 to 2020-07-29")
})

test_that("a user's function keeps its meaning off the grid", {
  at <- c(2.5, 2.75)
  knotted <- function(t) splines::bs(t, df = 6)
  expect_equal(
    evaluate_basis(as_basis(knotted), 1:20, at = at), predict(knotted(1:20), at),
    ignore_attr = TRUE
  )
  expect_equal(evaluate_basis(as_basis(function(t) t / max(t)), 1:20, at = at), cbind(at / 20))
  expect_error(evaluate_basis(as_basis(function(t) t - mean(t)), 1:20, at = at), "changes with")
})

test_that("one basis goes to the ordered modes, and a list goes where it says", {
  data <- std_data(array(1, c(2, 3, 4), list(who = c("a", "b"), t = NULL, s = NULL)))
  families <- function(basis) lapply(resolve_bases(basis, data), `[[`, "family")
  expect_equal(families(NULL), list(who = "identity", t = NULL, s = NULL))
  expect_equal(families(basis_fourier()), list(who = "identity", t = "fourier", s = "fourier"))
  expect_equal(
    families(list(s = diag(4), who = sqrt)), list(who = "function", t = NULL, s = "matrix")
  )
})

test_that("bad bases are refused with the cause", {
  expect_error(basis_cosine(2.5), "`size`")
  expect_error(basis_cosine(range = c(1, 1)), "`range`")
  expect_error(basis_fourier(period = 0), "`period`")
  expect_error(as_basis(basis_cosine), "brackets")
  expect_error(as_basis("cosine"), "must be a basis")
  expect_error(as_basis(matrix(NA_real_)), "finite")
  expect_error(evaluate_basis(as_basis(diag(3)), 1:4), "has 3 rows, but needs 4")
})
