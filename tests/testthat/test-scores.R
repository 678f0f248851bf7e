truth <- spectra(paste0("s", 1:24))
x <- with_gaps(truth, share = 0.1)
fit <- std_fit(x[1:20, , ], 2e-3)
new <- with_gaps(truth[21:24, , ], share = 0.8)

rmse <- function(error) sqrt(mean(error^2))

test_that("a fitted sample gets its own scores back", {
  for (fit in list(fit, std_fit(x[1:20, , ], 2e-3, center = "emission", scale = "who"))) {
    expect_equal(std_scores(fit, fitted(fit))$scores, std_tucker(fit)$scores$who, tolerance = 0.01)
  }
})

test_that("new samples are completed, however the fit is centred and scaled", {
  settings <- list(
    list(), list(center = "who", scale = "who"), list(center = c("who", "excitation")),
    list(center = c("emission", "excitation"), scale = "emission")
  )
  for (setting in settings) {
    result <- std_scores(do.call(std_fit, c(list(x[1:20, , ], 2e-3), setting)), new)
    expect_lt(rmse(result$fitted - truth[21:24, , ]), 0.05 * sd(truth))
    expect_equal(result$completed, ifelse(is.na(new), result$fitted, new))
  }
})

test_that("the layout of the new samples does not matter", {
  expected <- std_scores(fit, new)
  expect_equal(std_scores(fit, aperm(new[, 21:1, ], 3:1))$scores, expected$scores)
  expect_equal(std_scores(fit, unname(new))$scores, expected$scores, ignore_attr = TRUE)
  expect_equal(std_scores(fit, new[2, , ])$fitted, expected$fitted[2, , ])
})

test_that("new samples may have their own coordinates", {
  shifted <- spectra(paste0("s", 1:24), emission = seq(345.5, 395, 5))[21:24, , ]
  expect_lt(rmse(std_scores(fit, with_gaps(shifted, 0.5))$fitted - shifted), 0.05 * sd(truth))
})

test_that("a sample with hardly any cells stays among the fitted ones", {
  sparse <- truth[21, , ] * NA
  sparse[1:2, 1] <- truth[21, 1:2, 1] + c(0.3, -0.3)
  trained <- std_tucker(fit)$scores$who
  expect_true(all(abs(std_scores(fit, sparse)$scores) <= 1.5 * apply(abs(trained), 2, max)))
})

test_that("samples that cannot be scored say why", {
  new[3, , ] <- NA
  expect_warning(result <- std_scores(fit, new), "\"s23\" of `x` has no usable")
  expect_equal(which(is.na(result$scores[, 1])), c(s23 = 3))
  expect_error(std_scores(fit, unname(new)[, 1:5, ]), "has 5 levels and the fit has 21")
  expect_error(std_scores(fit, 1:3), "must have the fit's modes")
  expect_error(std_scores(std_fit(volcano[1:9, 1:9], 0.1), 1:9), "Say in `mode`")
})
