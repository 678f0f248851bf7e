# The fixture holds results in format 1, with what they predicted when they were saved. It stands
# for the files that users keep, so never write it again: add another for a new format.
saved <- readRDS(test_path("fixtures", "format-1.rds"))

test_that("results saved in format 1 still predict the same", {
  for (case in saved$cases) {
    expect_equal(predict(case$object), case$fitted, tolerance = 1e-8)
    expect_equal(predict(case$object, saved$points), case$at_points, tolerance = 1e-8)
    expect_equal(predict(case$object, saved$points, deriv = c(emission = 1)), case$slopes)
    expect_equal(std_impute(case$object), ifelse(is.na(saved$x), case$fitted, saved$x))
    expect_output(print(summary(case$object)), "Converged")
  }
})

test_that("the saved adapted bases still pose the same problem", {
  fit <- saved$cases$cv$object$fit
  expect_false(is.null(fit$basis$emission$transform))
  again <- std_fit(saved$x, fit$lambda, fit$mu, fit$basis, center = fit$center, scale = fit$scale)
  expect_equal(again$objective, fit$objective, tolerance = 2e-4)
})

test_that("a fit in a later format is refused", {
  later <- replace(saved$cases$fit$object, "format", fit_format + 1L)
  expect_error(predict(later), "later version")
})
