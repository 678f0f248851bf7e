test_that("irregular curves have the names that funData gives them", {
  skip_if_not_installed("funData")
  x <- funData::irregFunData(list(`2` = 1:3, `1` = 1:3), list(c(1, 2, 3), c(20, 30, 40)))
  expect_identical(observed_output(std_data(x))["1", "2"], 30)
})

test_that("several variables keep their own domains, and their class", {
  skip_if_not_installed("funData")
  first <- matrix(c(NA, 2:20), 4)
  second <- matrix(1:12 / 2, 4)
  several <- function(first, at) {
    funData::multiFunData(list(a = funData::funData(1:5, first), b = funData::funData(at, second)))
  }
  x <- several(first, c(0, 0.1, 0.2))
  data <- std_data(x)
  expect_named(data$axes, c("sample", "position", "variable"))
  expect_equal(data$axes$position$coords, 0:4 / 4)
  expect_equal(data$values[, c(1, 3, 5), 2], second)
  expect_identical(mark_gaps(x), several(marked(first), c(0, 0.1, 0.2)))
  expect_equal(std_data(several(first, c(1, 2, 5)))$axes$argvals$coords, 1:5)
  image <- funData::funData(list(1:2, 1:3), array(1, c(4, 2, 3)))
  expect_error(std_data(funData::multiFunData(x[[1]], image)), "different dimensions")
})

test_that("fd objects are evaluated finely enough to come back unchanged", {
  skip_if_not_installed("fda")
  bases <- list(
    fda::create.fourier.basis(c(0, 365), 151),
    fda::create.bspline.basis(c(0, 1), breaks = c(0, 0.002, 0.004, 0.5, 1))
  )
  for (basis in bases) {
    for (extent in list(1, 3, c(3, 2))) {
      extent <- c(basis$nbasis, extent)
      x <- fda::fd(array(sin(seq_len(prod(extent))), extent), basis)
      data <- std_data(x)
      expect_equal(c(data$values), c(fda::eval.fd(data$axes$argvals$coords, x)))
      expect_equal(mark_gaps(x), x)
    }
  }
  smooth <- std_impute(std_fit(x, 1e-5, basis = basis_identity()), "all")
  expect_equal(smooth, x, tolerance = 0.01)
})
