#' How prediction intervals are made
#'
#' `predict(object, interval = "prediction")` gives an interval that should hold a new observation,
#' noise included. Its width is learned from the errors on held-out cells, so it assumes nothing
#' about their distribution, the penalty, the basis or the loss. The same fit always gives the same
#' intervals.
#'
#' 1. **Held-out errors.** [std_cv()] keeps those of its folds, which imitate the gaps. For a result
#'    of [std_fit()], or one that was tuned on a summary, folds are drawn in the same way and
#'    refitted, which takes 3 to 9 fits.
#' 2. **Their surroundings.** Each held-out cell is described as its fold saw it: how many cells are
#'    known nearby and along each mode, how large the residuals and other folds' errors are there,
#'    how high and how steep the fit is, and the cell's weight.
#' 3. **A size for every cell.** A ridge regression with a log link predicts the absolute error from
#'    that description. This makes intervals wider in a hole, at a noisy station or on a peak.
#' 4. **Calibration.** Each size is multiplied by the conformal quantile, at `level`, of the
#'    held-out errors over their sizes. The limits are then clamped to `lower` and `upper`.
#' 5. **Between levels.** Off the grid, widths are interpolated. They then grow by the error of
#'    interpolating the fit's own slices across a gap of that size.
#'
#' Scattered points skip steps 2, 3 and 5: their intervals have one width, times the fit's `scale`.
#'
#' @section Limits:
#' * Coverage is an average over gaps that resemble the held-out cells. It does not hold for each
#'   cell, for all cells at once, or where cells are missing because of their value.
#' * Nothing can be held out between the levels of a mode, so intervals there are only a guide. To
#'   have them calibrated, include those levels in the data as `NA`.
#' * An observed cell gets the interval that it would have had if it were missing, around a fit that
#'   has seen it. Its own value therefore lies inside more often than `level` says.
#' * Give `predict()` the result of `std_cv()`, not its `fit`. The bases of that fit were adapted to
#'   all the observed cells, so refitting with them makes the intervals a little too narrow.
#' * A centre for each level of a mode makes them too narrow if a level has only a few observations.
#' * With fewer than about `1 / (1 - level)` held-out cells, Student's distribution supplies the
#'   tail. With none, there is no interval.
#' @seealso [predict.std_fit()]
#' @examples
#' x <- volcano
#' x[30:40, 20:30] <- NA
#' limits <- predict(std_cv(x), interval = "prediction", level = 0.9)
#' image(limits$upr - limits$lwr)
#' @name std_intervals
NULL

grid_half_widths <- function(object, sites, estimate, level) {
  fit <- as_fit(object)
  if (!has_workable_grid(fit$data, fit$control)) {
    abort(
      "Intervals work on every cell of the array, which needs more than the fit's `memory` of ",
      fit$control$memory, " GB. Drop `interval`, or fit again with more in `std_control()`."
    )
  }
  fit$data <- fitted_data(fit)
  model <- error_model(error_scene(fit, held_out_misses(object)))
  widths <- model$sizes * conformal_quantile(model$scores, level) * on_cells(fit$scale, fit$data)
  widen_between_levels(interpolate_cells(widths, fit, sites), fit, sites, estimate, level)
}

# Scattered points have no surroundings on a grid, so only the scale tells their errors apart.
row_half_widths <- function(object, sites, estimate, level) {
  fit <- as_fit(object)
  held <- held_out_misses(object)
  at_rows <- piece_sites(holding(fit$data)$piece(fit$data), scored_positions(held$folds))
  scores <- abs(held$misses) / interpolate_levels(fit$scale, fit, at_rows)
  scale <- interpolate_levels(fit$scale, fit, sites)
  if (sites$crossed) scale <- on_levels(scale, lengths(sites$at))
  conformal_quantile(scores, level) * c(scale)
}

# The score that a further one stays below with probability `level`. When that would lie past the
# largest, Student's distribution supplies the tail.
conformal_quantile <- function(scores, level) {
  n <- length(scores)
  rank <- ceiling(level * (n + 1))
  if (rank <= n) {
    return(sort(scores, partial = rank)[rank])
  }
  max(scores) * stats::qt((1 + level) / 2, n) / stats::qt((1 + n / (n + 1)) / 2, n)
}

interpolate_cells <- function(x, fit, sites) {
  on_grid <- sites$crossed && identical(unname(sites$at), unname(grid_coords(fit$data$axes)))
  c(if (on_grid) x else interpolate_levels(x, fit, sites, cubic = FALSE))
}

clamped_cells <- function(fit) evaluate_values(fit, own_sites(fit$data))
