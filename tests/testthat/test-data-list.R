test_that("matrices with the same axes are stacked", {
  x <- list(a = small_spectrum()[6:1, ], b = 2 * small_spectrum()[6:1, ])
  expect_same_grid(std_data(x), std_data(simplify2array(x)))
  expect_named(std_data(x)$axes, c("emission", "excitation", "sample"))
  expect_identical(std_data(unname(x))$axes$sample$kind, "label")
  expect_identical(mark_gaps(x), lapply(x, marked))
  expect_identical(which(std_data(x, exclude = lapply(x, is.na))$exclude), which(is.na(unlist(x))),
    ignore_attr = TRUE
  )
})

test_that("matrices with other axes lie on their union and come back on their own", {
  x <- list(a = small_spectrum(), b = small_spectrum(c(330, 310.5, 300), c(275, 250, 251, 1:3)))
  x$c <- as.data.frame(x$a)
  names(x$c) <- make.names(names(x$c))
  x[1:2] <- lapply(x[1:2], function(m) `dimnames<-`(m, unname(dimnames(m))))
  data <- std_data(x)
  expect_equal(data$axes[[1]]$coords, c(300, 302, 304, 310, 310.5, 325, 330))
  cube <- observed_output(data)
  expect_identical(cube[rownames(x$b), colnames(x$b), "b"], x$b, ignore_attr = "dimnames")
  expect_identical(cube[, , "c"], cube[, , "a"])
  expect_identical(sum(!is.na(cube)), sum(!is.na(unlist(x))))
  expect_identical(mark_gaps(x), lapply(x, marked))
})

test_that("labels are matched by name across samples", {
  data <- std_data(list(p = c(a = 1, b = 2), q = c(c = 3, a = 4)))
  expect_identical(data$values, matrix(c(1, 2, NA, 4, NA, 3), 3))
})

test_that("samples that cannot be aligned are refused", {
  x <- small_spectrum()
  expect_error(std_data(list(diag(2), diag(3))), "differ along mode 1.*dimnames")
  expect_error(std_data(list(x, t(x))), "Element 2.*same order")
  expect_error(std_data(list(x, "a")), "element 2.*holds text")
  expect_error(std_data(list(x, x[c(1, 1), ])), "two values at emission = 300")
  expect_error(std_data(list(data.frame(t = 1:2, value = 1:2))), "Bind long tables")
})
