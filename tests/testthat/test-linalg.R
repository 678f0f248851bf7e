fastest <- cpp_backend()
backends <- c("blas", if (fastest$has_kernel) "kernel", "eigen")

# A BLAS that was not chosen may have no locks.
safe_threads <- function() if (cpp_backend()$used == "blas" && fastest$used != "blas") 1 else 2

test_on_each_backend <- function(claim, code) {
  code <- substitute(code)
  for (backend in backends) {
    test_that(paste0(claim, " (", backend, ")"), {
      withr::local_options(smoothtucker.backend = backend)
      expect_identical(cpp_backend()$used, backend)
      eval(code)
    })
  }
}

test_on_each_backend("mode products equal the Kronecker product", {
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

test_on_each_backend("products cut into strips are right, and the same for any number of threads", {
  withr::local_seed(1)
  threads <- safe_threads()
  w <- matrix(rnorm(301 * 257), 301)
  a <- matrix(rnorm(413 * 301), 413)
  b <- matrix(rnorm(59 * 257), 59)
  expect_equal(cpp_expand(w, list(a, b), threads), a %*% w %*% t(b))
  expect_identical(cpp_expand(w, list(a, b), threads), cpp_expand(w, list(a, b), 1))
})

test_on_each_backend("products are right for every remainder of a tile, and for aligned strides", {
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

test_on_each_backend("Gram matrices are those of the unfoldings", {
  withr::local_seed(1)
  for (extent in list(c(5, 210, 61), c(64, 13, 7), c(290, 3, 100))) {
    w <- array(rnorm(prod(extent)), extent)
    for (mode in 1:3) expect_equal(cpp_mode_gram(w, mode), crossprod(apply(w, mode, c)))
  }
})

test_on_each_backend("decompositions give the soft-thresholded SVD of a rotated matrix", {
  for (extent in list(c(9, 14), c(150, 120))) {
    x <- example_array(extent)
    bases <- withr::with_seed(1, lapply(extent, function(n) qr.Q(qr(matrix(rnorm(n^2), n)))))
    control <- std_control(1e-10, threads = safe_threads())
    fit <- std_fit(x, 0.03 / sqrt(length(x)), basis = bases, center = FALSE, control = control)
    parts <- svd(x)
    expected <- parts$u %*% (pmax(parts$d - 0.03 * sqrt(length(x)), 0) * t(parts$v))
    expect_equal(fitted_cells(fit), expected, tolerance = 1e-5)
  }
})
