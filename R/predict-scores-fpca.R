# Subjects' scores and trajectories under the model of std_fpca().

# The result of std_scores() for the subjects in `x`.
new_subjects <- function(pca, x, wanted, ...) {
  model <- pca$model
  fit <- model$fit
  terms <- unlist(fit$data$terms, recursive = FALSE)
  new <- read_data(x, ..., basis = fit$basis, ignored = vapply(terms, `[[`, "", "name"))
  if (length(terms) > 0) new$terms <- lapply(fit$data$terms, lapply, same_term, new)
  if (!is.null(fit$family)) check_family_values(new, fit$family)
  matched <- match_samples(new, fit, model$mode)
  found <- score_subjects(model, new, function(at) fitted_coords(at, new, matched, model$mode))
  warn_unscored(is.na(found$scores[, 1]), matched$samples)
  curves <- trajectories(model, found, model$shown, wanted)
  c(found[c("scores", "scores_se")], lapply(curves, `colnames<-`, rownames(found$scores)))
}

same_term <- function(term, data) {
  column <- if (is_long(data)) data$source$template$table[[term$name]]
  if (is.null(column)) {
    abort("`x` must be a long table with the column ", quote_names(term$name), ", as in the fit.")
  }
  new_term(term$name, column, data, term$levels)
}

# Points of the `new` data in the fit's order of modes and coordinates, with the `subjects` there.
fitted_coords <- function(at, new, matched, mode) {
  given <- c(new$axes, list(hidden_axis(names(new$axes))))[matched$order]
  at <- c(at, list(rep(1, length(at[[1]]))))[matched$order]
  at[-mode] <- Map(function(x, from, to) {
    if (is_continuous(from)) x else to$coords[match(x, from$coords)]
  }, at[-mode], given[-mode], matched$axes[-mode])
  list(at = at, subjects = given[[mode]])
}

# The `scores` and `scores_se` of the model's kept components, and the `means` and `covariances` of
# all. Under a family they are the posterior's mode and curvature. `locate` is as fitted_coords().
score_subjects <- function(model, data, locate = NULL) {
  fit <- model$fit
  known <- known_by_value(data, fit_effects(fit))
  predictor <- starting_predictor(data, fit$family)
  state <- list(
    mean = 0 * model$values, covariance = diag(model$values, length(model$values)),
    noise = model$noise
  )
  for (step in seq_len(if (is.null(fit$family)) 1 else centring_steps)) {
    working <- working_data(data, fit$family, predictor, known)
    observed <- subject_observations(model, working, locate)
    found <- subject_posteriors(state, observed)
    own <- rowSums(observed$curves * cbind(1, found$means)[observed$subject, , drop = FALSE])
    predictor[observed$positions] <- known[observed$positions] + own
  }
  found$means[setdiff(seq_along(observed$subjects), observed$subject), ] <- NA
  diagonal <- (model$kept - 1) * length(model$values) + model$kept
  scores <- `rownames<-`(found$means[, model$kept, drop = FALSE], observed$subjects)
  errors <- 0 * scores + t(sqrt(found$covariances[diagonal, , drop = FALSE]))
  c(found[c("means", "covariances")], list(scores = scores, scores_se = errors))
}

# The `fitted` curves of the subjects that were `found`, on the grid of coordinates `at`, and the
# limits and errors that are `wanted`. Each is a matrix with a column for each subject.
trajectories <- function(model, found, at, wanted) {
  curves <- curves_at(model, at, crossed = TRUE)
  functions <- curves[, -1, drop = FALSE]
  fitted <- curves[, 1] + tcrossprod(functions, found$means)
  errors <- 0 * fitted + apply(found$covariances, 2, function(covariance) {
    sqrt(rowSums((functions %*% matrix(covariance, ncol(functions))) * functions))
  })
  cells <- list(fitted = fitted)
  if (wanted$interval != "none") {
    noise <- model$scale * sqrt(model$noise) * (wanted$interval == "prediction")
    noise <- c(on_levels(noise, append(lengths(at), 1, model$mode - 1)))
    width <- stats::qnorm((1 + wanted$level) / 2) * sqrt(errors^2 + noise^2)
    cells[c("lwr", "upr")] <- list(fitted - width, fitted + width)
  }
  c(cells, if (!is.null(wanted$errors)) list(se.fit = errors))
}
