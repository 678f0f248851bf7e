# A slow solver that shares nothing with the package's: it forms the Kronecker product, uses full
# SVDs and a dense inverse, and keeps one fixed step.

oracle_unfold <- function(w, mode) {
  matrix(aperm(w, c(mode, seq_along(dim(w))[-mode])), dim(w)[mode])
}

oracle_shrink <- function(w, mode, by) {
  parts <- svd(oracle_unfold(w, mode))
  order <- c(mode, seq_along(dim(w))[-mode])
  aperm(array(parts$u %*% (pmax(parts$d - by, 0) * t(parts$v)), dim(w)[order]), order(order))
}

oracle_nuclear <- function(w, mode) sum(svd(oracle_unfold(w, mode), 0, 0)$d)

# The problem that `fit` claims to have solved for the array `x`.
oracle_problem <- function(fit, x, weights = 1) {
  full <- function(levels) c(if (length(levels) == 1) levels else broadcast(levels, dim(x)))
  standardise <- function(v) (v - full(fit$center)) / full(fit$scale)
  bases <- std_bases(fit)
  weights <- c(weights * !is.na(x))
  c(unclass(fit)[c("lambda", "mu", "penalty", "mode_weights")], list(
    gamma = Reduce(kronecker, rev(bases)), size = vapply(bases, ncol, 0L),
    y = replace(standardise(c(x)), weights == 0, 0), share = weights / sum(weights),
    threshold = if (is.null(fit$threshold)) Inf else fit$threshold,
    lower = standardise(full(fit$lower)), upper = standardise(full(fit$upper))
  ))
}

# `parts` is the list of tensors whose sum is W under the latent norm, and otherwise just W.
oracle_objective <- function(problem, parts) {
  w <- Reduce(`+`, parts)
  miss <- abs(problem$y - c(problem$gamma %*% c(w)))
  cut <- problem$threshold
  loss <- sum(problem$share * ifelse(miss <= cut, miss^2 / 2, cut * miss - cut^2 / 2))
  modes <- which(problem$mode_weights > 0)
  norm <- sum(problem$mode_weights[modes] * mapply(oracle_nuclear, parts, modes))
  loss + problem$lambda * norm + problem$mu * sum(w^2)
}

oracle_cells <- function(problem, target, step) {
  pull <- problem$share * (problem$y - target) / (problem$share + step)
  limit <- ifelse(problem$share > 0, problem$share * problem$threshold / step, 0)
  pmin(pmax(target + pmin(pmax(pull, -limit), limit), problem$lower), problem$upper)
}

# Returns the optimal objective and coefficients.
oracle_solve <- function(problem, iterations = 4000, step = 0.1) {
  modes <- which(problem$mode_weights > 0)
  p <- prod(problem$size)
  pieces <- if (problem$penalty == "latent") length(modes) else 1
  total <- kronecker(t(rep(1, pieces)), diag(p))
  copies <- if (pieces > 1) diag(p * pieces) else kronecker(rep(1, length(modes)), diag(p))
  to_cells <- problem$gamma %*% total / sqrt(length(problem$y))
  a <- rbind(to_cells, copies)
  solver <- solve(crossprod(a) + 2 * problem$mu / step * crossprod(total), t(a))
  cells <- seq_along(problem$y)
  root <- sqrt(length(cells))
  z <- u <- numeric(nrow(a))
  for (iteration in seq_len(iterations)) {
    v <- solver %*% (z - u)
    target <- c(a %*% v) + u
    shrunk <- lapply(seq_along(modes), function(j) {
      copy <- array(target[length(cells) + (j - 1) * p + seq_len(p)], problem$size)
      oracle_shrink(copy, modes[j], problem$lambda * problem$mode_weights[modes[j]] / step)
    })
    moved <- c(oracle_cells(problem, target[cells] * root, step / root^2) / root, unlist(shrunk))
    change <- max(abs(moved - z), abs(target - moved - u))
    z <- moved
    u <- target - z
    if (change < 1e-10 * max(abs(problem$y))) break
  }
  parts <- lapply(asplit(matrix(v, p), 2), array, problem$size)
  list(objective = oracle_objective(problem, parts), w = Reduce(`+`, parts))
}

# The fit's objective is its coefficients', is within `tol` of the optimum, and its gap is honest.
expect_optimal <- function(fit, x, weights = 1, problem = oracle_problem(fit, x, weights)) {
  best <- oracle_solve(problem)$objective
  testthat::expect_true(fit$converged)
  if (fit$penalty == "overlapped") {
    reached <- oracle_objective(problem, list(fit$coefficients))
    testthat::expect_equal(fit$objective, reached, tolerance = 1e-6)
  }
  excess <- (fit$objective - best) / best
  testthat::expect_lte(fit$gap, fit$control$tol)
  testthat::expect_lte(excess, fit$gap + 1e-8)
  # Bounds that hold only to a tolerance let the objective fall slightly below the optimum.
  testthat::expect_gte(excess, if (fit$violation > 0) -10 * fit$control$tol else -1e-5)
}

# A smooth array of low rank plus noise, with the chosen gaps.
example_array <- function(extent, gaps = c("none", "random", "slices"), noise = 0.1, seed = 1) {
  withr::local_seed(seed)
  wave <- function(n) sin(seq(0, 3, length.out = n) * stats::runif(1, 0.5, 2) + stats::runif(1))
  x <- Reduce(outer, lapply(extent, wave)) + Reduce(outer, lapply(extent, wave)) / 2
  x <- x + stats::rnorm(length(x), sd = noise)
  switch(match.arg(gaps),
    none = x,
    random = replace(x, stats::runif(length(x)) < 0.4, NA),
    slices = replace(x, slice.index(x, 1) == 2 | slice.index(x, 2) == 3, NA)
  )
}
