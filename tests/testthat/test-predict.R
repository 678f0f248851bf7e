x <- with_gaps(spectra())
fit <- std_fit(x, 1e-3)
off_grid <- list(who = c("e", "b"), emission = c(350, 371.3, 399), excitation = c(273, 251.1))
points <- expand.grid(off_grid)

finite_difference <- function(fit, points, mode, h = 1e-3, ...) {
  shifted <- function(by) predict(fit, replace(points, mode, points[mode] + by), ...)
  (shifted(h) - shifted(-h)) / (2 * h)
}

test_that("the fitted grid is the Kronecker product of the bases times W", {
  expected <- fit$center + fit$scale * kronecker_expand(coef(fit), std_bases(fit))
  expect_equal(predict(fit), structure(expected, dimnames = dimnames(x)))
  expect_equal(residuals(fit), x - fitted(fit))
  expect_equal(nobs(fit), sum(!is.na(x)))
})

test_that("another grid and scattered points agree, and recover the function", {
  on_grid <- predict(fit, grid = off_grid)
  expect_equal(dimnames(on_grid), lapply(off_grid, as.character))
  expect_equal(predict(fit, points[3:1]), c(on_grid))
  truth <- spectra(emission = off_grid$emission, excitation = off_grid$excitation)
  expect_lt(max(abs(on_grid - truth[off_grid$who, , ])), 0.15)
  expect_equal(predict(fit, points[0, ]), numeric())
})

test_that("many points give the values of the grid, whichever modes repeat", {
  withr::local_seed(1)
  cube <- std_fit(unname(x), 0.01, basis = list(basis_bspline(5), basis_fourier(9), NULL))
  n <- 3000
  draws <- list(runif(n, 1, 6), runif(n, 1, 21), runif(n, 1, 8))
  for (rounded in list(NULL, 2, c(1, 3), 1:3)) {
    at <- replace(draws, rounded, lapply(draws[rounded], round))
    rows <- Map(basis_matrix, cube$basis, cube$data$axes, at)
    checked <- seq(1, n, 61)
    expected <- vapply(checked, function(i) {
      sum(coef(cube) * outer(rows[[1]][i, ], rows[[2]][i, ]) %o% rows[[3]][i, ])
    }, 0)
    values <- predict(cube, do.call(cbind, at))
    expect_equal(values[checked], cube$center + cube$scale * expected, tolerance = 1e-6)
  }
})

test_that("grouping many points into panels changes no value", {
  withr::local_seed(1)
  bases <- list(basis_cosine(), basis_fourier(), basis_bspline())
  rough <- std_fit(array(rnorm(25^3), c(25, 25, 25)), 0, 0.01, bases)
  many <- cbind(runif(4e4, 1, 25), runif(4e4, -50, 90), runif(4e4, 1, 25))
  expect_true(all(panel_counts(list(core = coef(rough), bases = rough$basis), 4e4) > 1))
  for (deriv in list(NULL, c(1, 2, 1))) {
    expected <- predict(rough, many[1:200, ], deriv = deriv)
    expect_equal(predict(rough, many, deriv = deriv)[1:200], expected, tolerance = 1e-10)
  }
})

test_that("derivatives agree with finite differences, however the data are centred", {
  fits <- list(
    fit,
    std_fit(x, 1e-3, center = "emission", scale = "who"),
    std_fit(x, 1e-3, center = c("emission", "excitation"), scale = c("emission", "excitation")),
    std_fit(x, 1e-3, center = "emission", scale = "emission", basis = basis_fourier(7))
  )
  for (fit in fits) {
    slope <- predict(fit, points, deriv = c(emission = 1))
    expect_equal(slope, finite_difference(fit, points, "emission"), tolerance = 1e-5)
    expect_equal(c(predict(fit, grid = off_grid, deriv = c(0, 1, 0))), slope)
    expect_equal(
      predict(fit, points, deriv = c(emission = 2, excitation = 1)),
      finite_difference(fit, points, "emission", deriv = c(emission = 1, excitation = 1)),
      tolerance = 1e-4
    )
  }
})

test_that("a centre along an ordered mode is the natural spline through its levels", {
  flat <- std_fit(x, 1e3, center = "excitation")
  spline <- splinefun(as.numeric(dimnames(x)$excitation), c(flat$center), "natural")
  expect_equal(predict(flat, points), spline(points$excitation))
})

