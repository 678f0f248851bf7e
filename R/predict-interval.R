#' How uncertainty is measured
#'
#' [predict()][predict.std_fit()], [simulate()][simulate.std_fit()] and [std_impute()] take the
#' shape of the uncertainty from a posterior, and its scale and tails from held-out errors. They
#' work for every penalty, basis and loss, and the same call always gives the same intervals.
#'
#' 1. **The posterior.** The Gaussian process of [std_search] gives each place a standard deviation
#'    \eqn{d}, noise included, from about 200 observations around it: the nearest, and ever fewer
#'    of those further away. It grows into a hole, between levels and beyond the data. A result of
#'    [std_fit()] has a process learned for it.
#' 2. **Held-out errors.** [std_cv()] keeps those of its folds, which imitate the gaps. For a result
#'    of [std_fit()], folds are drawn in the same way and refitted, which takes 3 to 9 fits. Each
#'    error is divided by the \eqn{d} that its fold had.
#' 3. **A size for every place.** A ridge regression with a log link predicts that ratio from what a
#'    stationary process cannot know: how large the errors are nearby and along each mode, how high
#'    and how steep the fit is, and how far it lies from the process's mean. The size is \eqn{d}
#'    times that prediction, and a little more if the gaps are unlike the held-out cells.
#' 4. **A prediction interval** is the size times the conformal quantile, at `level`, of the
#'    held-out errors over their sizes. It should hold a new observation.
#' 5. **A confidence interval**, and `se.fit`, are for the underlying function. They keep the share
#'    of the variance that is not noise. The local part has that share from its posterior, and the
#'    Tucker part from up to 200 draws of the Gaussian model that has the same optimum, in which
#'    the nuclear norm is a reweighted ridge. The residuals correct it for the bases being learned.
#'    A derivative along an adapted basis is judged by the process if that has far more doubt.
#' 6. **Draws** add a joint error of each part, and noise with the tails of the held-out errors.
#'    For modes of up to 32 levels, they add a jackknife's error in how those levels go together.
#'
#' Limits and draws respect `lower` and `upper`. On a log scale, all this is done there.
#'
#' @section Limits:
#' * Coverage is an average over gaps that resemble the held-out cells. It does not hold for each
#'   cell, for all cells at once, or where cells are missing because of their value. The errors in
#'   one hole, or beyond one end, are all large or all small together.
#' * Data at every third level say nothing of detail between those levels. It is taken to be in
#'   keeping with what is seen at longer range.
#' * Whatever your own basis is too small to follow counts as noise, so that a confidence interval
#'   is for the nearest function that it can form.
#' * The local part's slope is judged over one step of the mode.
#' * The fit is as smooth as predicts values best. A second derivative magnifies what noise is left,
#'   and its intervals may be too narrow. For those, state a few smooth functions, as in
#'   `std_cv(x, basis = basis_bspline(12), adapt = 0)`.
#' * Give `predict()` the result of `std_cv()`, not its `fit`. The bases of that fit were adapted to
#'   all the observed cells, so refitting with them makes the intervals a little too narrow.
#' * With fewer than about `1 / (1 - level)` held-out cells, Student's distribution supplies the
#'   tail. With none, there is no interval.
#' * Scattered points have no neighbours on a grid for step 3. Nor have chunks, and arrays beyond
#'   the fit's `memory`, for which a sample of the cells and of their residuals stands in.
#' @examples
#' x <- volcano[seq(1, 87, 5), seq(1, 61, 5)]
#' x[6:9, 4:7] <- NA
#' fit <- std_fit(x, 0.01)
#' image(std_impute(fit, what = "se"))
#'
#' across <- data.frame(mode1 = 7, mode2 = c(2, 5.5, 15))
#' predict(fit, across, interval = "prediction", level = 0.9)
#' predict(fit, across[1:2, ], deriv = c(mode2 = 1), se.fit = TRUE)
#' @name std_intervals
NULL

# A list of the `fit` at `sites` and, as far as they are `wanted`, the limits `lwr` and `upr` of an
# `interval` at a `level`, the `se.fit` of the function, and the `se` of a new observation.
fit_with_errors <- function(object, sites, orders, wanted) {
  fit <- as_fit(object)
  estimate <- evaluate_fit(fit, sites, orders, isTRUE(wanted$link))
  names <- c(if (wanted$interval != "none") c("lwr", "upr"), wanted$errors)
  if (length(estimate) == 0 || length(names) == 0) {
    return(lapply(stats::setNames(nm = c("fit", names)), function(name) estimate))
  }
  shown <- if (isTRUE(wanted$link)) without_link(fit) else fit
  mean <- if (any(orders > 0) && is_linked(shown)) evaluate_fit(shown, sites) else estimate
  place <- list(sites = sites, orders = orders, estimate = c(estimate), mean = c(mean))
  found <- errors_at(place, shown, error_model(object), wanted)
  c(list(fit = estimate), lapply(found[names], function(x) 0 * estimate + c(x)))
}

# A `place` has the `sites`, the `orders` of a derivative, its `estimate`, and the fitted `mean`.
errors_at <- function(place, fit, model, wanted) {
  place$errors <- site_errors(model, place$sites)
  if (wanted$interval == "confidence" || "se.fit" %in% wanted$errors || !is.null(fit$family)) {
    parts <- error_parts(model, place$sites, place$errors, place$orders)
    place$se.fit <- fit_link(fit)$slope(place$mean) * signal_deviation(parts)
  }
  observation <- if (is.null(fit$family)) observation_errors else family_errors
  found <- c(list(se.fit = place$se.fit), observation(fit, model, place, wanted))
  if (wanted$interval == "confidence") {
    width <- found$se.fit * stats::qt((1 + wanted$level) / 2, length(model$scores))
    limits <- confidence_limits(place$estimate, width, fit, place$sites, place$orders)
    found[c("lwr", "upr")] <- limits
  }
  found
}

# The `se` of a new observation and any limits for it, once the `place` has its site_errors().
observation_errors <- function(fit, model, place, wanted) {
  size <- place$errors$size
  found <- list(se = fit_link(fit)$slope(place$mean) * size * score_deviation(model$scores))
  if (wanted$interval == "prediction") {
    width <- size * conformal_quantile(model$scores, wanted$level)
    found[c("lwr", "upr")] <- lapply(c(-1, 1), function(side) {
      as_observations(place$errors$estimate + side * width, fit, place$sites, model)
    })
  }
  found
}

# They are symmetric on the scale of the link. A derivative has no bounds.
confidence_limits <- function(estimate, width, fit, sites, orders) {
  link <- fit_link(fit)
  lapply(list(-width, width), function(step) {
    if (any(orders > 0)) {
      return(estimate + step)
    }
    step <- step / pmax(link$slope(estimate), .Machine$double.xmin)
    clamp_at_sites(link$inverse(link$of(estimate) + step), fit, sites)
  })
}

# From the scale that was fitted to values that could be observed. A floor holds for the signal:
# where noise has carried observations below it, it may do so again.
as_observations <- function(x, fit, sites, posterior) {
  shift <- learned_parts(fit)$shift
  if (min(from_log_scale(posterior$observed$values, shift)) < -1e-12 * abs(shift %||% 0)) {
    attr(fit$basis, "learned")$floor <- NULL
  }
  clamp_at_sites(fit_link(fit)$inverse(x + known_at(fit, sites)), fit, sites)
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
