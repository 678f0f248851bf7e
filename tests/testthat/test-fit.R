skewed_bases <- function(extent, seed = 2) {
  withr::local_seed(seed)
  lapply(extent, function(n) matrix(rnorm(n * 3), n) + 0.5)
}

test_that("fits reach the oracle's optimum with an honest gap", {
  penalties <- list(c(0.02, 0), c(0, 0.01), c(0.02, 0.01))
  for (extent in list(c(8, 6), c(6, 5, 4), c(4, 4, 3, 3))) {
    bases <- list(basis_cosine(3, decay = 1), skewed_bases(extent))
    for (gaps in c("none", "random", "slices")) {
      x <- example_array(extent, gaps)
      for (basis in bases) {
        for (p in penalties) expect_optimal(std_fit(x, p[1], p[2], basis = basis), x)
      }
    }
  }
})

test_that("the gap is honest long before convergence", {
  x <- example_array(c(6, 5, 4), "random")
  for (penalty in c("overlapped", "latent")) {
    for (mu in c(0, 0.01)) {
      stopped_at <- function(iterations) {
        control <- std_control(tol = 1e-12, max_iter = iterations)
        basis <- basis_cosine(3)
        suppressWarnings(std_fit(x, 0.01, mu, basis, penalty = penalty, control = control))
      }
      best <- oracle_solve(oracle_problem(stopped_at(1), x))$objective
      for (fit in lapply(c(1, 2, 4, 8, 16, 32), stopped_at)) {
        expect_gte(fit$gap + 1e-8, (fit$objective - best) / best)
      }
    }
  }
})

test_that("the gap stays honest when the data take over the multipliers' surplus", {
  x <- example_array(c(6, 5, 4), "random")
  x[which(!is.na(x))[c(3, 30)]] <- c(4, -5)
  options <- list(
    list(lower = 0, upper = 0.6), list(loss = "huber", threshold = 0.1),
    list(loss = "huber", threshold = 0.1, lower = 0, penalty = "latent"),
    list(loss = "huber", threshold = 0.005, lower = 0.3), list(lambda = 0, mu = 1e-3, upper = 0.6)
  )
  for (option in options) {
    stopped_at <- function(iterations) {
      control <- std_control(tol = 1e-12, max_iter = iterations)
      usual <- list(x = x, lambda = 0.002, basis = basis_cosine(3), control = control)
      suppressWarnings(do.call(std_fit, utils::modifyList(usual, option)))
    }
    best <- oracle_solve(oracle_problem(stopped_at(1), x), iterations = 20000)$objective
    for (fit in lapply(c(25, 40, 80), stopped_at)) {
      expect_lte(fit$objective / (1 + fit$gap), best * (1 + 1e-7))
    }
  }
})

test_that("the gap is honest while singular values near the threshold are still being found", {
  withr::local_seed(1)
  x <- tcrossprod(matrix(rnorm(900), 300), matrix(rnorm(750), 250)) + rnorm(75000)
  sigma <- svd(x, 0, 0)$d
  threshold <- mean(sigma[6:7])
  best <- sum(pmin(sigma, threshold)^2 / 2 + threshold * pmax(sigma - threshold, 0)) / length(x)
  stopped_at <- function(iterations) {
    control <- std_control(tol = 1e-7, max_iter = iterations)
    lambda <- threshold / sqrt(length(x))
    suppressWarnings(std_fit(x, lambda, 0, basis_identity(), center = FALSE, control = control))
  }
  fits <- lapply(c(1, 2, 3, 5, 8, 200), stopped_at)
  for (fit in fits) expect_gte(fit$gap + 1e-12, fit$objective / best - 1)
  expect_true(fits[[6]]$converged)
  expect_equal(unname(fits[[6]]$ranks), c(6, 6))
})