test_that("derivatives of a vector over dates are per day", {
  days <- as.Date("2021-03-01") + 7 * 0:29
  series <- std_fit(setNames(3 * as.numeric(days - days[1]), days), 1e-6, basis = basis_bspline(6))
  slope <- predict(series, grid = list(days[c(4, 9)] + 2), deriv = 1)
  expect_equal(slope, c("2021-03-24" = 3, "2021-04-28" = 3), tolerance = 1e-3)
})

test_that("values are clamped to the bounds, and derivatives follow", {
  bounded <- fit
  bounded$lower <- 4.9
  bounded$upper <- array(c(Inf, 5.5, 6, 6, 5, 6), c(6, 1, 1))
  expect_equal(predict(bounded), pmin(pmax(predict(fit), 4.9), c(bounded$upper)))
  expect_equal(
    predict(bounded, points, deriv = c(emission = 1)),
    finite_difference(bounded, points, "emission"),
    tolerance = 1e-5
  )
})

test_that("a periodic mode repeats, with its centre", {
  cyclic <- std_fit(x, 1e-3, center = "emission", basis = list(emission = basis_fourier(7)))
  later <- transform(points, emission = emission + 2 * 63)
  expect_equal(predict(cyclic, later), predict(cyclic, points))
})

test_that("where nothing is known there is a warning and NA", {
  outside <- transform(points[1:3, ], emission = c(350, 420, 360))
  slopes <- function() predict(fit, outside, deriv = c(emission = 1))
  expect_warning(values <- slopes(), "\"emission\" was fitted from 338.5 to 401.5")
  expect_equal(is.na(values), c(FALSE, TRUE, FALSE))

  rough <- std_fit(x, 1e-3, basis = list(emission = basis_identity()))
  expect_warning(
    values <- predict(rough, grid = list(emission = c(350, 352 + 1e-12))), "only at its own levels"
  )
  expect_true(all(is.na(values[, 1, ])))
  expect_equal(values[, 2, ], predict(rough)[, "352", ])

  x["c", , ] <- NA
  hollow <- std_fit(x, 1e-3)
  expect_warning(values <- predict(hollow), "no observation at \"c\"")
  expect_equal(is.na(values), slice.index(x, 1) == 3, ignore_attr = TRUE)
  expect_silent(predict(hollow, points))
  expect_silent(residuals(hollow))
})

test_that("empty levels are found wherever the only observation lies", {
  cells <- array(NA_real_, c(4, 30, 9))
  cells[4, 30, 9] <- cells[1, 2, 5] <- 1
  for (k in 1:3) expect_equal(cpp_empty_levels(cells, k), which(apply(is.na(cells), k, all)))
})

test_that("excluded cells and the points nearest to them are NA, without a warning", {
  land <- slice.index(x, 2) == 5 & slice.index(x, 3) > 6 | slice.index(x, 1) == 1
  masked <- std_fit(x, 1e-3, exclude = land)
  expect_equal(is.na(expect_silent(predict(masked))), land, ignore_attr = TRUE)
  shore <- data.frame(who = "b", emission = c(388.9, 390), excitation = 280)
  expect_equal(is.na(predict(masked, shore)), c(TRUE, FALSE))
})

test_that("intervals take the shape of the estimate, and share its bounds", {
  cv <- std_cv(pmax(x, 4), lower = 4, adapt = 0)
  limits <- predict(cv, interval = "prediction")
  expect_equal(limits$fit, predict(cv))
  expect_equal(dimnames(limits$upr), dimnames(x))
  expect_equal(min(limits$lwr), 4)

  outside <- transform(points[1:2, ], emission = c(350, 420))
  rows <- augment(cv, outside, interval = "prediction")
  expect_gte(min(rows$.lower), 4)
  expect_lt(rows$.fitted[1], rows$.upper[1])
})

test_that("impossible requests name their cause", {
  expect_error(predict(fit, points, grid = off_grid), "not both")
  expect_error(predict(fit, new_data = points), "new_data")
  expect_error(predict(fit, deriv = c(who = 1)), "has labels")
  expect_error(predict(fit, deriv = c(emission = 0.5)), "`deriv`")
  expect_error(predict(fit, deriv = c(emission = 1), interval = "prediction"), "never observed")
  expect_error(predict(fit, interval = "prediction", level = 95), "`level`")
  haar <- std_fit(x, 0.01, basis = basis_wavelet(4, moments = 1))
  expect_error(predict(haar, deriv = c(emission = 1)), "wavelet basis does not have")
})
