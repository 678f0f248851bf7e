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
    return(function(values, weights) estimate(values, weights, modes, data$axes))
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
  if (!any(vapply(standard, is.function, NA))) {
    return(standard)
  }
  weights <- cell_weights(data)
  values <- replace(data$values, weights == 0, 0)
  if (is.function(standard$center)) standard$center <- standard$center(values, weights)
  if (is.function(standard$scale)) {
    centred <- (values - on_cells(standard$center, data)) * (weights > 0)
    standard$scale <- standard$scale(centred, weights)
  }
  standard
}

# Sums over all other modes, which keep their place with extent 1.
level_sums <- function(x, modes) {
  ones <- lapply(dim(x), function(extent) matrix(1, 1, extent))
  cpp_expand(x, replace(ones, modes, list(NULL)), 1L)
}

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

is_ordered <- function(axis) axis$kind == "ordered"

# A second pass recovers the digits that a large offset costs, and makes a constant's mean exact.
level_means <- function(values, weights, modes, axes) {
  totals <- level_sums(weights, modes)
  means <- level_sums(weights * values, modes) / totals
  rest <- values - on_levels(replace(means, totals == 0, 0), dim(values))
  means <- means + level_sums(weights * rest, modes) / totals
  if (length(modes) == 0) {
    return(c(means))
  }
  fill_levels(means, axes, sum(means * totals, na.rm = TRUE) / sum(totals))
}

# The root mean square. A level with no spread counts as one with no observation.
level_scales <- function(centred, weights, modes, axes) {
  overall <- root_mean_square(centred, weights)
  if (overall == 0 || length(modes) == 0) {
    return(if (overall > 0) overall else 1)
  }
  squares <- level_sums(weights * (centred / overall)^2, modes) / level_sums(weights, modes)
  overall * sqrt(fill_levels(replace(squares, which(squares == 0), NA), axes, 1))
}
