# The posterior's moments and draws, against dense linear algebra.

control <- std_control(threads = 1)

small_posterior <- function(x, ...) {
  data <- std_data(x, ...)
  process <- finish_process(sketch_process(data, control), data, control)
  list(
    process = process, piece = holding(data)$piece(data),
    saved = local_posterior(saved_process(process, data), data)
  )
}

# Of the signal on the whole grid, without what is white in every mode.
oracle_posterior <- function(process) {
  parts <- oracle_covariances(process)
  signal <- parts$signal - diag(parts$white)
  seen <- oracle_cells_seen(process$sample)
  weights <- t(solve(oracle_observed(process), signal[seen, ]))
  mean <- c(weights %*% process$sample$values)
  list(mean = mean, covariance = signal - weights %*% signal[seen, ])
}

surface <- volcano[seq(1, 80, 5), seq(1, 60, 4)] + with_seed(1, rnorm(240))
surface[5:9, 6:10] <- NA
curves <- with_gaps(outer(sin(1:40 / 5), c(1, -2, 1.5, 3)) + with_seed(1, rnorm(160, sd = 0.1)))

test_that("with few observations, the moments and the draws are the exact posterior's", {
  for (case in list(small_posterior(surface), small_posterior(curves, labels = 2))) {
    exact <- oracle_posterior(case$process)
    standard <- case$process$sample$standard
    cells <- case$process$sample$sorted
    arguments <- list(case$saved, piece_points(case$piece), piece_sites(case$piece, cells), control)
    found <- do.call(local_moments, arguments)
    scale <- found$scale
    center <- rep_len(on_levels(standard$center, dim(case$piece$values)), length(cells))[cells]
    expect_equal(found$mean, center + scale * exact$mean, tolerance = 1e-5)
    expect_equal(found$signal, scale * sqrt(diag(exact$covariance)), tolerance = 1e-4)
    draws <- with_seed(1, do.call(local_errors, c(arguments, 2e4))) / scale
    expect_lt(max(abs(cor(t(draws)) - cov2cor(exact$covariance))), 0.05)
    expect_lt(max(abs(log(apply(draws, 1, var) / diag(exact$covariance)))), 0.06)
  }
})

test_that("with many, neighbourhoods come close to it, and so does the mean over a hole", {
  x <- volcano[seq(1, 80, 2), seq(1, 60, 2)] + with_seed(1, rnorm(1200))
  x[12:27, 8:22] <- NA
  case <- small_posterior(x)
  hole <- which(is.na(x))
  exact <- oracle_posterior(case$process)$covariance[hole, hole]
  arguments <- list(case$saved, piece_points(case$piece), piece_sites(case$piece, hole), control)
  found <- do.call(local_moments, arguments)
  ratios <- found$signal / found$scale / sqrt(diag(exact))
  expect_gt(min(ratios), 0.999)
  expect_lt(mean(ratios), 1.1)
  draws <- with_seed(1, do.call(local_errors, c(arguments, 4000))) / found$scale
  expect_equal(sd(colMeans(draws)), sqrt(mean(exact)), tolerance = 0.15)
})

test_that("a difference has the variance of that contrast", {
  case <- small_posterior(curves, labels = 2)
  exact <- oracle_posterior(case$process)$covariance
  targets <- list(at = list(10.5, 2))
  stencil <- difference_stencil(case$saved$axes, targets$at, c(1, 0))
  found <- local_moments(case$saved, piece_points(case$piece), targets, control, stencil)
  contrast <- replace(double(160), 50:51, c(-1, 1))
  expected <- found$scale * sqrt(c(contrast %*% exact %*% contrast))
  expect_equal(found$signal, expected, tolerance = 1e-3)
})

test_that("the Tucker part's twins have the ridge's posterior covariance, in every store", {
  x <- example_array(c(60, 50), "random")
  x[10:40, 5:30] <- NA
  basis <- basis_cosine(6, decay = 1)
  table <- data.frame(a = c(row(x)), b = c(col(x)), value = c(x))
  fits <- list(
    std_fit(x, 0, 1e-3, basis), std_fit(x, 0, 1e-3, basis, control = short_of_memory(x)),
    std_fit(table, 0, 1e-3, basis, weights = rep(2, 3000))
  )
  for (fit in fits) {
    design <- Reduce(kronecker, rev(std_bases(fit)))
    weight <- max(fit$data$weights, 1)
    hessian <- weight * (crossprod(design[!is.na(x), ]) + 2e-3 * sum(!is.na(x)) * diag(36))
    exact <- design %*% solve(hessian, t(design))
    sites <- own_sites(fit$data)
    twins <- tucker_twins(fit)
    found <- twin_variances(twins, list(list(sites = sites, orders = c(0, 0))))[[1]]
    expect_equal(found, diag(exact), tolerance = 0.02)
    some <- seq(1, 3000, 97)
    draws <- with_seed(1, twin_errors(twins, piece_sites(sites, some), 800))
    expect_lt(max(abs(cor(t(draws)) - cov2cor(exact[some, some]))), 0.15)
  }
})

test_that("simulate() has the exact posterior covariance of a Gaussian series", {
  times <- 1:200
  prior <- exp(-abs(outer(times, times, "-")) / 20)
  y <- with_seed(1, c(crossprod(chol(prior), rnorm(200))) + rnorm(200, sd = 0.1))
  gap <- 91:110
  total <- prior + diag(0.01, 200)
  exact <- total[gap, gap] - total[gap, -gap] %*% solve(total[-gap, -gap], total[-gap, gap])
  draws <- t(simulate(std_cv(replace(y, gap, NA)), 4000, seed = 1)[gap, ])
  expect_lt(max(abs(cor(draws) - cov2cor(exact))), 0.15)
  expect_lt(max(abs(log(apply(draws, 2, sd) / sqrt(diag(exact))))), log(1.3))
})
