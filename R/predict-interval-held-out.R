# The errors on held-out observations, from which a fit's uncertainty takes its scale.

# The `folds`, and a data frame of `rows`: the `position` in the piece, the `fold`, what that
# `predicted`, the `error`, and the posterior as the fold had it. Each fold gives at most
# `most_groups` groups of neighbouring positions.
held_out_errors <- function(object, posterior, most_groups) {
  held <- held_out_misses(object, posterior)
  folds <- held$folds
  position <- scored_positions(folds)
  moments <- lapply(seq_len(max(folds)), function(fold) {
    list2DF(posterior_in_fold(posterior, folds, fold, most_groups))
  })
  rows <- data.frame(
    position,
    fold = folds[position], error = held$misses,
    predicted = posterior$piece$values[position] - held$misses, do.call(rbind, moments)
  )
  if (!is.null(posterior$counts)) rows <- by_single_observation(rows, posterior$fit$data)
  list(folds = folds, rows = rows)
}

# An interval is for one observation, so repeats of a cell are judged singly, not by their mean.
by_single_observation <- function(rows, data) {
  row <- match(data$source$cell, rows$position)
  repeats <- which(!is.na(row + data$source$observed))
  rows <- rows[row[repeats], ]
  rows$error <- data$source$observed[repeats] - rows$predicted
  rows
}

# The `folds` and `misses` of a tuned fit, if it kept them.
held_out_misses <- function(object, posterior) {
  held <- if (!posterior$whole) {
    sampled_residuals(posterior)
  } else if (inherits(object, "std_cv") && length(object$misses) > 0) {
    object
  } else {
    validate_fit(posterior$fit)
  }
  if (length(held$misses) == 0) {
    abort("There are too few observations to hold any out, so the uncertainty is unknown.")
  }
  held
}

# Data that are not whole in memory far outnumber the coefficients, so that their residuals are
# nearly as large as held-out errors. These are those of one scattered fold of the preview.
sampled_residuals <- function(posterior) {
  piece <- posterior$piece
  scored <- with_seed(1, scatter_rows(piece, list(count = 1))[[1]])
  list(
    folds = replace(integer(length(piece$values)), scored, 1L),
    misses = piece$values[scored] - evaluate_values(posterior$fit, piece_sites(piece, scored))
  )
}

# Those that std_cv() would have kept for the settings of `fit`.
validate_fit <- function(fit) {
  data <- fit$data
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
