# All that is known about a fit's errors, as arrays that are sorted along every mode. `fitted` and
# `predicted` (by the fold that held a cell out) are in the units of x. The rest is scaled.
error_scene <- function(fit, validation) {
  data <- fit$data
  ascending <- lapply(data$axes, function(axis) order(axis$coords))
  sorted <- function(x) take(x, ascending)
  scale <- on_cells(fit$scale, data)
  scaled <- function(x) sorted(replace(x, is.na(x), 0) / scale)
  fitted <- clamped_cells(fit)
  misses <- array(0, dim(fitted))
  misses[scored_positions(validation$folds)] <- validation$misses

  held_out <- held_out_errors(data, validation$folds, misses, scale)
  held_out$cell <- order(sorted(array(seq_along(fitted), dim(fitted))))[held_out$cell]
  list(
    ascending = ascending, steps = Map(level_steps, fit$basis, data$axes), held_out = held_out,
    observed = sorted(!is.na(data$values)), folds = sorted(validation$folds),
    fitted = sorted(fitted), anomalies = scaled(fitted - on_cells(fit$center, data)),
    predicted = sorted(data$values - misses), misses = scaled(misses),
    residuals = scaled(data$values - fitted),
    scatter = if (!is.null(data$scatter)) scaled(sqrt(data$scatter / data$weights)),
    weights = if (!is.null(data$weights)) sorted(data$weights / repeat_counts(data))
  )
}

# A row per held-out observation. An interval is for one observation, so repeats of a cell are
# judged singly, not by their mean.
held_out_errors <- function(data, folds, misses, scale) {
  if (is.null(data$scatter)) {
    cell <- which(folds > 0)
    error <- misses[cell]
  } else {
    rows <- which(folds[data$source$cell] > 0 & !is.na(data$source$observed))
    cell <- data$source$cell[rows]
    error <- misses[cell] + (data$source$observed[rows] - data$values[cell])
  }
  if (length(scale) > 1) scale <- scale[cell]
  data.frame(cell = cell, fold = folds[cell], error = abs(error) / scale)
}

repeat_counts <- function(data) {
  if (is.null(data$scatter)) {
    return(1)
  }
  pmax(tabulate(data$source$cell[!is.na(data$source$observed)], length(data$values)), 1)
}

# The distances between a mode's sorted levels, in typical steps. Labels are infinitely far apart.
level_steps <- function(basis, axis) {
  steps <- axis_steps(axis)
  if (basis$family == "identity" || !is_ordered(axis)) steps + Inf else steps / stats::median(steps)
}

# What a fit without `fold` knew and predicted. By default no fold is left out.
scene_view <- function(scene, fold = -1) {
  hidden <- scene$folds == fold
  known <- 1 * (scene$observed & !hidden)
  list(
    known = known, tested = known * (scene$folds > 0),
    fitted = replace(scene$fitted, hidden, scene$predicted[hidden])
  )
}
