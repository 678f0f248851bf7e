test_that("arrays of every type are read as doubles and keep their shape", {
  counts <- table(cyl = mtcars$cyl, gear = mtcars$gear)
  inputs <- list(
    small_spectrum(), array(c(1:23, NA), 2:4), matrix(c(TRUE, NA, FALSE, TRUE), 2), counts,
    xtabs(mpg ~ cyl + gear, mtcars), c(a = 1, b = NA), array(1:3), matrix(5), presidents
  )
  for (x in inputs) {
    data <- std_data(x)
    expect_identical(as.vector(data$values), as.double(x))
    expect_identical(dim(observed_output(data)), dim(x))
    expect_identical(dimnames(observed_output(data)), dimnames(x))
    expect_mapequal(attributes(mark_gaps(x)), attributes(x))
    expect_identical(as.vector(mark_gaps(x)), marked(as.double(x)))
  }
  expect_equal(std_data(counts)$axes$cyl$coords, c(4, 6, 8))
  expect_equal(std_data(presidents)$axes[[1]]$coords[1:2], c(1945, 1945.25))
})

test_that("modes without names get them", {
  x <- array(0, 2:4, list(NULL, time = NULL, NULL))
  expect_named(std_data(x)$axes, c("mode1", "time", "mode3"))
  expect_named(std_data(x, modes = c("a", "b", "c"))$axes, c("a", "b", "c"))
  expect_named(std_data(diag(2), coords = list(a = 1:2, b = NULL))$axes, c("a", "b"))
  expect_error(std_data(diag(2), coords = list(b = 1:2)), "no such mode")
  expect_error(std_data(x, modes = "a"), "each of the 3 modes")
  expect_error(std_data(x, modes = c("a", "b", "a")), "More than one mode is called \"a\"")
})

test_that("what is not numeric data is refused with the cause", {
  expect_error(std_data(matrix(c("1", "n.d."))), "text, such as \"n.d.\"")
  expect_error(std_data(matrix(1i)), "complex")
  for (x in list(NULL, factor(1:3), mean, structure(1:3, class = "unknown"))) {
    expect_error(std_data(x), "must be an array")
  }
  expect_error(std_data(volcano, lables = 1), "Unknown argument \"lables\"")
  expect_error(std_data(volcano, value = "y"), "not a table")
})

test_that("infinite values are located, unless they are left out", {
  x <- small_spectrum()
  x["304", "275"] <- -Inf
  expect_error(std_data(x), "infinite value at emission = 304, excitation = 275")
  expect_error(std_data(long_table(x), "y"), "infinite value at row 27")
  expect_true(is.na(std_data(x, exclude = is.infinite(x))$values[27]))
  expect_true(is.na(std_data(x, weights = is.finite(x))$values[27]))
})

test_that("data without an observation are refused", {
  for (x in list(matrix(NA, 2, 2), c(NaN, NA), matrix(0, 0, 3), list())) {
    expect_error(std_data(x), "no observed value")
  }
  expect_error(std_data(volcano, exclude = TRUE), "no observed value")
})

test_that("a mask finds its modes by name or extent, and its levels by name", {
  x <- array(1, 2:4, list(a = c("p", "q"), b = c(30, 20, 10), c = NULL))
  data <- std_data(x)
  mask <- matrix(c(TRUE, rep(FALSE, 5)), 2, dimnames = dimnames(x)[1:2])
  expected <- slice.index(x, 1) == 1 & slice.index(x, 2) == 1
  same <- list(
    mask, unname(mask), t(mask), mask[2:1, c(2, 3, 1)], array(mask, c(2, 3, 1)), c(expected)
  )
  for (form in same) expect_identical(as_cells(form, data, "exclude"), expected)
  expect_identical(as_cells(1:4, data, "weights"), slice.index(x, 3))
  expect_identical(dim(align_modes(1:3, data, "center")), c(1L, 3L, 1L))
  expect_identical(align_modes(c(q = 2, p = 1), data, "center")[, 1, 1], c(1, 2))
  expect_error(align_modes(c(q = 2, r = 1), data, "center"), "`center` calls the levels")
  expect_error(align_modes(1:5, data, "lower"), "`lower` has extent 5.*a \\(2\\) x b \\(3\\)")
  expect_error(align_modes(diag(2), std_data(array(0, c(2, 2, 2))), "a"), "more than one choice")
})

test_that("excluded cells and those of weight zero are missing", {
  x <- matrix(c(1, 2, 3, NA), 2)
  data <- std_data(x, weights = matrix(c(0, 2, 3, NA), 2), exclude = x == 3 & !is.na(x))
  expect_identical(data$values, matrix(c(NA, 2, NA, NA), 2))
  expect_identical(data$weights, matrix(c(0, 2, 0, 0), 2))
  expect_identical(which(data$exclude), 3L)
  for (bad in list(-1, NA, Inf)) expect_error(std_data(x, weights = bad), "`weights` must be")
  expect_error(std_data(x, weights = "w"), "`weights` must be a numeric")
  for (bad in list(NA, 2)) expect_error(std_data(x, exclude = bad), "TRUE or FALSE")
})

test_that("data that have been read can be read again with more", {
  x <- small_spectrum()
  more <- list(coords = list(emission = 6:1), weights = 1:5, exclude = 1:6 == 3, labels = 2)
  expect_identical(std_data(std_data(x)), std_data(x))
  read <- function(x) do.call(std_data, c(list(x), more))
  expect_identical(read(std_data(x)), read(x))
  expect_error(std_data(std_data(x), value = "y"), "already been read")
})

test_that("printing says how each mode was read", {
  x <- array(c(NA, 2:12), c(2, 3, 2), list(
    station = c("028468", "05%s"), nm = c(260, 252, 250), day = c("2024-01-01", "2024-01-02")
  ))
  expect_snapshot(std_data(x, exclude = c(FALSE, FALSE, TRUE), weights = 2))
  expect_snapshot(std_data(data.frame(t = c(1, 1, 2), value = 1:3)))
})
