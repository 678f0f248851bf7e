# From the scale that was fitted to that of the data: the terms are added, and the link undone.

is_linked <- function(fit) {
  !is.null(fit$family) || !is.null(fit$data$terms) || !is.null(learned_parts(fit)$shift)
}

# The link's `name`, its `inverse` and the function `of` a mean, and the `slope` of the mean.
fit_link <- function(fit) {
  shift <- learned_parts(fit)$shift %||% 0
  name <- fit$family$link %||% if (is.null(learned_parts(fit)$shift)) "identity" else "log"
  c(name = name, switch(name,
    identity = list(inverse = identity, of = identity, slope = function(mean) 1),
    log = list(
      inverse = function(z) exp(z) - shift, of = function(mean) to_log_scale(mean, shift),
      slope = function(mean) mean + shift
    ),
    logit = list(inverse = stats::plogis, of = stats::qlogis, slope = function(p) p * (1 - p))
  ))
}

# The same fit as one of its linear predictor. Its data stay as they were.
without_link <- function(fit) {
  shift <- learned_parts(fit)$shift
  if (!is.null(shift)) attr(fit$basis, "learned")[c("shift", "floor")] <- NULL
  fit$family <- NULL
  logged_bounds(fit, shift)
}

# The Gaussian fit to which this one comes down, with its data and without their gross values.
on_fitted_scale <- function(fit) {
  data <- logged_data(fitted_data(fit), learned_parts(fit)$shift)
  linear <- replace(without_link(fit), "data", list(data))
  if (is.null(fit$family) && is.null(data$terms)) {
    return(linear)
  }
  known <- known_by_value(data, fit_effects(fit))
  rest <- if (!is.null(fit$family)) values_by_piece(data, evaluate_values(linear, own_sites(data)))
  linear$data <- working_data(data, fit$family, known + rest, known)
  linear[c("covariates", "offset")] <- NULL
  if (linear$loss == "deviance") linear$loss <- "squared"
  reweighted_penalties(linear, data, linear$data)
}

# `linear` is the `fit` without its link. A derivative holds the terms fixed.
linear_predictor <- function(fit, sites, orders, linear = without_link(fit)) {
  rest <- evaluate_on_scale(linear, sites, orders, posterior = fit_posterior(fit))
  if (any(orders > 0)) rest else rest + known_at(fit, sites)
}

# The mean's first derivative is its slope times the predictor's. The rest is Leibniz's rule.
evaluate_linked <- function(fit, sites, orders) {
  link <- fit_link(fit)
  if (link$name == "identity") {
    return(linear_predictor(fit, sites, orders))
  }
  predictor <- function(orders) linear_predictor(fit, sites, orders, mean_on_log_scale(fit))
  mean <- function(orders) {
    if (all(orders == 0)) {
      return(link$inverse(predictor(orders)))
    }
    first <- seq_along(orders) == which.max(orders > 0)
    leibniz(slope, function(rest) predictor(rest + first), orders - first)
  }
  slope <- function(orders) {
    if (all(orders == 0)) {
      return(link$slope(mean(orders)))
    }
    mean(orders) - if (link$name == "logit") leibniz(mean, mean, orders) else 0
  }
  if (any(orders > 0)) {
    return(follow_bounds(mean(orders), fit, sites, orders))
  }
  clamp_at_sites(mean(orders), fit, sites)
}

# The derivative of a product, from the functions that give each factor's.
leibniz <- function(left, right, orders) {
  splits <- asplit(as.matrix(expand.grid(lapply(orders, seq, from = 0))), 1)
  Reduce(`+`, lapply(splits, function(passed) {
    prod(choose(orders, passed)) * left(c(passed)) * right(orders - c(passed))
  }))
}
