rmse <- function(a, b) sqrt(mean((a - b)^2))

noisy <- function(x, sd, seed = 2) x + with_seed(seed, stats::rnorm(length(x), sd = sd))

holed <- function(x, share) replace(x, with_seed(3, stats::runif(length(x))) < share, NA)

refit <- function(cv, x, ...) {
  settings <- c(
    "lambda", "mu", "basis", "center", "scale", "penalty", "mode_weights", "loss", "threshold",
    "lower", "upper"
  )
  do.call(std_fit, c(list(x, ...), cv$fit[intersect(settings, names(cv$fit))]))
}

small <- example_array(c(6, 5, 4), "random")
truth <- example_array(c(20, 16, 6), noise = 0)
measured <- noisy(truth, 0.1)
x <- holed(measured, 0.4)
gaps <- is.na(x)
cv <- std_cv(x)

test_that("a fold's errors are those of a fit that never saw its cells", {
  folds <- array(c(1, 2, 0, 3, 0, 2, 1), dim(small))
  # A centre or scale that saw these cells would be far off.
  y <- small + 3 * (folds == 1)
  weights <- array(1:3, dim(y))
  variants <- list(
    list(), list(center = "mode3", scale = "mode3"), list(weights = weights),
    list(penalty = "latent"), list(center = 2, scale = 3)
  )
  for (variant in variants) {
    settings <- c(list(lambda = 0.02, mu = 0.01, basis = basis_cosine(4, decay = 1)), variant)
    tuned <- do.call(std_cv, c(list(y, adapt = 0, folds = folds), settings))
    misses <- unlist(lapply(1:3, function(fold) {
      training <- replace(y, folds == fold, NA)
      fit <- do.call(std_fit, c(list(training, control = std_control(1e-8)), settings))
      (y - predict(fit))[folds == fold & !is.na(y)]
    }))
    held <- unlist(lapply(1:3, function(fold) which(folds == fold & !is.na(y))))
    share <- if (is.null(variant$weights)) held * 0 + 1 else weights[held]
    expect_equal(tuned$misses, misses, tolerance = 0.02)
    expect_equal(tuned$path$error, sqrt(weighted.mean(misses^2, share)), tolerance = 0.02)
  }
})

test_that("penalties that are given are kept, and several are all tried", {
  expect_equal(std_cv(small, lambda = 0.03)$fit$lambda, 0.03)
  expect_equal(std_cv(small, mu = 0.2)$fit$mu, 0.2)
  expect_gt(std_cv(small, lambda = 0)$fit$mu, 0)
  expect_gt(std_cv(small, mu = 0)$fit$lambda, 0)

  tried <- expand.grid(lambda = c(1e-3, 10, 0.01), mu = c(1e-4, 5))
  tuned <- std_cv(small, tried$lambda, tried$mu, adapt = 0)
  pairs <- function(path) paste(signif(path$lambda, 8), signif(path$mu, 8))
  expect_setequal(pairs(tuned$path), pairs(tried))
  expect_equal(tuned$path$error[tuned$path$chosen], min(tuned$path$error))
  expect_lt(tuned$fit$lambda, 10)
  expect_equal(tuned$fit$mu, 1e-4)
})

test_that("what is given of a basis is kept", {
  basis <- list(basis_fourier(5), basis_cosine(decay = 2.25), basis_identity())
  chosen <- std_cv(x, basis = basis, adapt = 0)$fit$basis
  expect_equal(chosen[[1]][c("family", "size")], list(family = "fourier", size = 5))
  expect_equal(chosen[[2]][c("family", "decay")], list(family = "cosine", decay = 2.25))
  expect_equal(chosen[[3]]$family, "identity")
  for (recipe in chosen) expect_null(recipe$transform)

  own <- cbind(1, poly(1:6, 2))
  expect_equal(std_bases(std_cv(small, basis = list(mode1 = own)))[[1]], own, ignore_attr = TRUE)
  for (basis in list(basis_cosine(4, 1), basis_bspline(4, 1), basis_fourier(3, 0))) {
    tuned <- std_cv(small, basis = basis, adapt = 0)
    expect_equal(std_bases(tuned), std_bases(std_fit(small, 1, basis = basis)))
  }
})

test_that("a given adaptation, centre and scale are kept", {
  for (adapt in 0:2) expect_equal(std_cv(small, adapt = adapt)$adapt, adapt)
  standard <- function(...) std_cv(small, adapt = 0, ...)$fit[c("center", "scale")]
  expect_equal(standard(center = FALSE, scale = 4), list(center = 0, scale = 4))
  expect_equal(c(standard(center = "mode2")$center), apply(small, 2, mean, na.rm = TRUE))
  expect_equal(standard(center = 0, scale = TRUE)$scale, sqrt(mean(small^2, na.rm = TRUE)))
})

