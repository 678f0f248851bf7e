# What std_cv() decides about each mode before any fit.

# Labels, and ordered modes whose order means nothing. Short modes are left to the search, which
# can afford every function there and finds a decay of 0.
unordered_modes <- function(data, recipes) {
  vapply(seq_along(data$axes), function(k) {
    if (!is.null(recipes[[k]])) {
      return(recipes[[k]]$family == "identity")
    }
    counts <- level_counts(data, k)
    extent <- length(counts)
    extent == 1 || (all(counts > 0) &&
      (has_mixed_units(data, k) || (extent > 100 && !shows_order(data, k))))
  }, NA)
}

# The mean and the standard deviation of each level that has enough cells to tell.
level_moments <- function(data, mode) {
  weights <- cell_weights(data)
  values <- replace(data$values, weights == 0, 0)
  means <- level_means(values, weights, mode, data$axes)
  centred <- (values - on_cells(means, data)) * (weights > 0)
  scales <- level_scales(centred, weights, mode, data$axes)
  counts <- level_counts(data, mode)
  data.frame(mean = c(means), sd = c(scales), count = counts)[counts >= 8, ]
}

# Levels that are merely numbered, and whose spreads jump about, are different variables.
has_mixed_units <- function(data, mode) {
  coords <- data$axes[[mode]]$coords
  if (any(coords != seq_along(coords))) {
    return(FALSE)
  }
  jumps <- abs(diff(log(level_moments(data, mode)$sd)))
  length(jumps) > 0 && mean(jumps) > log(3) && max(jumps) > log(20)
}

# If the order of the levels means nothing, every cosine picks up about the same energy. Too few
# levels, or none that differ, get the benefit of the doubt.
shows_order <- function(data, mode) {
  axis <- data$axes[[mode]]
  size <- min(length(axis$coords), largest_size(axis))
  if (size < 16) {
    return(TRUE)
  }
  cosines <- even_cosines(length(axis$coords), size)[rank(axis$coords), -1]
  weights <- cell_weights(data)
  values <- replace(data$values, weights == 0, 0)
  others <- seq_along(data$axes)[-mode]
  means <- level_sums(weights * values, others) / pmax(level_sums(weights, others), 1e-300)
  centred <- (values - on_cells(means, data)) * (weights > 0)
  waves <- multiply_mode(centred / max(-min(centred), max(centred)), mode, t(cosines))
  energy <- log(c(level_sums(waves^2, mode)) + 1e-300)
  rough <- utils::tail(energy, size %/% 2)
  z <- (energy - mean(rough)) / stats::sd(rough)
  smooth <- pmin(c(2, 8, 32), size %/% 2 - 1)
  !isTRUE(max(cumsum(z)[smooth] / sqrt(smooth * (1 + smooth / length(rough)))) < 3.5 && max(z) < 6)
}

# The unordered mode, if any, whose levels differ enough to need a centre and a scale each.
uneven_mode <- function(data, unordered) {
  unevenness <- vapply(which(unordered), function(k) {
    levels <- level_moments(data, k)
    if (nrow(levels) < max(2, length(data$axes[[k]]$coords) / 2)) {
      return(0)
    }
    in_scale <- stats::var(log(levels$sd)) - mean(1 / levels$count)
    in_mean <- stats::sd(levels$mean / mean(levels$sd))
    max(in_scale / as.numeric(Sys.getenv("UNEVEN", 0.4))^2, in_mean / 2)
  }, 0)
  if (any(unevenness > 1)) names(data$axes)[which(unordered)[which.max(unevenness)]]
}
