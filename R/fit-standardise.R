# `center` and `scale` as given: a number or an array of levels, or else a function that estimates
# one from a store. Keeping the function lets each fold use its own training observations.
standardisation <- function(center, scale, data) {
  list(
    center = standard_term(center, data, "center", absent = 0, level_means),
    scale = standard_term(scale, data, "scale", absent = 1, level_scales)
  )
}

standard_term <- function(x, data, arg, absent, estimate) {
  if (isFALSE(x)) {
    return(absent)
  }
  if (inherits(x, "level_estimator")) {
    return(x)
  }
  if (isTRUE(x) || is.character(x)) {
    modes <- if (is.character(x)) sort(mode_index(x, data$axes, arg))
    check_has_levels(data$axes[modes], arg)
    return(level_estimator(modes, function(store, center) estimate(store, modes, center)))
  }
  given_levels(x, data, arg)
}

level_estimator <- function(modes, estimate) {
  structure(estimate, modes = modes, class = "level_estimator")
}

# The modes along which the centre or the scale varies.
standardised_modes <- function(standard) {
  unlist(lapply(standard, function(x) if (is.function(x)) attr(x, "modes") else varying_modes(x)))
}

given_levels <- function(x, data, arg) {
  positive <- arg == "scale"
  if (!positive) x <- in_data_unit(x, data, arg)
  if (!is.numeric(x) || !all(is.finite(x)) || (positive && any(x <= 0))) {
    abort(
      "`", arg, "` must be TRUE, FALSE, names of modes, or ", if (positive) "positive ",
      "finite numbers that broadcast over `x`."
    )
  }
  as_levels(x, data, arg)
}

estimate_standardisation <- function(standard, store) {
  if (is.function(standard$center)) standard$center <- standard$center(store, 0)
  if (is.function(standard$scale)) standard$scale <- standard$scale(store, standard$center)
  if (is.null(standard$local)) {
    return(standard)
  }
  c(standard["scale"], standard$local(store, standard$center))
}

# Levels with no observation are interpolated along ordered modes, and else get `otherwise`.
fill_levels <- function(levels, axes, otherwise) {
  for (k in which(dim(levels) > 1 & vapply(axes, is_ordered, NA))) {
    if (!anyNA(levels)) break
    filled <- apply(unfold(levels, k), 2, function(y) {
      coords <- axes[[k]]$coords
      if (sum(!is.na(y)) < 2) y else stats::approx(coords, y, coords, rule = 2)$y
    })
    levels <- refold(filled, k, dim(levels))
  }
  replace(levels, is.na(levels), otherwise)
}

level_means <- function(store, modes, center = 0) {
  levels <- level_moments(store, modes, center)
  if (length(modes) == 0) {
    return(c(levels$mean))
  }
  overall <- sum(levels$mean * levels$weight, na.rm = TRUE) / sum(levels$weight)
  fill_levels(levels$mean, store$axes, overall)
}

# The root mean square. A level with no spread counts as one with no observation.
level_scales <- function(store, modes, center) {
  levels <- level_moments(store, modes, center)
  squares <- levels$mean^2 + levels$variance
  overall <- sum(squares * levels$weight, na.rm = TRUE) / sum(levels$weight)
  if (overall == 0 || length(modes) == 0) {
    return(if (overall > 0) sqrt(overall) else 1)
  }
  sqrt(fill_levels(replace(squares, which(squares == 0), NA), store$axes, overall))
}
