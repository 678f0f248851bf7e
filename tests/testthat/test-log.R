# Skewed values, on a log scale.

logs <- with_seed(1, tcrossprod(matrix(rnorm(120), 60), matrix(rnorm(80), 40)) * 0.7)
measured <- exp(logs + with_seed(2, rnorm(2400, sd = 0.3)))
x <- replace(measured, with_seed(3, runif(2400)) < 0.4, NA)
cv <- std_cv(x, labels = 1:2)
shift <- learned_parts(cv$fit)$shift

test_that("they are filled with means on their own scale, and print() says so", {
  expect_output(print(cv), "Fitted as log\\(x.*means on the original scale")
  means <- exp(logs + 0.3^2 / 2)
  error <- function(cv) root_mean_square((predict(cv) - means)[is.na(x)])
  expect_lt(error(cv), 0.7 * error(std_cv(x, labels = 1:2, loss = "squared")))
  expect_equal(mean((predict(cv) / means)[is.na(x)]), 1, tolerance = 0.04)
  band <- predict(cv, interval = "prediction", level = 0.9)
  expect_equal(mean((band$lwr <= measured & measured <= band$upr)[is.na(x)]), 0.9, tolerance = 0.05)
  expect_gt(min(unlist(simulate(cv, 3))), -shift)
})

test_that("the fit multiplies out on that scale, and its settings reproduce it", {
  fit <- cv$fit
  product <- fit$center + c(fit$scale) * kronecker_expand(coef(cv), std_bases(cv))
  expect_equal(pmax(exp(product + fit$log_variance / 2) - shift, 0), fitted(cv), ignore_attr = TRUE)
  tucker <- std_tucker(cv)
  whole <- kronecker_expand(tucker$core, tucker$factors)
  expect_equal(whole, product, tolerance = 1e-5, ignore_attr = TRUE)
  again <- do.call(std_fit, c(list(x, labels = 1:2), fit_settings(fit)))
  expect_equal(fitted(again), fitted(cv), tolerance = 0.01)
  expect_error(std_fit(x - 100, fit$lambda, fit$mu, fit$basis, labels = 1:2), "on the scale log")
  new <- std_scores(cv, x[, 1], mode = 2)
  expect_gt(cor(log(new$fitted + shift), product[, 1]), 0.95)
})

test_that("derivatives are those of the means, and bounds hold", {
  rates <- with_seed(1, runif(12, 0.5, 1.5))
  growth <- exp(outer(1:40 / 10, rates) + with_seed(2, rnorm(480, sd = 0.05)))
  tuned <- std_cv(replace(growth, row(growth) > 30 & col(growth) > 6, NA), labels = 2, upper = 400)
  expect_false(is.null(learned_parts(tuned$fit)$shift))
  at <- function(step, ...) predict(tuned, data.frame(mode1 = 20.3 + step, mode2 = 1:12), ...)
  expect_equal(at(0, deriv = c(1, 0)), (at(1e-4) - at(-1e-4)) / 2e-4, tolerance = 1e-5)
  expect_equal(at(0, deriv = c(2, 0)), (at(1e-3) - 2 * at(0) + at(-1e-3)) / 1e-6, tolerance = 1e-3)
  expect_lte(max(predict(tuned, interval = "prediction")$upr), 400)
})

test_that("positive values with additive structure keep their scale", {
  additive <- with_seed(1, tcrossprod(matrix(rexp(120), 40), matrix(rexp(90), 30)))
  expect_null(learned_parts(std_cv(with_gaps(additive), labels = 1:2)$fit)$shift)
})
