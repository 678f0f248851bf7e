# Huber's loss caps the pull of spiky signal, such as a scatter ridge, as it does that of spikes, so
# bases that are learned under it never learn that signal. They are therefore learned again, by
# squared loss without the spikes, and those that predict the other held-out cells better are kept.

# A spike misses the fit by more than the signal's own spread, and by this many deviations of the
# noise. One spike that stays does more harm than many good cells that go.
spike_deviations <- 4

# The first round takes some of the signal for spikes. The second gives back what is predicted well
# without it.
spike_rounds <- 2

# `pilot` is the result of tune() with Huber's loss.
relearn_without_spikes <- function(pilot, data, plan) {
  if (length(pilot$misses) < least_for_outliers) {
    return(pilot)
  }
  plan$terms$loss <- "squared"
  plan$folds <- pilot$folds
  best <- pilot
  earlier <- NULL
  for (round in seq_len(spike_rounds)) {
    parts <- scaled_parts(replace(best$fit, "data", list(data)))
    spikes <- find_spikes(parts, holding(data)$piece(data))
    if (identical(spikes, earlier)) break
    rest <- without_observations(data, spikes)
    rival <- tune(rest, rest, plan)
    if (!predicts_better(rival, best, parts$scale, c(spikes, earlier))) break
    best <- rival
    earlier <- spikes
  }
  if (is.null(earlier)) {
    return(pilot)
  }
  settings <- replace(fit_settings(best$fit), "loss", "huber")
  best$fit <- replace(solve_settings(data, settings, plan$control), "whole", pilot$fit$whole)
  best
}

predicts_better <- function(rival, cv, scale, spikes) {
  error <- function(cv) {
    cells <- scored_positions(cv$folds)
    root_mean_square((cv$misses / scale[cells])[!cells %in% spikes])
  }
  error(rival) < error(cv)
}

find_spikes <- function(parts, piece) {
  residuals <- parts$residuals
  noise <- stats::mad(residuals, center = 0, na.rm = TRUE)
  limit <- max(root_mean_square(parts$signal[!is.na(residuals)]), spike_deviations * noise)
  large <- which(abs(residuals) > limit)
  if (piece$crossed) large[!on_ridge(large, residuals)] else large
}

# Spikes would seldom fill half of a fibre with this many observations.
least_ridge_cells <- 6

# Whether each of the `cells` has a residual within half of the median along one of its fibres.
on_ridge <- function(cells, residuals) {
  typical <- function(x) {
    if (sum(!is.na(x)) >= least_ridge_cells) stats::median(x, na.rm = TRUE) else 0
  }
  Reduce(`|`, lapply(seq_along(dim(residuals)), function(k) {
    by_fibre <- unfold(residuals, k)
    fibre <- refold(col(by_fibre), k, dim(residuals))[cells]
    used <- unique(fibre)
    medians <- vapply(used, function(j) typical(by_fibre[, j]), 0)[match(fibre, used)]
    abs(residuals[cells] - medians) < abs(medians) / 2
  }))
}
