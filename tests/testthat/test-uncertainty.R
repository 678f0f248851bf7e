# What users ask of the uncertainty: far from data, for functions of the fit, and as draws.

covered <- function(band, truth, where = TRUE) mean((band$lwr <= truth & truth <= band$upr)[where])

wave <- function(i, j) sin(i / 6) * cos(j / 8)
truth <- outer(1:40, 1:36, wave)
measured <- truth + with_seed(1, rnorm(1440, sd = 0.1))
holed <- replace(measured, row(truth) %in% 15:24 & col(truth) %in% 12:22, NA)
cv <- std_cv(holed)

test_that("extrapolation is covered, and the expected error describes it", {
  s <- (0:39) / 39
  y <- outer(sin(5 * s), cos(3 * s)) + outer(s^2, sin(7 * s)) + with_seed(1, rnorm(1600, sd = 0.05))
  gaps <- row(y) > col(y)
  triangle <- std_cv(replace(y, gaps, NA))
  band <- predict(triangle, interval = "prediction")
  expect_gt(covered(band, y, gaps), 0.85)
  expect_lt(abs(log2(triangle$error / root_mean_square((band$fit - y)[gaps]))), 1)
})

test_that("a trend goes on past the last observation, without bounds that nobody gave", {
  y <- outer(1:60, seq(1, 2, length.out = 20)) + with_seed(1, rnorm(1200, sd = 0.5))
  gaps <- row(y) > 40
  trend <- std_cv(replace(y, gaps, NA))
  expect_equal(c(trend$fit$lower, trend$fit$upper), c(-Inf, Inf))
  expect_gt(covered(predict(trend, interval = "prediction"), y, gaps), 0.85)
})

test_that("beyond the range there is a value, whose interval widens with the distance", {
  ahead <- list(mode1 = c(40, 41, 44, 60))
  for (object in list(cv, std_fit(holed, 1e-3))) {
    expect_no_warning(band <- predict(object, grid = ahead, interval = "prediction"))
    expect_true(all(diff(rowMeans(band$upr - band$lwr)) > 0))
    expect_lt(root_mean_square(band$fit[2, ] - wave(41, 1:36)), 0.15)
    expect_gt(covered(band, outer(ahead$mode1, 1:36, wave)), 0.85)
  }
  expect_warning(slope <- predict(cv, cbind(41, 3), deriv = c(1, 0)), "outside that range")
  expect_equal(slope, NA_real_)
})

test_that("a subject with one visit has its narrowest band there", {
  y <- with_seed(1, rnorm(80) + outer(rnorm(80), -9.5:9.5 / 5) + rnorm(1600, sd = 0.1))
  x <- replace(y, with_seed(2, runif(1600)) < 0.7, NA)
  x[1, ] <- replace(rep(NA, 20), 3, y[1, 3])
  band <- predict(std_cv(x, labels = 1), interval = "prediction")
  width <- (band$upr - band$lwr)[1, ]
  expect_lte(abs(which.min(width) - 3), 1)
  expect_gt(width[20], 3 * width[3])
})

test_that("two observations for each label do not give their errors away", {
  y <- with_seed(8, outer(rnorm(100, 0, 3), sin(1:20 / 4), "+") + rnorm(2000, sd = 0.05))
  seen <- with_seed(1, t(replicate(100, 1:20 %in% sample(20, 2))))
  band <- predict(std_cv(replace(y, !seen, NA), labels = 1), interval = "prediction")
  expect_gt(covered(band, y, !seen), 0.85)
})

test_that("confidence intervals cover the function and its slope, inside those for predictions", {
  fine <- list(mode1 = seq(1, 40, 0.5))
  for (object in list(cv, std_fit(holed, 1e-3))) {
    band <- predict(object, grid = fine, interval = "confidence", level = 0.9, se.fit = TRUE)
    expect_gt(covered(band, outer(fine$mode1, 1:36, wave)), 0.8)
    expect_equal(band$upr - band$fit, qnorm(0.95) * band$se.fit, tolerance = 0.01)
    expect_lt(median(band$se.fit), 0.06)
    expect_gt(band$se.fit[39, 17], band$se.fit[19, 17])
    wider <- predict(object, grid = fine, interval = "prediction", level = 0.9)
    expect_gt(mean(wider$upr > band$upr), 0.99)
    slopes <- predict(object, deriv = c(1, 0), interval = "confidence", level = 0.9)
    expect_gt(covered(slopes, outer(cos(1:40 / 6) / 6, cos(1:36 / 8))), 0.8)
    expect_lt(median(slopes$upr - slopes$fit), 0.06)
  }
})

test_that("a band along a curve is smooth, and the same each time", {
  along <- data.frame(mode1 = seq(5, 35, 0.1), mode2 = 17.3)
  se <- predict(cv, along, se.fit = TRUE)$se.fit
  expect_lt(max(abs(diff(log(se)))), 0.1)
  expect_identical(predict(cv, along, se.fit = TRUE)$se.fit, se)
  expect_named(augment(cv, along, se.fit = TRUE), c("mode1", "mode2", ".fitted", ".se.fit"))
})

