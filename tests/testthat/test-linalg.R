test_that("mode products equal the Kronecker product", {
  withr::local_seed(1)
  shapes <- list(c(3, 4), c(1, 7, 2), c(9, 2, 3, 5), c(300, 3), c(2, 1, 2, 2, 3))
  for (extent in shapes) {
    w <- array(rnorm(prod(extent)), extent)
    for (trial in 1:4) {
      factors <- lapply(extent, function(m) if (runif(1) < 0.7) matrix(rnorm(m * 7), 7))
      dense <- Map(function(a, m) if (is.null(a)) diag(m) else a, factors, extent)
      expected <- array(Reduce(kronecker, rev(dense)) %*% c(w), vapply(dense, nrow, 0L))
      expect_equal(cpp_expand(w, factors, 1), expected)
    }
  }
})

test_that("products cut into strips are right, and the same for any number of threads", {
  withr::local_seed(1)
  w <- matrix(rnorm(301 * 257), 301)
  a <- matrix(rnorm(413 * 301), 413)
  b <- matrix(rnorm(59 * 257), 59)
  expect_equal(cpp_expand(w, list(a, b), 2), a %*% w %*% t(b))
  expect_identical(cpp_expand(w, list(a, b), 2), cpp_expand(w, list(a, b), 1))
})

test_that("products are right for every remainder of a tile, and for aligned strides", {
  withr::local_seed(1)
  sides <- c(1:14, 33, 64, 150, 230)
  for (trial in 1:300) {
    n <- sample(sides, 4, replace = TRUE)
    w <- matrix(rnorm(n[1] * n[2]), n[1])
    a <- matrix(rnorm(n[3] * n[1]), n[3])
    b <- matrix(rnorm(n[4] * n[2]), n[4])
    expect_lt(max(abs(cpp_expand(w, list(a, b), 1) - a %*% w %*% t(b))), 1e-10)
  }
})

test_that("Gram matrices are those of the unfoldings", {
  withr::local_seed(1)
  for (extent in list(c(5, 210, 61), c(64, 13, 7), c(290, 3, 100))) {
    w <- array(rnorm(prod(extent)), extent)
    for (mode in 1:3) expect_equal(cpp_mode_gram(w, mode), crossprod(apply(w, mode, c)))
  }
})

test_that("counts and moments by level are those of the observed cells", {
  x <- example_array(c(3, 700, 2, 4), "random")
  for (modes in list(1, 2, 3, 4, c(1, 3), c(2, 4))) {
    moments <- level_moments(list(values = x), modes)
    expect_equal(c(moments$mean), c(apply(x, modes, mean, na.rm = TRUE)))
    expect_equal(level_counts(list(values = x), modes[1]), apply(!is.na(x), modes[1], sum))
  }
})
