x <- with_gaps(spectra())
tight <- std_control(tol = 1e-8)
fit <- std_fit(x, 5e-3, center = "emission", scale = "who", control = tight)

multiply_out <- function(tucker) {
  product <- kronecker_expand(tucker$core, tucker$factors)
  broadcast(tucker$center, dim(product)) + broadcast(tucker$scale, dim(product)) * product
}

test_that("the core and factors are the higher-order SVD of the fit", {
  tucker <- std_tucker(fit)
  expect_equal(multiply_out(tucker), fitted(fit), tolerance = 1e-5, ignore_attr = TRUE)
  expect_equal(tucker$ranks, fit$ranks, ignore_attr = TRUE)
  centred <- kronecker_expand(coef(fit), std_bases(fit))
  for (k in 1:3) {
    factor <- tucker$factors[[k]]
    peer <- svd(apply(centred, k, c))
    expect_equal(crossprod(factor), diag(ncol(factor)))
    expect_equal(abs(factor[, 1:2]), abs(peer$v[, 1:2]), ignore_attr = TRUE, tolerance = 1e-6)
    expect_equal(tucker$variance[[k]], proportions(peer$d^2)[seq_len(ncol(factor))])
    expect_equal(apply(factor, 2, max), apply(abs(factor), 2, max))
  }
})

test_that("factors can be evaluated and differentiated off the grid", {
  grid <- list(emission = seq(341, 399, 4.5), who = c("f", "a"))
  for (deriv in list(NULL, c(emission = 1))) {
    expect_equal(
      multiply_out(std_tucker(fit, grid = grid, deriv = deriv)),
      predict(fit, grid = grid, deriv = deriv),
      tolerance = 1e-4, ignore_attr = TRUE
    )
  }
})

test_that("a tuned fit, with its adapted bases, multiplies out too", {
  cv <- std_cv(x, adapt = 1)
  grid <- list(emission = c(350, 377.7))
  expect_equal(
    multiply_out(std_tucker(cv, grid = grid)), predict(cv, grid = grid),
    tolerance = 1e-6, ignore_attr = TRUE
  )
})

test_that("`ranks` keeps the leading components", {
  full <- std_tucker(fit)
  cut <- std_tucker(fit, ranks = c(emission = 1))
  expect_equal(cut$core, full$core[, 1, , drop = FALSE])
  expect_equal(std_tucker(fit, 1)$ranks, c(who = 1, emission = 1, excitation = 1))
  expect_error(std_tucker(fit, 0), "`ranks`")
  expect_output(print(cut), "emission +[0-9.]+%\n")
})

test_that("a fit that is only its centre has no components", {
  tucker <- std_tucker(std_fit(x, 1e3, center = TRUE))
  expect_equal(dim(tucker$core), c(0, 0, 0))
  expect_equal(dim(tucker$scores$who), c(6, 0))
})

test_that("without a stated centre, the factors are those of the whole fit, anywhere", {
  whole <- std_fit(x + 5, 5e-3, control = tight)
  between <- list(emission = c(341.5, 366))
  for (deriv in list(NULL, c(emission = 1))) {
    tucker <- std_tucker(whole, grid = between, deriv = deriv)
    expect_equal(tucker$center, 0)
    expected <- predict(whole, grid = between, deriv = deriv)
    expect_equal(multiply_out(tucker), expected, tolerance = 1e-4, ignore_attr = TRUE)
  }
})

test_that("a level without observations has no score", {
  x["d", , ] <- NA
  expect_warning(tucker <- std_tucker(std_fit(x, 5e-3)), "no observation")
  expect_equal(which(is.na(tucker$scores$who[, 1])), c(d = 4))
})

test_that("factors and scores agree with functional principal components", {
  skip_if_not_installed("fda")
  temperature <- fda::CanadianWeather$dailyAv[, , "Temperature.C"]
  days <- 1:365 - 0.5
  curves <- fda::smooth.basis(days, temperature, fda::create.fourier.basis(c(0, 365), 21))$fd
  peer <- fda::pca.fd(curves, nharm = 3)

  fit <- std_fit(
    temperature, 1e-5,
    basis = basis_fourier(21), coords = list(days, NULL), center = "mode1"
  )
  tucker <- std_tucker(fit, ranks = 3)
  harmonics <- fda::eval.fd(days, peer$harmonics)
  signs <- diag(sign(colSums(harmonics * tucker$factors[[1]])))
  expect_equal(tucker$factors[[1]], harmonics %*% signs, tolerance = 1e-3, ignore_attr = TRUE)
  expect_equal(tucker$scores[[2]], peer$scores %*% signs, tolerance = 1e-3, ignore_attr = TRUE)
  expect_equal(tucker$variance[[1]], peer$varprop, tolerance = 1e-3)
})
