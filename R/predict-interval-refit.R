# The `folds` and `misses` of a tuned fit, if it kept them.
held_out_misses <- function(object) {
  held <- if (inherits(object, "std_cv") && length(object$misses) > 0) object
  held <- held %||% validate_fit(as_fit(object))
  if (length(held$misses) == 0) {
    abort("There are too few observations to hold any out, so `interval` cannot be calibrated.")
  }
  held
}

# Those that std_cv() would have kept for the settings of `fit`.
validate_fit <- function(fit) {
  data <- fitted_data(fit)
  fit$center <- learned_parts(fit)$local$center %||% fit$center
  plan <- plan_folds(NULL, data, vapply(fit$basis, `[[`, "", "family") == "identity", seed = 1)
  folds <- plan$given <- assign_folds(plan, data)
  store <- open_store(data, stated_model(data, fit_settings(fit), fit$control, folds = plan))
  store$model$standard[c("center", "scale")] <- standardisation_of(fit, store)
  piece <- holding(data)$piece(data)
  misses <- lapply(seq_len(store$fold_count), function(fold) {
    # A refit that stops short only makes the intervals a little wider.
    refit <- suppressWarnings(solve_problem(pose_problem(fold, store), fit_settings(fit), data))
    scored <- which(folds == fold)
    piece$values[scored] - evaluate_values(refit, piece_sites(piece, scored))
  })
  list(folds = folds, misses = unlist(misses))
}

# A centre or scale that came from the data must be estimated again without the held-out cells.
standardisation_of <- function(fit, store) {
  stated <- fit[c("center", "scale")]
  modes <- lapply(stated, function(x) names(fit$data$axes)[varying_modes(x)])
  estimators <- standardisation(modes$center, modes$scale, fit$data)
  from_data <- vapply(names(stated), function(term) {
    estimate <- estimate_standardisation(replace(stated, term, estimators[term]), store)[[term]]
    isTRUE(all.equal(c(estimate), c(stated[[term]]), tolerance = 1e-12))
  }, NA)
  replace(stated, from_data, estimators[from_data])
}