test_that("the tuned fit is the optimum of the problem that it states", {
  expect_optimal(std_cv(small, center = TRUE)$fit, small)
  weights <- array(1:3, dim(small))
  latent <- std_cv(small, center = TRUE, weights = weights, penalty = "latent")
  expect_optimal(latent$fit, small, weights)
})

test_that("std_fit() reproduces a tuned fit from its settings", {
  again <- refit(cv, x)
  expect_equal(again$objective, cv$fit$objective, tolerance = 2e-4)
  expect_equal(predict(again), predict(cv), tolerance = 0.005)
})

test_that("the number of threads changes nothing", {
  alone <- std_cv(x, control = std_control(threads = 1))
  alone$fit$control <- cv$fit$control
  expect_identical(alone, cv)
})

test_that("units of values and of coordinates do not matter", {
  rescaled <- std_cv(x * 1e6 - 3e7)
  expect_equal((predict(rescaled) + 3e7) / 1e6, predict(cv), tolerance = 0.005)
  expect_equal(rescaled$error / 1e6, cv$error, tolerance = 0.005)
  moved <- std_cv(x, coords = list(1:20 * 1e-6, 1e4 + 1:16 * 50, NULL))
  expect_equal(predict(moved), predict(cv), tolerance = 0.005)
})

test_that("the order of the modes does not matter", {
  turned <- std_cv(aperm(x, c(3, 1, 2)), folds = aperm(cv$folds, c(3, 1, 2)))
  expect_lt(rmse(aperm(predict(turned), c(2, 3, 1)), predict(cv)), rmse(predict(cv), truth) / 2)
  expect_equal(turned$error, cv$error, tolerance = 0.05)
})

test_that("periodic, open and rough modes are told apart", {
  angle <- 2 * pi * 1:24 / 24
  rough <- with_seed(1, matrix(rnorm(60), 30))
  signal <- exp(sin(angle + 1)) %o% (1:15 / 10) %o% rough[, 1] +
    cos(2 * angle + 1) %o% sqrt(1:15 / 5) %o% rough[, 2]
  basis <- std_cv(holed(noisy(signal, 0.3), 0.5))$fit$basis
  expect_equal(basis[[1]]$family, "fourier")
  expect_equal(basis[[2]]$family, "cosine")
  expect_gte(basis[[3]]$size, 30)
  expect_lt(basis[[3]]$decay %||% 0, 0.5)
})

test_that("denoising beats the data and every truncated SVD", {
  clean <- volcano[seq(1, 87, 2), seq(1, 61, 2)]
  y <- noisy(clean, 8)
  parts <- svd(y)
  truncated <- function(rank) parts$u[, 1:rank] %*% (parts$d[1:rank] * t(parts$v[, 1:rank]))
  best <- min(vapply(2:31, function(rank) rmse(truncated(rank), clean), 0))
  expect_lt(rmse(predict(std_cv(y)), clean), min(0.8 * best, 0.4 * rmse(y, clean)))
})

test_that("the promised error is near the real one", {
  expect_equal(cv$error, rmse(predict(cv)[gaps], measured[gaps]), tolerance = 0.15)
  full <- noisy(volcano[seq(1, 87, 2), ], 0.5)
  rows <- row(full) %in% c(5, 6, 14, 20, 21, 29, 36, 37)
  tuned <- std_cv(replace(full, rows, NA))
  expect_lt(abs(log(tuned$error / rmse(predict(tuned)[rows], full[rows]))), log(1.5))
})

test_that("uneven and clustered coordinates are interpolated as well as by straight lines", {
  surface <- function(at) outer(sin(at / 12), 1:8 / 4) + outer(cos(at / 20), cos(1:8))
  between <- seq(1, 99, 0.5)
  uneven <- c(0, sort(with_seed(1, runif(28, 0, 100))), 100)
  clustered <- c(outer(c(0, 0.01, 0.3, 1), seq(0, 99, 11), "+"))
  for (at in list(uneven, clustered)) {
    y <- noisy(surface(at), 0.05)
    tuned <- std_cv(y, coords = list(at, NULL))
    lines <- apply(y, 2, function(column) approx(at, column, between)$y)
    error <- rmse(predict(tuned, grid = list(mode1 = between)), surface(between))
    expect_lt(error, rmse(lines, surface(between)))
  }
})

test_that("data without noise are recovered, without a warning", {
  for (clean in list(truth[, , 1:3], outer(1:12, 1:9), sin(1:40 / 6))) {
    expect_no_warning(tuned <- std_cv(holed(clean, 0.2)))
    expect_lt(rmse(predict(tuned), clean), 0.02 * sd(clean))
  }
})

test_that("a long gap at the end is filled better than by the last year seen", {
  for (y in list(matrix(AirPassengers, 12), matrix(co2, 12), matrix(UKgas, 4), c(AirPassengers))) {
    year <- if (is.matrix(y)) nrow(y) else 12
    seen <- year * round(0.7 * length(y) / year)
    gaps <- seq_along(y) > seen
    expect_no_warning(filled <- std_impute(std_cv(replace(y, gaps, NA))))
    expect_lt(rmse(filled[gaps], y[gaps]), rmse(y[seen - year + 1:year], y[gaps]))
  }
})