test_that("draws have the intervals' spread, go together in a hole, and follow the seed", {
  withr::local_seed(1)
  stream <- .Random.seed
  hole <- list(mode1 = 15:24, mode2 = 12:22)
  hill <- replace(volcano[1:40, 1:36], is.na(holed), NA)
  for (object in list(std_cv(hill), std_fit(hill, 1e-3, upper = 195))) {
    draws <- simulate(object, 300, seed = 2, grid = hole)
    expect_equal(dim(draws), c(110, 300))
    band <- lapply(predict(object, grid = hole, interval = "prediction", level = 0.8), c)
    expect_equal(mean(band$lwr <= draws & draws <= band$upr), 0.8, tolerance = 0.1)
    expect_gt(var(colMeans(draws)), 10 * mean(apply(draws, 1, var)) / 110)
    expect_lte(max(draws), as_fit(object)$upper)
    expect_identical(simulate(object, 2, seed = 3), simulate(object, 2, seed = 3))
  }
  expect_identical(.Random.seed, stream)
  expect_error(simulate(cv, 0), "`nsim`")
})

test_that("std_impute() gives draws, errors and limits in the class of the input", {
  completed <- std_impute(cv, draws = 2, seed = 1)
  seen <- !is.na(holed)
  expect_identical(completed[[2]][seen], holed[seen])
  expect_true(all(completed[[1]][!seen] != completed[[2]][!seen]))
  band <- predict(cv, interval = "prediction", level = 0.8)
  expect_equal(std_impute(cv, what = "upr", level = 0.8), ifelse(seen, holed, band$upr))
  expect_equal(std_impute(cv, what = "se") > 0, !seen)
  expect_equal(std_impute(cv, "all", what = "se"), predict(cv, se.fit = TRUE)$se.fit)
  expect_error(std_impute(cv, what = "se", draws = 2), "not both")

  skip_if_not_installed("terra")
  map <- std_impute(std_fit(terra::rast(holed), 1e-3), what = "se")
  expect_equal(terra::as.matrix(map, wide = TRUE) > 0, !seen)
})

test_that("points, summaries and chunks have intervals and draws too", {
  withr::local_seed(1)
  points <- data.frame(a = runif(1500, 1, 40), b = runif(1500, 1, 36))
  points$value <- wave(points$a, points$b) + rnorm(1500, sd = 0.1)
  named <- `dimnames<-`(holed, list(a = 1:40, b = 1:36))
  basis <- basis_cosine(6, decay = 1)
  fits <- list(
    std_fit(points[!(abs(points$a - 20) < 5 & abs(points$b - 17) < 5), ], 1e-4, basis = basis),
    std_fit(named, 1e-4, basis = basis, control = short_of_memory(named)),
    std_fit(list(1:20, 21:36), 1e-4, basis = basis, read = function(j) named[, j])
  )
  new <- data.frame(a = runif(600, 1, 40), b = runif(600, 1, 36))
  observed <- wave(new$a, new$b) + rnorm(600, sd = 0.1)
  for (fit in fits) {
    band <- predict(fit, new, interval = "prediction", level = 0.9, se.fit = TRUE)
    expect_equal(covered(band, observed), 0.9, tolerance = 0.08)
    expect_true(all(band$se.fit > 0))
    expect_false(anyNA(simulate(fit, 2, newdata = new)))
  }
})

test_that("new samples get intervals and standard errors", {
  shapes <- cbind(sin(1:30 / 5), cos(1:30 / 9))
  y <- with_seed(1, shapes %*% matrix(rnorm(160), 2) + rnorm(2400, sd = 0.1))
  new <- replace(y[, 61:80], with_seed(2, runif(600)) < 0.8, NA)
  found <- std_scores(
    std_cv(y[, 1:60], labels = 2), new,
    interval = "prediction", level = 0.9, se.fit = TRUE
  )
  expect_equal(covered(found, y[, 61:80], is.na(new)), 0.9, tolerance = 0.08)
  expect_equal(dim(found$scores_se), dim(found$scores))
  expect_lt(cor(colSums(!is.na(new)), colMeans(found$se.fit)), -0.3)
})

test_that("the expected error is that of one row, and is given by variable", {
  rows <- expand.grid(t = 1:30, g = letters[1:8], copy = 1:10)[1:2]
  rows$value <- sin(rows$t / 5) * as.integer(rows$g) + with_seed(1, rnorm(2400))
  rows$value[with_seed(2, sample(2400, 480))] <- NA
  expect_equal(std_cv(rows)$error, 1, tolerance = 0.15)

  units <- c(small = 1e-3, usual = 1, large = 1e3)
  x <- outer(sin(1:300 / 20), c(1, 1, 1)) + with_seed(1, rnorm(900, sd = 0.1))
  mixed <- std_cv(with_gaps(x) * outer(rep(1, 300), units))
  expect_equal(mixed$error_by_variable / units, 0.1 + 0 * units, tolerance = 0.25)
  expect_output(print(mixed), "Expected error.*small +[0-9]")
})

test_that("draws allow for the error in how variables go together", {
  x <- with_seed(1, rnorm(60) + matrix(rnorm(240, sd = 0.7), 60))
  x[1, ] <- c(NA, 3, 4.5, 3.5)
  x[2, ] <- c(NA, -0.5, 0, 0.5)
  posterior <- fit_posterior(std_cv(x, labels = 1:2))
  errors <- with_seed(1, covariance_errors(posterior, list(at = list(1:2, c(1, 1))), 2000))
  # A regression has more parameters to get wrong, and its error too grows away from the means.
  peer <- predict(lm(X1 ~ ., data.frame(x)), data.frame(x)[1, ], se.fit = TRUE)
  expect_lt(sd(errors[1, ]), peer$se.fit)
  expect_gt(sd(errors[1, ]), 1.5 * sd(errors[2, ]))
})
