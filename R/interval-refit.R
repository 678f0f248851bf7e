# The `folds` and `misses` that std_cv() would have kept for the settings of `fit`.
validate_fit <- function(fit) {
  data <- fit$data
  folds <- resolve_folds(NULL, data, unordered_modes(data, fit$basis), seed = 1)
  settings <- fit_settings(fit)
  standard <- standardisation_of(fit)
  misses <- lapply(seq_len(max(folds)), function(fold) {
    cells <- which(folds == fold)
    training <- without_cells(data, hidden_cells(folds, fold))
    own <- replace(settings, names(standard), estimate_standardisation(standard, training))
    # A refit that stops short only makes the intervals a little wider.
    refit <- suppressWarnings(solve_fit(training, own, fit$control))
    (data$values - clamped_cells(refit))[cells]
  })
  list(folds = folds, misses = unlist(misses))
}

# A centre or scale that came from the data must be estimated again without the held-out cells.
standardisation_of <- function(fit) {
  stated <- fit[c("center", "scale")]
  modes <- lapply(stated, function(x) names(fit$data$axes)[varying_modes(x)])
  estimators <- standardisation(modes$center, modes$scale, fit$data)
  from_data <- vapply(names(stated), function(term) {
    trial <- replace(stated, term, estimators[term])
    identical(c(estimate_standardisation(trial, fit$data)[[term]]), c(stated[[term]]))
  }, NA)
  replace(stated, from_data, estimators[from_data])
}
