# Subjects' curves or surfaces under the model of std_fpca(), as slices (see R/plot-slice-data.R).

most_subjects <- 12

trajectories_picture <- function(pca, view, subjects, level) {
  model <- pca$model
  is_surface <- length(view$modes) == 2
  usual <- if (is_surface) max(2 %/% length(view$cuts), 1) else if (length(view$cuts) > 1) 3 else 6
  chosen <- chosen_subjects(pca, subjects, usual)
  found <- score_subjects(model, fitted_data(model$fit))
  found$means <- found$means[chosen, , drop = FALSE]
  found$covariances <- found$covariances[, chosen, drop = FALSE]
  wanted <- wanted_errors("confidence", level, TRUE)
  curves <- named_for_slices(trajectories(model, found, grid_coords(model$axes), wanted))
  observed <- single_observations(linear_data(model$fit))
  slices <- unlist(recursive = FALSE, lapply(view$cuts, function(index) {
    lapply(seq_along(chosen), function(i) {
      own <- lapply(curves, function(x) model_slice(x[, i], model, view, index))
      c(own, subject_points(observed, model, view, index, chosen[i]))
    })
  }))
  if (is_surface) {
    return(images_picture(slices, view$axes, "Standard error", view$name, contours = view$contours))
  }
  interval <- paste(percent(level), "confidence")
  picture <- curves_picture(slices, view$axes[[1]], "Standard error", view$name, NULL, interval)
  if (length(view$cuts) > 1) picture$columns <- length(chosen)
  picture
}

# Their rows among the scores.
chosen_subjects <- function(pca, subjects, usual) {
  if (is.null(subjects)) {
    ranked <- order(pca$scores[, 1], na.last = NA)
    return(unique(ranked[ceiling(length(ranked) * (seq_len(usual) - 0.5) / usual)]))
  }
  if (!is.atomic(subjects) || !length(subjects) %in% seq_len(most_subjects)) {
    abort("`subjects` must be 1 to ", most_subjects, " labels, not ", describe_value(subjects), ".")
  }
  rows <- match(label_text(subjects), rownames(pca$scores))
  if (anyNA(rows)) {
    abort(
      "`subjects` has ", quote_names(subjects[is.na(rows)]), ", but the subjects are ",
      quote_names(rownames(pca$scores)), "."
    )
  }
  rows
}

# The model's grid is finer than the data's, so all observations along a third ordered mode show.
subject_points <- function(observed, model, view, index, subject) {
  with_subject <- function(x, own) append(x, list(own), model$mode - 1)
  axes <- with_subject(model$axes, model$fit$data$axes[[model$mode]])
  modes <- seq_along(axes)[-model$mode][view$modes]
  cut <- seq_along(axes)[-modes]
  whole <- with_subject(index, subject)
  exact <- union(model$mode, intersect(cut, label_modes(axes)))
  list(
    points = points_in_slice(observed, axes, whole, modes, exact),
    title = cut_title(axes, whole, cut), units = model_cut_title(model, view, index)
  )
}
