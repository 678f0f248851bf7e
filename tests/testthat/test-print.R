x <- with_gaps(spectra())

test_that("print says how each mode was read and what was solved", {
  fit <- std_fit(x, 0.01, basis = list(emission = basis_fourier(7)))
  text <- capture_output(print(fit))
  expect_match(text, "of 1,008 cells (6 x 21 x 8)", fixed = TRUE)
  expect_match(text, "who +6 labels; identity basis")
  expect_match(text, "21 points from 340 to 400; Fourier basis, size 7, period 63, decay 0")
  expect_match(text, "lambda = 0.01, mu = 0, overlapped penalty, squared loss\nConverged in")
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
