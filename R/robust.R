# Huber's threshold for a stated problem. Outliers inflate the residuals of the squared loss, so
# the threshold is lowered through a few rough fits until it agrees with its own residuals.
residual_threshold <- function(data, settings, control) {
  control$tol <- 1e-2
  scale <- on_cells(settings$scale, data)
  for (round in 1:6) {
    fit <- suppressWarnings(solve_fit(data, settings, control))
    misses <- abs(data$values - fitted_cells(fit)) / scale
    threshold <- cpp_huber_threshold(misses[!is.na(misses)])
    if (threshold == 0) break
    settled <- threshold > 0.8 * (settings$threshold %||% Inf)
    settings$threshold <- threshold
    if (settled) break
  }
  settings$threshold %||% 1
}
