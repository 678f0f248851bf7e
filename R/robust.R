# Huber's loss with this many standard deviations keeps 99% of the efficiency under normal noise.
huber_deviations <- 2

# Huber's threshold for a stated problem. Outliers inflate the residuals of the squared loss, so
# the threshold is lowered through a few rough fits until it agrees with its own residuals.
residual_threshold <- function(data, settings, control) {
  control$tol <- 1e-2
  scale <- on_cells(settings$scale, data)
  for (round in 1:6) {
    fit <- suppressWarnings(solve_fit(data, settings, control))
    misses <- abs(data$values - fitted_cells(fit)) / scale
    # The floor matters where most cells are fitted exactly.
    deviation <- max(stats::mad(misses, 0, na.rm = TRUE), mean(misses, na.rm = TRUE) / 100)
    if (deviation == 0) break
    settled <- huber_deviations * deviation > 0.8 * (settings$threshold %||% Inf)
    settings$threshold <- huber_deviations * deviation
    if (settled) break
  }
  settings$threshold %||% 1
}

# Every cell of the grid, known or not, in the units of x.
fitted_cells <- function(fit) {
  data <- fit$data
  bases <- core_bases(fit$basis, data$axes)
  identity_scale <- sqrt(prod(dim(data$values)[vapply(bases, is.null, NA)]))
  cells <- cpp_expand(fit$coefficients * identity_scale, bases, fit$control$threads)
  on_cells(fit$center, data) + on_cells(fit$scale, data) * cells
}