test_that("the latent penalty is tuned as well as the overlapped", {
  latent <- std_cv(x, penalty = "latent")
  expect_equal(latent$fit$penalty, "latent")
  for (tuned in list(cv, latent)) expect_lt(rmse(predict(tuned), truth), 0.04)
})

test_that("weights discount poor cells, and Huber's loss finds them unaided", {
  poor <- with_seed(1, sample(length(x), length(x) / 20))
  y <- replace(x, poor, noisy(x[poor], 3))
  error <- function(...) rmse(predict(std_cv(y, ...)), truth)
  plain <- error()
  expect_lt(error(weights = replace(array(1, dim(y)), poor, 1e-3)), plain / 2)
  expect_lt(error(loss = "huber"), plain / 2)
})

test_that("bounds hold in the tuned fit", {
  y <- pmin(pmax(x[, , 1], 0), 0.8)
  tuned <- std_cv(y, lower = 0, upper = 0.8)
  cells <- tuned$fit$center + kronecker_expand(coef(tuned), std_bases(tuned))
  expect_lt(max(-cells, cells - 0.8), 1e-3)
  expect_lt(min(predict(std_cv(y, center = TRUE))), -0.01)
  expect_equal(predict(refit(tuned, y)), predict(tuned), tolerance = 0.01)
})

test_that("tiny inputs are filled within their range", {
  for (count in 1:3) {
    y <- replace(matrix(NA_real_, 4, 3), c(1, 12, 6)[1:count], c(5, 7, 6)[1:count])
    expect_no_warning(tuned <- std_cv(y))
    expect_true(all(abs(std_impute(tuned) - 6) <= 1.5))
    expect_equal(is.na(tuned$error), count == 1)
  }
  expect_equal(std_impute(std_cv(replace(array(-2, 2:4), 5, NA))), array(-2, 2:4))
  curve <- holed(noisy(sin(1:30 / 5), 0.05), 0.2)
  thin <- predict(std_cv(array(curve, c(1, 30, 1))))
  expect_equal(dim(thin), c(1, 30, 1))
  expect_lt(rmse(c(thin), sin(1:30 / 5)), 0.1)
})

test_that("print gives the choices and the error to expect", {
  text <- capture_output(print(cv))
  expect_match(text, paste("RMSE", signif(cv$error, 3)), fixed = TRUE)
  text <- capture_output(print(summary(cv)))
  expect_match(text, paste("lambda =", format(cv$lambda, digits = 3)), fixed = TRUE)
  expect_match(text, paste("adapted", cv$adapt), fixed = TRUE)
  expect_no_match(capture_output(print(summary(std_cv(x, adapt = 0)$fit))), "adapted")
  expect_output(print(summary(cv)), "Expected error in the gaps")
  robust <- std_cv(small, loss = "huber")
  expect_output(print(robust), "outliers aside")
  expect_output(print(summary(robust)), "outliers aside")
  expect_output(print(std_cv(c(NA, 1, NA))), "error in the gaps is unknown")
})

test_that("bad settings are refused by name", {
  expect_error(std_cv(small, lambda = c(1, -1)), "`lambda`")
  expect_error(std_cv(small, mu = "a"), "`mu`")
  expect_error(std_cv(small, lambda = 0, mu = 0), "cannot both be 0")
  expect_error(std_cv(small, lambda = 0:1, mu = 0:1), "Every pair is tried")
  expect_error(std_cv(small, adapt = 1.5), "`adapt`")
  expect_error(std_cv(small, nfolds = 3), "nfolds")
})

test_that("noise is removed even when no mode is smooth", {
  withr::local_seed(1)
  truth <- outer(rnorm(80), rnorm(60))
  noisy <- truth + rnorm(length(truth))
  first <- svd(noisy, 1, 1)
  truncated <- first$d[1] * tcrossprod(first$u, first$v)
  expect_lt(sd(predict(std_cv(noisy)) - truth), 1.1 * sd(truncated - truth))
})

test_that("short series that drop out are not scaled by their own spread", {
  cv <- suppressWarnings(std_cv(datasets::ChickWeight[1:3], value = "weight"))
  expect_equal(cv$fit$scale, 1)
})

test_that("labels whose noise differs each lose most of it", {
  withr::local_seed(1)
  sizes <- exp(seq(-2, 2, length.out = 8))
  signal <- outer(sin(seq(0, 6, length.out = 200)), sizes)
  noise <- array(rnorm(length(signal), sd = 0.1), dim(signal))
  colnames(signal) <- letters[1:8]
  expect_length(std_cv(signal + noise)$fit$scale, 1)
  misses <- fitted(std_cv(signal + sweep(noise, 2, sizes, "*"))) - signal
  expect_lt(max(sqrt(colMeans(misses^2)) / sizes), 0.05)
})
