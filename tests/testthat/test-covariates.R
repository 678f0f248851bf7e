# Covariates and offsets.

visits <- with_seed(1, {
  rows <- expand.grid(t = 1:6, id = factor(1:40))
  rows$arm <- c("placebo", "low", "high")[as.integer(rows$id) %% 3 + 1]
  rows$dose <- rnorm(240)
  effects <- c(placebo = 0, low = 1, high = 2)[rows$arm] + 0.5 * rows$dose
  rows$value <- unname(sin(rows$t) + effects + rnorm(40)[rows$id] + rnorm(240, sd = 0.3))
  rows[-sample(240, 40), ]
})
fit <- std_fit(visits, 0.02, covariates = c("arm", "dose"))

test_that("effects and their errors are those of the mixed model that made the data", {
  design <- model.matrix(~ arm + dose + factor(t), visits)
  inverse <- solve(outer(visits$id, visits$id, "==") + diag(0.09, nrow(visits)))
  covariance <- solve(crossprod(design, inverse %*% design))
  expected <- (covariance %*% crossprod(design, inverse %*% visits$value))[2:4, 1]
  errors <- sqrt(diag(covariance))[2:4]
  expect_named(fit$effects, names(expected))
  expect_lt(max(abs(fit$effects - expected) / errors), 0.5)
  rows <- tidy(fit, conf.int = TRUE)
  expect_equal(rows$std.error, unname(errors), tolerance = 0.25)
  expect_equal(rows$conf.high - rows$estimate, qnorm(0.975) * rows$std.error)
})

test_that("newdata supplies the terms, and a subject's group is remembered", {
  row <- visits[1, ]
  expect_equal(predict(fit, row[c("id", "t", "dose")]), fitted(fit)[1])
  moved <- predict(fit, transform(row, arm = "high", dose = dose + 2)) - predict(fit, row)
  expect_equal(moved, 2 * fit$effects[["dose"]] - fit$effects[[paste0("arm", row$arm)]])
  expect_true(is.na(predict(fit, transform(row, dose = NA))))
  expect_error(predict(fit, data.frame(id = 1, t = 20)), "do not say what \"dose\" is")
  expect_error(predict(fit, transform(row, arm = "other")), "levels in the fit")
  band <- predict(fit, visits[1:5, ], interval = "prediction")
  expect_equal((band$lwr + band$upr) / 2, fitted(fit)[1:5])
})

test_that("a covariate at a subject's own time is not lent to other subjects", {
  own <- transform(visits, t = t + seq_along(t) / 1000)
  fit <- std_fit(own, 0.02, covariates = c("arm", "dose"))
  expect_error(predict(fit, data.frame(id = 2, t = own$t[1])), "do not say what \"dose\" is")
})

test_that("an offset is subtracted and added back, and arrays take lists", {
  x <- example_array(c(8, 6), "random")
  shift <- outer(1:8, 1:6) / 10
  expect_equal(fitted(std_fit(x + shift, 0.01, offset = shift)), fitted(std_fit(x, 0.01)) + shift)
  group <- factor(rep(c("a", "b"), 3))
  effects <- function(x) std_fit(x, 0.01, covariates = list(group = group))$effects
  expect_equal(effects(x + 3 * (col(x) %% 2 == 0)) - effects(x), c(groupb = 3), tolerance = 1e-3)
})

test_that("a tuned fit's settings reproduce it", {
  cv <- std_cv(visits, covariates = c("arm", "dose"), folds = 3)
  again <- do.call(std_fit, c(list(visits), fit_settings(cv$fit)))
  expect_equal(fitted(again), fitted(cv), tolerance = 1e-3)
})

test_that("terms that cannot be used are refused, and the advice to use one works", {
  with_dose <- function(rows, ...) std_fit(rows, 0.1, covariates = c("arm", "dose", ...))
  expect_error(with_dose(transform(visits, twice = 2 * dose), "twice"), "\"twice\" cannot be told")
  expect_error(with_dose(transform(visits, dose = replace(dose, 3, NA))), "not NA")
  expect_error(with_dose(rbind(visits, transform(visits[1, ], dose = 9))), "rows of one cell")
  expect_error(std_fit(volcano, 1, covariates = "x"), "list of arrays")
  expect_error(std_data(ChickWeight, value = "weight"), "covariates = \"Diet\"")
  expect_length(std_fit(ChickWeight, 1, value = "weight", covariates = "Diet")$effects, 3)
})
