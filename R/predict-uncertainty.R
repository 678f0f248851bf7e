# A fit's uncertainty at some sites, on the scale that was fitted. An observation's error has the
# `size` that the error model gives. Its variance is split among the local part, the Tucker part and
# the noise as their posteriors split it, weighted by their shares of the fit.

# The `estimate` at `sites`, as a vector, with the `size`, the `targets` and their `moments`.
site_errors <- function(model, sites) {
  estimate <- c(evaluate_on_scale(model$fit, sites, posterior = model))
  targets <- site_targets(model, sites)
  moments <- posterior_at(model, targets)
  is_new <- at_new_places(model$fit, targets$at)
  surroundings <- surroundings_at(model, sites, is_new)
  # There the fit is the process's mean, which a neighbourhood only comes near.
  moments$mean[is_new] <- estimate[is_new]
  list(
    estimate = estimate, targets = targets, moments = moments,
    size = error_sizes(model, moments, estimate, surroundings)
  )
}

# A place that `is_new` has the stations' average.
surroundings_at <- function(model, sites, is_new) {
  at_sites <- function(effect) {
    effect <- interpolate_levels(effect, model$fit, sites, cubic = FALSE)
    c(if (sites$crossed) on_levels(effect, lengths(sites$at)) else effect)
  }
  effect <- model$surroundings
  if (!any(is_new) || length(effect) == 1) {
    return(at_sites(effect))
  }
  k <- station_mode(model$fit$data$axes)
  average <- refold(t(colMeans(unfold(effect, k))), k, dim(effect))
  ifelse(is_new, at_sites(average), at_sites(effect))
}

# The local part's weight. What the posterior's variance gains beyond the range is all its own, and
# so is a new place.
local_weight <- function(model, sites, errors) {
  share <- local_share(model$fit)
  if (is.null(sites$asked)) {
    return(share)
  }
  edge <- posterior_at(model, site_targets(model, sites, sites$at))$total
  is_known <- !at_new_places(model$fit, errors$targets$at)
  1 - (1 - share) * is_known * pmin(edge / errors$moments$total, 1)^2
}

# The factors that turn the `local` part's and the `tucker` part's errors into the fit's, and the
# `variance` of each of those errors at these `orders`. `twins` are the Tucker part's.
error_parts <- function(model, sites, errors, orders = integer(length(sites$at))) {
  deviation <- errors$size * score_deviation(model$scores)
  weight <- local_weight(model, sites, errors)
  parts <- list(
    deviation = deviation, local = deviation * sqrt(weight) / errors$moments$total, tucker = 0,
    signal = errors$moments$signal, leverage = 0, by_process = 0
  )
  is_adapted <- !all(vapply(model$fit$basis[orders > 0], function(x) is.null(x$transform), NA))
  if (any(orders > 0) && any(weight > 0, is_adapted)) {
    stencil <- difference_stencil(model$process$axes, errors$targets$at, orders)
    parts$signal <- posterior_at(model, errors$targets, stencil = stencil)$signal
    # An adapted basis holds the noise of the mean curve, which the twins take as known. That is
    # small in the values, but rules their derivatives. The process does not take it as known.
    if (is_adapted) parts$by_process <- deviation * parts$signal / errors$moments$total
  }
  if (any(weight < 1)) {
    parts$twins <- tucker_twins(model$fit)
    request <- function(sites, orders) list(sites = sites, orders = orders)
    variances <- twin_variances(parts$twins, c(
      list(request(model$checked$sites, 0L * orders)),
      lapply(unique(list(0L * orders, orders)), request, sites = sites)
    ))
    gain <- leverage_gain(model, variances[[1]])
    parts$tucker <- deviation * sqrt((1 - weight) * gain / (1 + gain * variances[[2]]))
    # What learning the bases adds is smoother than the rest. On simulated curves, about the root of
    # the gain was left in their slopes.
    parts$leverage <- variances[[length(variances)]] / if (any(orders > 0)) sqrt(gain) else 1
  }
  parts
}

# The most by which learning the bases was seen to raise the variance, on simulated low-rank curves.
most_leverage_gain <- 6

# The twins take the bases as known, and so have too little variance, by this factor. If h is the
# variance at an observed cell over that of the noise, its residual has 1 - h times the noise's
# variance, and the residual times the cell's held-out error has that variance for its mean.
leverage_gain <- function(model, leverage) {
  checked <- model$checked
  residual <- (checked$observed - evaluate_values(model$fit, checked$sites)) / checked$total
  found <- 1 - sum(residual^2) / sum(residual * checked$error / checked$total)
  min(max(found / mean(leverage), 1, na.rm = TRUE), most_leverage_gain)
}

# On smooth simulated curves the process's slopes had too much variance, by about the parts' own.
signal_deviation <- function(parts) {
  own <- hypot(parts$local * parts$signal, parts$tucker * sqrt(parts$leverage))
  pmax(own, sqrt(pmax(parts$by_process - own, 0)) * sqrt(parts$by_process + own))
}

# Joint draws of new observations, in a column each. Their noise has the tails of the scores.
# Unless they are `noisy`, they are of the signal alone.
draw_observations <- function(model, sites, count, noisy = TRUE) {
  errors <- site_errors(model, sites)
  parts <- error_parts(model, sites, errors)
  values <- length(errors$estimate) * count
  scores <- model$scores[sample.int(length(model$scores), values, replace = TRUE)]
  signal_share <- (signal_deviation(parts) / pmax(parts$deviation, .Machine$double.xmin))^2
  noise <- errors$size * sqrt(pmax(1 - signal_share, 0)) * scores * sample(c(-1, 1), values, TRUE)
  draws <- matrix(errors$estimate + noisy * noise, ncol = count)
  draws <- draws + covariance_errors(model, errors$targets, count)
  if (any(parts$local > 0)) {
    local <- local_errors(model$process, model$observed, errors$targets, model$fit$control, count)
    draws <- draws + parts$local * local
  }
  if (is.null(parts$twins)) draws else draws + parts$tucker * twin_errors(parts$twins, sites, count)
}
