# New observations under a family. They are taken to have its shape, with the mean and the variance
# that the fit and its error model give them.

# The factor on the family's variance. A residual times the same cell's held-out error has the
# noise's variance for its mean, however closely the fit follows the data.
family_dispersion <- function(model) {
  checked <- model$checked
  residual <- checked$observed - evaluate_values(model$fit, checked$sites)
  mean(checked$weights * residual * checked$error)
}

# The `family`, the `trials` or weights of the `targets`, whether the data are `counts`, and the
# `noise` variance at given means.
response_model <- function(fit, model, sites) {
  data <- fitted_data(fit)
  piece <- holding(data)$piece(data)
  raw <- replace(model, c("piece", "counts"), list(piece, repeat_counts(data)))
  targets <- site_targets(raw, sites)
  trials <- (targets$weights %||% 1) / (targets$counts %||% 1)
  dispersion <- max(family_dispersion(model), .Machine$double.eps)
  list(
    family = family_name(fit$family), trials = trials,
    counts = are_counts(data, fit$family),
    noise = function(mean) dispersion * fit$family$variance(mean) / trials
  )
}

# As observation_errors(), where the `place` also has `se.fit`.
family_errors <- function(fit, model, place, wanted) {
  response <- response_model(fit, model, place$sites)
  variance <- place$se.fit^2 + response$noise(place$mean)
  found <- list(se = sqrt(variance))
  if (wanted$interval == "prediction") {
    found[c("lwr", "upr")] <- lapply(
      (1 + c(-1, 1) * wanted$level) / 2, response_quantile, place$mean, variance, response
    )
  }
  found
}

# Counts are negative binomial or, with no more variance than their mean, Poisson. Proportions are
# beta and other values gamma, rounded if they are counts.
response_quantile <- function(p, mean, variance, response) {
  trials <- if (response$counts) pmax(round(response$trials), 1)
  if (response$family == "binomial") {
    size <- pmax(mean * (1 - mean) / variance - 1, 1e-6)
    if (!response$counts) {
      return(stats::qbeta(p, mean * size, (1 - mean) * size))
    }
    # So many trials have that variance, if they are no more than there are.
    effective <- pmin(trials, pmax(round(size + 1), 1))
    return(round(stats::qbinom(p, effective, mean) / effective * trials) / trials)
  }
  if (!response$counts) {
    return(stats::qgamma(p, mean^2 / variance, mean / variance))
  }
  excess <- pmax(variance / mean^2 - 1 / (mean * trials), 1e-10)
  stats::qnbinom(p, 1 / excess, mu = mean * trials) / trials
}
