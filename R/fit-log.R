# A fit on the scale log(x + shift). Its `basis` carries the `shift`. Its centre, scale and
# coefficients are on that scale, and its data and bounds on the original one. A fitted value is the
# mean exp(z + v / 2) - shift, where z is the fit and v its `log_variance`: that of the error there.

to_log_scale <- function(x, shift) if (is.null(shift)) x else log(pmax(x + shift, 0))

from_log_scale <- function(z, shift) if (is.null(shift)) z else exp(z) - shift

# The values one by one, before any repeats were pooled, but without those that were set aside.
single_values <- function(data) {
  if (is.null(data$source$cell)) {
    return(holding(data)$piece(data)$values)
  }
  replace(data$source$observed, is.na(data$values[data$source$cell]), NA)
}

logged_data <- function(data, shift) {
  if (is.null(shift)) {
    return(data)
  }
  values <- single_values(data)
  if (min(values, na.rm = TRUE) <= -shift) {
    abort(
      "`basis` was tuned on the scale ", describe_log(shift), ", but `x` has values of ",
      format(-shift), " or less. Tune it on these data with `std_cv()`."
    )
  }
  holding(data)$with_values(data, log(values + shift))
}

logged_bounds <- function(terms, shift) {
  replace(terms, c("lower", "upper"), lapply(terms[c("lower", "upper")], to_log_scale, shift))
}

# The same fit as one of the logarithms. Its data stay as they were.
without_link <- function(fit) {
  shift <- learned_parts(fit)$shift
  if (!is.null(shift)) attr(fit$basis, "learned")[c("shift", "floor")] <- NULL
  logged_bounds(fit, shift)
}

# The fit, and its data without the gross values, on the scale that was fitted.
on_fitted_scale <- function(fit) {
  data <- logged_data(fitted_data(fit), learned_parts(fit)$shift)
  replace(without_link(fit), "data", list(data))
}

# The fit whose exponential is the mean.
mean_on_log_scale <- function(fit) {
  extent <- pmax(dim(fit$center) %||% 1, dim(fit$log_variance) %||% 1)
  center <- on_levels(fit$center, extent) + on_levels(fit$log_variance, extent) / 2
  replace(without_link(fit), "center", list(center))
}

# By Leibniz's rule, since the first derivative of exp(z) is exp(z) times that of z.
evaluate_logged <- function(fit, sites, orders) {
  linear <- mean_on_log_scale(fit)
  of_exponential <- function(orders) {
    if (all(orders == 0)) {
      return(exp(evaluate_on_scale(linear, sites, posterior = fit_posterior(fit))))
    }
    first <- as.integer(seq_along(orders) == which.max(orders > 0))
    splits <- as.matrix(expand.grid(lapply(orders - first, seq, from = 0)))
    Reduce(`+`, lapply(asplit(splits, 1), function(passed) {
      prod(choose(orders - first, passed)) * of_exponential(c(passed)) *
        evaluate_on_scale(linear, sites, orders - c(passed))
    }))
  }
  if (any(orders > 0)) {
    return(follow_bounds(of_exponential(orders), fit, sites, orders))
  }
  clamp_at_sites(of_exponential(orders) - learned_parts(fit)$shift, fit, sites)
}

# The posterior's deviation as far as the local part has a share, and otherwise constant.
error_shape <- function(total, posterior) total^local_share(posterior$fit)

# Its square times the `inflation` that the folds found, and at most the variance of the data.
log_variance <- function(total, inflation, posterior) {
  pmin(inflation * error_shape(total, posterior)^2, stats::var(posterior$observed$values))
}

# Scattered points have one for all.
with_log_variance <- function(fit) {
  inflation <- learned_parts(fit)$inflation
  if (is.null(inflation)) {
    return(fit)
  }
  posterior <- fit_posterior(fit)
  by_cell <- has_surroundings(posterior)
  values <- posterior$piece$values
  targets <- piece_targets(posterior, which(by_cell | !is.na(values)))
  total <- posterior_at(posterior, targets, most = if (by_cell) Inf else most_gap_groups)$total
  variance <- log_variance(total, inflation, posterior)
  fit$log_variance <- if (by_cell) array(variance, dim(values)) else mean(variance, na.rm = TRUE)
  fit
}

describe_log <- function(shift) {
  paste0("log(x", if (shift != 0) paste("", if (shift > 0) "+" else "-", format(abs(shift))), ")")
}
