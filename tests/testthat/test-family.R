# Deviances as losses.

predictor <- outer(sin(1:9 / 2), cos(1:7 / 3)) + 0.5
exposure <- with_seed(1, matrix(runif(63, -0.5, 1), 9))
trials <- with_seed(2, matrix(sample(1:6, 63, TRUE), 9))
gaps <- with_seed(3, sample(63, 15))
samples <- with_seed(4, list(
  list(family = poisson(), y = rpois(63, exp(predictor + exposure))),
  list(family = binomial(), y = rbinom(63, trials, plogis(predictor + exposure)) / c(trials)),
  list(family = Gamma("log"), y = rgamma(63, 3, 3 / exp(predictor + exposure)))
))

# The objective from R's own deviance, and its least value by proximal gradient steps.
deviance_oracle <- function(fit, y, weights) {
  family <- fit$family
  design <- Reduce(kronecker, rev(std_bases(fit)))[-gaps, ]
  share <- weights[-gaps] / sum(weights[-gaps])
  linear <- function(w) c(design %*% c(w)) + fit$center + exposure[-gaps]
  objective <- function(w) {
    deviance <- family$dev.resids(y[-gaps], family$linkinv(linear(w)), share)
    sum(deviance) / 2 + fit$lambda * sum(svd(w)$d) + fit$mu * sum(w^2)
  }
  w <- 0 * fit$coefficients
  for (step in 1:3000) {
    mean <- family$linkinv(linear(w))
    slopes <- share * (mean - y[-gaps]) * family$mu.eta(linear(w)) / family$variance(mean)
    w <- oracle_shrink(w - (c(crossprod(design, slopes)) + 2 * fit$mu * w) / 8, 1, fit$lambda / 8)
  }
  c(reached = objective(fit$coefficients), least = objective(w))
}

test_that("each family reaches the optimum of its deviance, and its gap is honest", {
  for (sample in samples) {
    for (penalties in list(c(0.02, 0), c(0, 0.01), c(0.01, 0.01))) {
      fit <- std_fit(replace(matrix(sample$y, 9), gaps, NA), penalties[1], penalties[2],
        basis = basis_cosine(4, decay = 0.5), weights = trials, family = sample$family,
        offset = exposure
      )
      oracle <- deviance_oracle(fit, sample$y, c(trials))
      expect_true(fit$converged)
      expect_equal(fit$objective, oracle[["reached"]])
      expect_lte(fit$objective / oracle[["least"]] - 1, fit$gap + 1e-9)
      expect_gte(fit$objective / oracle[["least"]] - 1, -1e-6)
    }
  }
})

test_that("under a heavy penalty the fit is glm()'s intercept, by level too", {
  for (sample in samples) {
    rows <- data.frame(a = c(row(trials)), b = c(col(trials)), value = sample$y, o = c(exposure))
    for (by in list(TRUE, "b")) {
      fit <- std_fit(rows, 100,
        center = by, weights = c(trials), family = sample$family, offset = "o"
      )
      formula <- if (isTRUE(by)) value ~ offset(o) else value ~ factor(b) + offset(o)
      expected <- glm(formula, sample$family, rows, weights = c(trials))
      expect_equal(fitted(fit), unname(fitted(expected)), tolerance = 1e-4)
      expect_equal(predict(fit, type = "link"), unname(predict(expected)), tolerance = 1e-4)
    }
  }
})

test_that("derivatives of the mean are its differences", {
  for (sample in samples) {
    fit <- std_fit(matrix(sample$y, 9), 0.01, family = sample$family)
    at <- function(a, ...) predict(fit, data.frame(mode1 = 4.3 + a, mode2 = 2.2), ...)
    slopes <- function(a) at(a, deriv = c(mode2 = 1))
    expect_equal(at(0, deriv = c(mode1 = 1)), diff(at(c(-1e-4, 1e-4))) / 2e-4, tolerance = 1e-5)
    expect_equal(at(0, deriv = 2:1), diff(slopes(-1:1 / 1e3), 1, 2) * 1e6, tolerance = 1e-3)
  }
})

test_that("tuned counts are near their means, with whole intervals that cover", {
  means <- exp(1 + 1.5 * outer(sin(1:24 / 4), cos(1:16 / 3)))
  draw <- function(seed) with_seed(seed, matrix(rpois(384, means), 24))
  x <- replace(draw(1), with_seed(1, sample(384, 80)), NA)
  cv <- std_cv(x, family = poisson())
  expect_lt(root_mean_square(log(fitted(cv) / means)), 0.2)
  band <- predict(cv, interval = "prediction", level = 0.9)
  expect_equal(band$upr, round(band$upr))
  expect_gt(mean(band$lwr <= draw(2) & draw(2) <= band$upr), 0.88)
  drawn <- unlist(simulate(cv, 20, seed = 1))
  expect_equal(mean((drawn - c(means))^2 / c(means)), 1, tolerance = 0.35)
  again <- do.call(std_fit, c(list(x), fit_settings(cv$fit)))
  expect_equal(fitted(again), fitted(cv), tolerance = 1e-2)
})

test_that("yes-or-no values are not fitted to their noise", {
  chances <- plogis(3 * outer(sin(1:24 / 5), cos(1:20 / 5)))
  cv <- std_cv(with_seed(1, matrix(rbinom(480, 1, chances), 24)), family = binomial(), folds = 3)
  expect_lt(root_mean_square(fitted(cv) - chances), 0.15)
})

test_that("values outside a family's range, and other links, are refused", {
  x <- matrix(c(0, 1, 2, 3, -1, 5), 2)
  expect_error(std_fit(x, 1, family = poisson), "at least 0.* -1 at mode1 = 1, mode2 = 3")
  expect_error(std_fit(abs(x), 1, family = binomial()), "proportions.*`weights`")
  expect_error(std_fit(abs(x), 1, family = Gamma("log")), "positive values")
  expect_error(std_fit(abs(x), 1, family = Gamma()), "inverse link")
  expect_error(std_fit(0 * x, 1, family = poisson()), "infinite")
  expect_error(std_fit(abs(x), 1, family = poisson(), loss = "huber"), "its own loss")
  expect_error(std_fit(abs(x), 1, family = poisson(), lower = 0), "cannot be combined")
})
