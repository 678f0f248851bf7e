# `center` and `scale` as given: a number or an array of levels, or else a function that estimates
# one from the observed cells. Keeping the function lets each fold use its own training cells.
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
  if (isTRUE(x) || is.character(x)) {
    modes <- if (is.character(x)) sort(mode_index(x, data$axes, arg))
    return(function(data, center) estimate(data, modes, center))
  }
  given_levels(x, data, arg)
}

given_levels <- function(x, data, arg) {
  positive <- arg == "scale"
  if (!is.numeric(x) || !all(is.finite(x)) || (positive && any(x <= 0))) {
    abort(
      "`", arg, "` must be TRUE, FALSE, names of modes, or ", if (positive) "positive ",
      "finite numbers that broadcast over `x`."
    )
  }
  as_levels(x, data, arg)
}

estimate_standardisation <- function(standard, data) {
  if (is.function(standard$center)) standard$center <- standard$center(data, 0)
  if (is.function(standard$scale)) standard$scale <- standard$scale(data, standard$center)
  standard
}

# The core reads doubles only, and weights may have been given as whole numbers.
readings <- function(data) {
  weights <- data$weights
  if (is.integer(weights) || is.logical(weights)) weights <- 1 * weights
  list(values = data$values, weights = weights)
}

# For each level of `modes`, over its observed cells once centred and scaled: their count, weight,
# mean and variance. The other modes keep their place, with extent 1.
level_moments <- function(data, modes, center = 0, scale = 1) {
  extent <- replace(dim(data$values) * 0L + 1L, modes, dim(data$values)[modes])
  moments <- cpp_level_moments(readings(data), extent, center, scale)
  columns <- c(count = 1, weight = 2, mean = 3, variance = 4)
  lapply(columns, function(column) array(moments[, column], extent))
}

level_counts <- function(data, mode) cpp_level_counts(data$values, mode)

# Levels with no observation are interpolated along ordered modes, and else get `otherwise`.
fill_levels <- function(levels, axes, otherwise) {
  for (k in which(dim(levels) > 1 & vapply(axes, is_ordered, NA))) {
    if (!anyNA(levels)) break
    filled <- apply(unfold(levels, k), 2, function(y) {
      coords <- axes[[k]]$coords
      if (sum(!is.na(y)) < 2) y else stats::approx(coords, y, coords, rule = 2)$y
    })
    levels <- fold(filled, k, dim(levels))
  }
  replace(levels, is.na(levels), otherwise)
}

level_means <- function(data, modes, center = 0) {
  levels <- level_moments(data, modes, center)
  if (length(modes) == 0) {
    return(c(levels$mean))
  }
  overall <- sum(levels$mean * levels$weight, na.rm = TRUE) / sum(levels$weight)
  fill_levels(levels$mean, data$axes, overall)
}

# The root mean square. A level with no spread counts as one with no observation.
level_scales <- function(data, modes, center) {
  levels <- level_moments(data, modes, center)
  squares <- levels$mean^2 + levels$variance
  overall <- sum(squares * levels$weight, na.rm = TRUE) / sum(levels$weight)
  if (overall == 0 || length(modes) == 0) {
    return(if (overall > 0) sqrt(overall) else 1)
  }
  sqrt(fill_levels(replace(squares, which(squares == 0), NA), data$axes, overall))
}
