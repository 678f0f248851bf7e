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
    return(function(values, weights) estimate(values, weights, modes))
  }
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

# A level with no observation gets the mean of all. Measuring from one observed value keeps the
# digits of data with a large offset, and makes the mean of a constant array exact.
level_means <- function(values, weights, modes) {
  origin <- values[which.max(weights)]
  weighted <- weights * (values - origin)
  overall <- sum(weighted) / sum(weights)
  if (length(modes) == 0) {
    return(origin + overall)
  }
  means <- level_sums(weighted, modes) / level_sums(weights, modes)
  origin + replace(means, is.nan(means), overall)
}

# The root mean square. A level with no spread gets that of all.
level_scales <- function(centred, weights, modes) {
  overall <- root_mean_square(centred, weights)
  if (overall == 0 || length(modes) == 0) {
    return(if (overall > 0) overall else 1)
  }
  squares <- level_sums(weights * (centred / overall)^2, modes) / level_sums(weights, modes)
  overall * sqrt(replace(squares, is.nan(squares) | squares < 1e-28, 1))
}
