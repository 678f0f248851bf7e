# The posterior of a fit's Gaussian process (local-query.R), which says where the data are silent.
# All is on the scale that was fitted.

# The `fit` on that scale, its `process`, and the `piece` and points of what it `observed`. Data
# that are not `whole` in memory are stood in for by the grid that the process has `seen`.
fit_posterior <- function(object) {
  fit <- as_fit(object)
  fit$data <- holding(fit$data)$loaded(fit$data)
  fit <- on_fitted_scale(fit)
  data <- fit$data
  seen <- process_grid(data, fit$control)
  process <- learned_parts(fit)$process
  if (!is_on_grid_of(process, seen)) {
    process <- saved_process(sketch_process(seen, fit$control), seen)
  }
  whole <- holding(data)$is_whole(data, fit$control)
  piece <- if (whole) holding(data)$piece(data) else grid_holding()$piece(seen)
  list(
    fit = fit, process = c(local_posterior(process, seen), list(by_fold = object$by_fold)),
    whole = whole, piece = piece, observed = piece_points(piece),
    seen = seen, counts = if (whole) repeat_counts(data)
  )
}

# The process's `mean`, the deviations of its `signal` and of the `noise` of one observation, and
# their `total`, at the points `targets`.
posterior_at <- function(posterior, targets, ...) {
  control <- posterior$fit$control
  found <- local_moments(posterior$process, posterior$observed, targets, control, ...)
  for_one_observation(found, posterior, targets)
}

# The same at the cells that `fold` scores, from those that it does not hide.
posterior_in_fold <- function(posterior, folds, fold, most) {
  piece <- posterior$piece
  found <- fold_moments(posterior$process, piece, folds, fold, posterior$fit$control, most)
  for_one_observation(found, posterior, piece_targets(posterior, which(folds == fold)))
}

# A cell that pools repeated rows has less noise than one of them, by their scatter about it.
for_one_observation <- function(moments, posterior, targets) {
  data <- posterior$fit$data
  if (!is.null(posterior$counts)) {
    scale <- on_cells(posterior$process$standard$scale, data)
    within <- sum(data$scatter / scale^2) / sum(posterior$counts - 1)
    extra <- (targets$counts - 1) / targets$weights
    moments$noise <- hypot(moments$noise, moments$scale * sqrt(within * extra))
  }
  c(moments, list(total = hypot(moments$signal, moments$noise)))
}

hypot <- function(a, b) Mod(complex(real = a, imaginary = b))

# The rows that each cell pools, or NULL if none has more than one.
repeat_counts <- function(data) {
  if (!is.null(data$scatter)) {
    pmax(tabulate(data$source$cell[!is.na(data$source$observed)], length(data$values)), 1)
  }
}
