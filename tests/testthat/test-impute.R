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

test_that("runs longer than max_gap stay missing", {
  y <- replace(sin(1:40 / 5), c(1:3, 10, 20:21, 30:32), NA)
  fit <- std_fit(y, 0.01)
  expect_identical(std_impute(fit, max_gap = 2), replace(std_impute(fit), c(1:3, 30:32), NA))
  expect_identical(std_impute(fit, max_gap = 0), y)
  expect_identical(std_impute(fit, max_gap = 3), std_impute(fit))
  for (other in list(std_impute(fit, "all", max_gap = 2), std_impute(fit, "all", "se", max_gap = 2),
                     std_impute(fit, draws = 1, max_gap = 2)[[1]])) {
    expect_identical(which(is.na(other)), c(1:3, 30:32))
  }
  expect_error(std_impute(fit, max_gap = -1), "`max_gap` must be")
})

test_that("a run lies along one mode, within one series, whatever the order of the rows", {
  x <- matrix(sin(1:24 / 4), 8, dimnames = list(t = 1:8, depth = 1:3))
  x[c(3:5, 8, 9, 10, 20)] <- NA
  fit <- std_fit(x, 0.01)
  expect_error(std_impute(fit, max_gap = 2), "any of \"t\", \"depth\".*c\\(t = 3\\)")
  expect_identical(which(is.na(std_impute(fit, max_gap = c(t = 2)))), 3:5)

  rows <- c(seq(1, 24, 2), seq(24, 2, -2), 9)
  labelled <- std_fit(long_table(x)[rows, ], 0.01, value = "y", labels = "depth")
  expect_setequal(rows[is.na(std_impute(labelled, max_gap = 2)$y)], 3:5)
  expect_error(std_impute(labelled, max_gap = c(depth = 1)), "has labels")
  dated <- std_fit(x, 0.01, coords = list(t = as.Date("2024-01-01") + 1:8))
  expect_identical(which(is.na(std_impute(dated, max_gap = 2))), 3:5)
})

test_that("scattered series have runs of their own", {
  visits <- data.frame(id = rep(1:300, each = 10), t = 1:10 + with_seed(1, runif(3000)))
  visits$value <- replace(sin(visits$t), c(9:12, 24:26), NA)
  fit <- std_fit(visits, 0.01, basis = basis_cosine(4))
  expect_true(is_scattered(fit$data))
  expect_identical(which(is.na(std_impute(fit, max_gap = 2)$value)), 24:26)
})
