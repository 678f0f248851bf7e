x <- with_gaps(spectra())

test_that("print says how each mode was read, and summary what was solved", {
  fit <- std_fit(x, 0.01, basis = list(emission = basis_fourier(7)), lower = 0)
  text <- capture_output(print(fit))
  expect_match(text, "of 1,008 cells (6 x 21 x 8)", fixed = TRUE)
  expect_match(text, "who +6 labels")
  expect_match(text, "21 points from 340 to 400")
  expect_match(text, "Kept at or above 0")
  expect_no_match(text, "basis|lambda|gap|iteration")
  details <- capture_output(print(summary(fit)))
  expect_match(details, text, fixed = TRUE)
  expect_match(details, "who +identity basis")
  expect_match(details, "emission +Fourier basis, size 7, period 63, decay 0")
  expect_match(details, "lambda = 0.01, mu = 0, overlapped penalty, squared loss\nConverged in")
})

test_that("print counts the patterns that stand above the noise", {
  two <- outer(1:20, 1:30, function(i, j) sin(i / 3) * cos(j / 4) + cos(i / 2) * sin(j / 6))
  expect_output(print(std_fit(with_gaps(two), 1e-3)), "mode2 .*; 2 main patterns")
})

test_that("periods are in the units of their mode", {
  expect_equal(describe_period(1.001, ordered_axis("t", .POSIXct(1:2, "UTC"))), "24 hours")
  expect_equal(describe_period(7, ordered_axis("t", .Date(1:2))), "7 days")
  expect_equal(describe_period(12.02, ordered_axis("t", 1:2)), "12")
})

test_that("print names a family and gives the effects", {
  counts <- expand.grid(who = letters[1:10], t = 1:8)
  counts$dose <- as.integer(counts$who) %% 2
  counts$value <- with_seed(1, rpois(80, exp(1 + counts$dose)))
  fit <- std_fit(counts, 0.01, family = poisson(), covariates = "dose")
  expect_output(print(fit), paste0("poisson.*dose +", format(fit$effects, digits = 3)))
})

test_that("errors are listed for a few variables, and given as a range for many", {
  fit <- std_fit(x, 0.01, scale = "who")
  cv <- structure(list(fit = fit, error = 2), class = "std_cv")
  cv$error_by_variable <- c(a = 1, b = 30)
  expect_output(print(cv), "\\(RMSE\\):\n  a  1\n  b  30")
  cv$error_by_variable <- stats::setNames(c(NA, 1:20), letters[1:21])
  expect_output(print(cv), "RMSE 2\n  From 1 to 20 by who")
})

test_that("a fit that did not converge says so", {
  fit <- suppressWarnings(std_fit(x, 1e-3, control = std_control(max_iter = 2)))
  expect_output(print(fit), "Did not converge")
  expect_output(print(summary(fit)), "Did not converge")
})

test_that("summary describes the residuals", {
  fit <- std_fit(x, 0.01)
  error <- na.omit(c(x - predict(fit)))
  result <- summary(fit)
  expect_equal(result$residuals, quantile(error), ignore_attr = TRUE)
  expect_equal(result$statistics$rmse, sqrt(mean(error^2)))
  expect_equal(result$statistics$r.squared, 1 - sum(error^2) / deviance(lm(c(x) ~ 1)))
  expect_output(print(result), "Share of variance by component")
})
