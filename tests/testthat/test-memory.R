test_that("sizes left to the search give way to the limit on memory, and stated ones do not", {
  x <- example_array(c(100, 90), "random")
  control <- std_control(memory = 0.025)
  expect_error(std_cv(x, basis = basis_cosine(90), control = control), "Lower the size")
  expect_equal(predict(std_cv(x, control = control)), predict(std_cv(x)), tolerance = 0.02)
})
