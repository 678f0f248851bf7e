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

test_that("Gram matrices are those of the unfoldings", {
  withr::local_seed(1)
  w <- array(rnorm(5 * 210 * 61), c(5, 210, 61))
  for (mode in 1:3) {
    expect_equal(cpp_mode_gram(w, mode), crossprod(apply(w, mode, c)))
  }
})
