# What R's models have in common.

table <- long_table(small_spectrum())
fit <- std_fit(table, 0.01, value = "y")

test_that("a row of newdata that lacks a coordinate gives NA", {
  points <- data.frame(emission = c(301, NA, 305, 320), excitation = c(251, 255, 260, NA), y = NA)
  known <- predict(fit, points[c(1, 3), ], interval = "prediction")
  found <- predict(fit, points, interval = "prediction")
  expect_equal(found[c(1, 3), ], known, ignore_attr = "row.names")
  expect_true(all(is.na(found[c(2, 4), ])))
  expect_identical(augment(fit, points)$.fitted, found$fit)
  expect_identical(is.na(simulate(fit, newdata = points)$sim_1), c(FALSE, TRUE, FALSE, TRUE))
  expect_identical(predict(fit, points[c(2, 4), ]), c(NA_real_, NA_real_))
  expect_error(predict(fit, grid = list(emission = c(301, NA))), "missing value")
})

test_that("update() fits again with the changes", {
  fields <- c("lambda", "center", "coefficients")
  expect_identical(update(fit, lambda = 0.1)[fields], std_fit(table, 0.1, value = "y")[fields])
  loose <- update(fit, control = std_control(tol = 0.01))
  expect_identical(update(loose, lambda = 0.1)$control, std_control(tol = 0.01))
  fewer <- table[1:20, ]
  expect_identical(update(fit, x = fewer)[fields], std_fit(fewer, 0.01, value = "y")[fields])
  cv <- std_cv(table, value = "y", adapt = 0)
  expect_identical(update(cv, mu = 0.2)$path, std_cv(table, mu = 0.2, value = "y", adapt = 0)$path)
  expect_error(update(cv$fit, mu = 0.2), "does not know the call")
})

test_that("sigma() estimates the noise", {
  x <- outer(sin(1:40 / 6), cos(1:30 / 5)) + with_seed(1, rnorm(1200, sd = 0.2))
  expect_equal(sigma(std_fit(x, 0.003)), 0.2, tolerance = 0.15)
  expect_equal(sigma(std_cv(x)), 0.2, tolerance = 0.15)
})
