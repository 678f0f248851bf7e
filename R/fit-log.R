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

# The fit whose exponential is the mean.
mean_on_log_scale <- function(fit) {
  if (is.null(fit$log_variance)) {
    return(without_link(fit))
  }
  extent <- pmax(dim(fit$center) %||% 1, dim(fit$log_variance) %||% 1)
  center <- on_levels(fit$center, extent) + on_levels(fit$log_variance, extent) / 2
  replace(without_link(fit), "center", list(center))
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