test_that("singular values that crowd the threshold are found in a few iterations", {
  for (seed in 5:8) {
    withr::local_seed(seed)
    x <- tcrossprod(matrix(rnorm(1200), 400), matrix(rnorm(1200), 400)) + rnorm(400^2)
    sigma <- svd(x, 0, 0)$d
    threshold <- 0.98 * sigma[4]
    control <- std_control(tol = 1e-7)
    fit <- std_fit(x, threshold / 400, 0, basis_identity(), center = FALSE, control = control)
    expect_equal(400 * svd(coef(fit), 0, 0)$d, pmax(sigma - threshold, 0), tolerance = 1e-6)
    expect_lte(fit$iterations, 14)
  }
})

test_that("matrices reach the optimum whether gradient steps finish, hand over or abstain", {
  x <- example_array(c(14, 11))
  withr::local_seed(1)
  gaps <- list(runif(154) < 0.2, row(x) > 6 & col(x) > 5, runif(154) < 0.75)
  for (gappy in lapply(gaps, replace, x = x, values = NA)) {
    for (p in list(c(0.05, 0), c(0.002, 0), c(0.02, 0.1))) {
      expect_optimal(std_fit(gappy, p[1], p[2], basis = basis_identity()), gappy)
    }
  }
})

test_that("a matrix of exactly low rank is recovered, though its Krylov vectors are dependent", {
  x <- outer(1:120, cos(1:200)) + outer(sin(1:120), 1:200)
  fit <- std_fit(x, 1, basis = basis_identity(), center = FALSE, control = std_control(1e-10))
  parts <- svd(x, 2, 2)
  expect_equal(fitted_cells(fit), parts$u %*% ((parts$d[1:2] - sqrt(length(x))) * t(parts$v)))
})

test_that("every norm, loss and constraint reaches the oracle's optimum", {
  x <- example_array(c(6, 5, 4), "random")
  x[which(!is.na(x))[c(3, 30)]] <- c(4, -5)
  weights <- array(seq(0.2, 3, length.out = length(x)), dim(x))
  options <- list(
    list(), list(mode_weights = c(1, 0, 0)), list(mode_weights = c(0.2, 0.5, 1)),
    list(weights = weights), list(loss = "huber", threshold = 0.2), list(lower = 0, upper = 0.6),
    list(loss = "huber", threshold = 0.2, weights = weights, lower = -0.1, mu = 0.01)
  )
  mixed <- list(basis_fourier(3), basis_cosine(3, decay = 1), basis_identity())
  for (penalty in c("overlapped", "latent")) {
    for (option in options) {
      fit <- do.call(std_fit, c(list(x, 0.02, basis = mixed, penalty = penalty), option))
      expect_optimal(fit, x, option$weights %||% 1)
    }
  }
})

test_that("identity bases, oversized bases and scaled levels reach the oracle's optimum", {
  x <- example_array(c(5, 4, 3), "random")
  expect_optimal(std_fit(x, 0.05, basis = basis_identity()), x)
  expect_optimal(std_fit(x, 0.05, 0.01, basis = basis_identity(), penalty = "latent"), x)
  expect_optimal(std_fit(x, 0.02, basis = basis_cosine(5, decay = 1.5)), x)
  expect_optimal(std_fit(x, 0.02, center = "mode3", scale = "mode3"), x)
})

test_that("a complete matrix with identity bases gives its soft-thresholded SVD", {
  for (extent in list(c(9, 14), c(150, 120))) {
    x <- example_array(extent)
    fit <- std_fit(x, 0.03, basis = basis_identity(), center = FALSE, control = std_control(1e-10))
    parts <- svd(x)
    kept <- pmax(parts$d - 0.03 * sqrt(length(x)), 0)
    expect_equal(fitted_cells(fit), parts$u %*% (kept * t(parts$v)), tolerance = 1e-5)
    expect_equal(unname(fit$ranks), rep(sum(kept > 0), 2))
  }
})

test_that("lambda = 0 gives ridge regression", {
  x <- example_array(c(7, 6, 5), "random")
  fit <- std_fit(x, 0, 0.003, basis = skewed_bases(dim(x)), control = std_control(1e-12))
  seen <- !is.na(x)
  design <- Reduce(kronecker, rev(std_bases(fit)))[seen, ]
  normal <- crossprod(design) + 2 * sum(seen) * 0.003 * diag(ncol(design))
  ridge <- solve(normal, crossprod(design, x[seen] - mean(x[seen])))
  expect_equal(c(fit$coefficients), c(ridge), tolerance = 1e-5)
})

