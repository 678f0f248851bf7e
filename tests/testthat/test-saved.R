# Each fixture holds results in one format, with what they predicted when they were saved. It stands
# for the files that users keep, so never write it again: add another for a new format.
read_fixture <- function(format) readRDS(test_path("fixtures", paste0("format-", format, ".rds")))
saved <- read_fixture(1)

test_that("results saved in any format still predict the same", {
  for (fixture in lapply(seq_len(fit_format), read_fixture)) {
    for (case in fixture$cases) {
      points <- fixture$points
      expect_equal(predict(case$object), case$fitted, tolerance = 1e-8)
      expect_equal(predict(case$object, points), case$at_points, tolerance = 1e-8)
      expect_equal(predict(case$object, points, deriv = c(emission = 1)), case$slopes)
      expect_equal(std_impute(case$object), ifelse(is.na(fixture$x), case$fitted, fixture$x))
      expect_output(print(summary(case$object)), "Converged")
      expect_false(anyNA(predict(case$object, points, interval = "prediction")))
    }
  }
})

test_that("format 1 migrates whole, and is still decomposed about its centre", {
  old <- saved$cases$cv$object$fit
  new <- as_fit(old)
  expect_setequal(names(new), setdiff(names(read_fixture(2)$cases$cv$object$fit), "log_variance"))
  kept <- setdiff(names(old), "format")
  expect_identical(unclass(new)[kept], unclass(old)[kept])
  expect_equal(c(std_tucker(old)$center), c(old$center))
})

test_that("format 2 keeps its scale, its local part and its outliers", {
  cv <- read_fixture(2)$cases$cv$object
  expect_output(print(cv), "Fitted as log.*Local part.*Set aside 1 gross value")
  expect_false(anyNA(simulate(cv, 2)))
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

test_that("a fit whose parts no longer agree is refused, and the part is named", {
  fit <- std_fit(small_spectrum(), 0.01)
  spoilt <- list(
    center = matrix(0, 1, 3), scale = 1:2, lower = NULL, upper = NA_real_, ranks = 1,
    coefficients = fit$coefficients[-1, ], coefficients = NA * fit$coefficients,
    basis = fit$basis[1], data = replace(fit$data, "values", list(diag(2)))
  )
  for (i in seq_along(spoilt)) {
    damaged <- replace(fit, names(spoilt)[i], spoilt[i])
    expect_error(predict(damaged), paste0("damaged: its `", names(spoilt)[i], "`"))
  }
})
