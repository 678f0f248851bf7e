# Too little memory for the cells of `x`, so that it is summarised.
short_of_memory <- function(x, solvers = 1, ...) {
  std_control(memory = 0.99 * site_gigabytes(length(x), solvers), ...)
}

smooth_field <- function(points) sin(4 * points$a + points$b) * cos(3 * points$c) + points$a

scattered_table <- function(n, noise = 0.1, seed = 1) {
  withr::local_seed(seed)
  points <- data.frame(a = stats::runif(n), b = stats::runif(n), c = stats::runif(n))
  cbind(points, value = smooth_field(points) + stats::rnorm(n, sd = noise))
}

# The oracle's problem for a table, with a row of the design for each point.
oracle_points <- function(fit, table, weights = rep(1, nrow(table))) {
  rows <- Map(basis_matrix, fit$basis, fit$data$axes, locate_points(fit$data, table))
  row_kronecker <- function(a, b) {
    a[, rep(seq_len(ncol(a)), ncol(b))] * b[, rep(seq_len(ncol(b)), each = ncol(a))]
  }
  c(unclass(fit)[c("lambda", "mu", "penalty", "mode_weights")], list(
    gamma = Reduce(row_kronecker, rows), size = vapply(rows, ncol, 0L),
    y = (table$value - fit$center) / fit$scale, share = weights / sum(weights),
    threshold = Inf, lower = -Inf, upper = Inf
  ))
}

expect_same_fit <- function(fit, expected) {
  testthat::expect_equal(fit$objective, expected$objective, tolerance = fit$control$tol)
  testthat::expect_equal(fit$center, expected$center)
  testthat::expect_equal(coef(fit), coef(expected), tolerance = 1e-2)
}