test_that("a large lambda gives the centre", {
  x <- example_array(c(7, 6, 5), "random")
  for (penalty in c("overlapped", "latent")) {
    fit <- std_fit(x, 100, penalty = penalty)
    expect_equal(c(fitted_cells(fit)), rep(mean(x, na.rm = TRUE), length(x)))
    expect_equal(unname(fit$ranks), c(0, 0, 0))
  }
})

test_that("threads do not change a fit", {
  x <- example_array(c(40, 36, 30), "random")
  fits <- lapply(1:2, function(n) std_fit(x, 0.002, control = std_control(threads = n)))
  expect_identical(fits[[1]]$coefficients, fits[[2]]$coefficients)
})

test_that("bounds that pin the fit over a whole region converge", {
  lake <- volcano < 120
  fit <- std_fit(replace(volcano, lake, NA), 0.01,
    lower = ifelse(lake, 120, -Inf), upper = ifelse(lake, 120, Inf)
  )
  expect_true(fit$converged)
  expect_lt(max(abs(predict(replace(fit, c("lower", "upper"), c(-Inf, Inf)))[lake] - 120)), 0.005)
})

test_that("bounds hold to the reported tolerance, or are refused", {
  x <- example_array(c(12, 10), "random")
  fit <- std_fit(x, 0.002, lower = 0)
  expect_lt(min(fitted_cells(std_fit(x, 0.002))), -0.1)
  expect_equal(max(0, -fitted_cells(fit)), fit$violation)
  expect_lt(fit$violation, 1e-4)
  expect_error(std_fit(x, 0.01, lower = 1, upper = 0), "`lower` is above `upper`")
  odd <- list(cbind(rep(c(-1, 1), 6)), basis_cosine(3))
  expect_error(std_fit(x, 0.01, basis = odd, center = FALSE, lower = 1), "No array that the bases")
})

test_that("Huber's loss finds its own threshold and ignores spikes", {
  truth <- example_array(c(30, 25), noise = 0)
  x <- example_array(c(30, 25), noise = 0.02)
  x[seq(7, 750, by = 23)] <- 8
  fit <- std_fit(x, 2e-4, loss = "huber")
  expect_lt(abs(log(fit$threshold / (2 * 0.02))), log(1.5))
  expect_lt(sqrt(mean((fitted_cells(fit) - truth)^2)), 0.02)
})

test_that("bad arguments are named, with a cure", {
  x <- example_array(c(6, 5))
  expect_error(std_fit(x), "`lambda` is missing.*std_cv")
  expect_error(std_fit(x, 0), "cannot both be 0")
  expect_error(std_fit(x, -1), "`lambda` must be one finite number of at least 0")
  expect_error(std_fit(x, 1, scale = 0), "`scale` must be")
  expect_error(std_fit(x, 1, center = "day"), "`center` refers to \"day\"")
  expect_error(std_fit(x, 1, mode_weights = c(0, 0)), "`mode_weights` must be positive")
  expect_error(std_fit(x, 1, threshold = 1), "loss = \"huber\"")
  expect_error(std_fit(x, 1, control = list()), "std_control")
  expect_error(std_fit(x, 1, penalti = "latent"), "Unknown argument \"penalti\"")
  expect_error(std_control(tol = 0), "`tol`")
})

test_that("a problem past the memory limit is refused with the basis to lower", {
  x <- matrix(1, 20000, 2)
  huge <- list(basis_cosine(20000), basis_identity())
  expect_error(std_fit(x, 1, basis = huge), "basis of mode \"mode1\" \\(now 20000\\)")
})

test_that("a fit that did not converge warns", {
  x <- example_array(c(12, 10), "random")
  expect_warning(fit <- std_fit(x, 1e-4, control = std_control(max_iter = 3)), "did not converge")
  expect_false(fit$converged)
})
