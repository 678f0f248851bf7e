# Tuning with a family, covariates or an offset: all is chosen for the working response, less what
# the terms give. Under a family, the final solve has its deviance for the loss.

tune_generalised <- function(data, plan) {
  family <- plan$terms$family
  outliers <- if (plan$defaults$sets_aside && is.null(family)) holding(data)$gross_values(data)
  found <- learn_predictor(without_observations(data, outliers), family, plan$control)
  known <- known_by_value(data, found)
  working <- working_data(data, family, found$predictor, known)
  plan$defaults[c("transforms", "floor")] <- FALSE
  if (!is.null(family)) {
    plan$terms <- utils::modifyList(plan$terms, list(loss = "squared", family = NULL))
    plan[c("lambda", "mu")] <- reweighted_penalties(plan, data, working)[c("lambda", "mu")]
    plan$defaults$sets_aside <- plan$scale <- FALSE
  }
  cv <- tune_by_plan(working, plan)
  if (!is.null(family)) cv <- with_deviance(cv, solved_data(data, family, known), family)
  cv$fit <- replace(with_effects(cv$fit, found, plan$arguments), "data", list(data))
  cv
}

# `cv` was tuned on the working response of the `data`.
with_deviance <- function(cv, data, family) {
  tuned <- cv$fit
  settings <- reweighted_penalties(fit_settings(tuned), tuned$data, data)
  settings[c("loss", "family")] <- list("deviance", family)
  cv$fit <- solve_settings(data, settings, tuned$control, start = tuned$coefficients)
  cv$fit$whole <- tuned$whole
  cv[c("lambda", "mu")] <- settings[c("lambda", "mu")]
  cv$path <- reweighted_penalties(cv$path, tuned$data, data)
  if (length(cv$misses) > 0) cv$error <- response_error(cv, tuned$data, data, family)
  cv
}

# That of the held-out means, times the factor by which the gaps were found to be harder.
response_error <- function(cv, working, data, family) {
  scored <- scored_positions(cv$folds)
  piece <- holding(working)$piece(working)
  means <- family$linkinv(piece$values[scored] - cv$misses + data$offset[scored])
  growth <- cv$error / root_mean_square(cv$misses, piece$weights[scored])
  growth * root_mean_square(holding(data)$piece(data)$values[scored] - means)
}
