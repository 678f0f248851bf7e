test_that("gaps get fitted values and observations keep theirs", {
  x <- structure(small_spectrum(), unit = "a.u.")
  fit <- std_fit(x, 0.01)
  gaps <- is.na(x)
  expect_identical(std_impute(fit), replace(x, gaps, predict(fit)[gaps]))
  expect_identical(std_impute(fit, "all"), structure(predict(fit), unit = "a.u."))
  expect_error(std_impute(fit, "some"), "`replace` must be one of")
  expect_error(std_impute(x), "std_fit")
})

test_that("integers come back as doubles, not truncated", {
  fit <- std_fit(matrix(c(1:4, NA, 6L, 8L, 9L, 11L), 3), 0.01)
  expect_identical(std_impute(fit)[5], predict(fit)[5])
  expect_type(std_impute(fit), "double")
})

test_that("a cell of weight zero is filled", {
  x <- replace(small_spectrum(), 8, 1e6)
  expect_equal(
    std_impute(std_fit(x, 0.01, weights = 1 * (x != 1e6))),
    std_impute(std_fit(replace(x, 8, NA), 0.01)),
    tolerance = 1e-3
  )
})

test_that("a table keeps its rows and its other columns", {
  x <- small_spectrum()
  long <- cbind(long_table(x), note = paste("row", 1:30))[30:1, ]
  filled <- std_impute(std_fit(long, 0.01, value = "y", modes = 1:2))
  expect_identical(filled[-3], long[-3])
  expect_equal(filled$y, rev(std_impute(std_fit(x, 0.01))))
})
