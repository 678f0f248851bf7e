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

# A list of the `fit` at `sites` and, as far as they are `wanted`, the limits `lwr` and `upr` of an
# `interval` at a `level`, the `se.fit` of the function, and the `se` of a new observation.
fit_with_errors <- function(object, sites, orders, wanted) {
  fit <- as_fit(object)
  estimate <- evaluate_fit(fit, sites, orders)
  names <- c(if (wanted$interval != "none") c("lwr", "upr"), wanted$errors)
  if (length(estimate) == 0 || length(names) == 0) {
    return(lapply(stats::setNames(nm = c("fit", names)), function(name) estimate))
  }
  model <- error_model(object)
  errors <- site_errors(model, sites)
  gain <- link_slope(fit, sites)
  found <- list(se = gain * errors$size * score_deviation(model$scores))
  if (wanted$interval == "confidence" || "se.fit" %in% names) {
    found$se.fit <- gain * signal_deviation(error_parts(model, sites, errors, orders))
  }
  if (wanted$interval == "prediction") {
    width <- errors$size * conformal_quantile(model$scores, wanted$level)
    found[c("lwr", "upr")] <- lapply(c(-1, 1), function(side) {
      as_observations(errors$estimate + side * width, fit, sites, model)
    })
  } else if (wanted$interval == "confidence") {
    width <- found$se.fit * stats::qt((1 + wanted$level) / 2, length(model$scores))
    found[c("lwr", "upr")] <- confidence_limits(c(estimate), width, fit, sites, orders)
  }
  c(list(fit = estimate), lapply(found[names], function(x) 0 * estimate + c(x)))
}

# On a log scale they are symmetric there. A derivative has no bounds.
confidence_limits <- function(estimate, width, fit, sites, orders) {
  shift <- learned_parts(fit)$shift
  lapply(list(-width, width), function(step) {
    if (any(orders > 0)) {
      return(estimate + step)
    }
    limit <- if (is.null(shift)) estimate + step else (estimate + shift) * exp(step / (estimate + shift)) - shift
    clamp_at_sites(limit, fit, sites)
  })
}

# From the scale that was fitted to values that could be observed. A floor holds for the signal:
# where noise has carried observations below it, it may do so again.
as_observations <- function(x, fit, sites, posterior) {
  shift <- learned_parts(fit)$shift
  if (min(from_log_scale(posterior$observed$values, shift)) < -1e-12 * abs(shift %||% 0)) {
    attr(fit$basis, "learned")$floor <- NULL
  }
  clamp_at_sites(from_log_scale(x, shift), fit, sites)
}

# `x` has a value for each site, or several columns of them.
clamp_at_sites <- function(x, fit, sites) {
  bounds <- lapply(clamping_bounds(fit), function(bound) {
    bound <- interpolate_levels(bound, fit, sites, cubic = FALSE)
    c(if (sites$crossed) on_levels(bound, lengths(sites$at)) else bound)
  })
  pmin(pmax(x, bounds$lower), bounds$upper)
}

check_level <- function(level) {
  check_number(level, "level")
  if (level <= 0 || level >= 1) abort("`level` must be between 0 and 1, such as 0.95.")
  level
}

# The `wanted` of fit_with_errors(), from the arguments of predict().
wanted_errors <- function(interval, level, with_se) {
  list(
    interval = check_choice(interval, c("none", "prediction", "confidence"), "interval"),
    level = check_level(level), errors = if (check_flag(with_se, "se.fit")) "se.fit"
  )
}
