# What std_cv() decides about each mode before any fit, from a preview of the data.

# By mode, whether it is `unordered`, as are labels and ordered modes whose order means nothing, and
# whether it shows no order, so that the search starts `rough`. Short modes are left to the search,
# which can afford every function there and finds a decay of 0.
read_modes <- function(data, given, preview) {
  modes <- mapply(function(recipe, axis, k) {
    extent <- length(axis$coords)
    if (identical(recipe$family, "identity") || (is.null(recipe) && extent == 1)) {
      return(c(TRUE, TRUE))
    }
    rough <- !preview$binned[k] && !shows_order(preview, k)
    free <- is.null(recipe) && length(unobserved_levels(data, k)) == 0
    unordered <- free && (has_mixed_units(preview, k) || (extent > 100 && rough))
    c(unordered, unordered || rough)
  }, given, data$axes, seq_along(given))
  list(unordered = unname(modes[1, ]), rough = unname(modes[2, ]))
}

# The mean and the standard deviation of each level that varies, and has enough cells to tell.
well_observed_levels <- function(data, mode) {
  levels <- lapply(level_moments(data, mode), c)
  levels$coord <- data$axes[[mode]]$coords
  levels$sd <- sqrt(levels$variance)
  lapply(levels, `[`, which(levels$count >= 8 & levels$sd > 0))
}

# Levels that are merely numbered, and whose spreads jump about, are different variables.
has_mixed_units <- function(data, mode) {
  coords <- data$axes[[mode]]$coords
  if (any(coords != seq_along(coords))) {
    return(FALSE)
  }
  jumps <- abs(diff(log(well_observed_levels(data, mode)$sd)))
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
  ranks <- ordered_axis(axis$name, rank(axis$coords))
  cosines <- basis_matrix(complete_basis(basis_cosine(size), ranks), ranks)[, -1]
  fibres <- level_moments(data, seq_along(data$axes)[-mode])
  centred <- cpp_standardise(readings(data), fibres$mean, 1)$values
  waves <- level_moments(cell_store(list(values = multiply_mode(centred, mode, t(cosines)))), mode)
  energy <- log(c(waves$mean^2 + waves$variance) + 1e-300)
  rough <- utils::tail(energy, size %/% 2)
  z <- (energy - mean(rough)) / stats::sd(rough)
  smooth <- pmin(c(2, 8, 32), size %/% 2 - 1)
  !isTRUE(max(cumsum(z)[smooth] / sqrt(smooth * (1 + smooth / length(rough)))) < 3.5 && max(z) < 6)
}

# As standardisation(), but what is NULL is taken by level for a mode whose levels differ enough.
choose_standardisation <- function(center, scale, data, unordered, preview) {
  if (!is.null(center) && !is.null(scale)) {
    return(standardisation(center, scale, data))
  }
  unevenness <- mapply(level_unevenness, seq_along(data$axes), unordered, MoreArgs = list(preview))
  # Neighbours in a thinned preview are not neighbours in the data.
  unevenness[, preview$thinned & !unordered] <- 0
  most <- function(x) if (any(x > 1)) names(data$axes)[which.max(x)]
  scale <- scale %||% most(unevenness["scale", ]) %||% FALSE
  standard <- standardisation(center %||% if (is.character(scale)) scale else TRUE, scale, data)
  offset <- most(unevenness["mean", ])
  if (is.null(center) && !is.character(scale) && !is.null(offset)) {
    mode <- match(offset, names(data$axes))
    standard$center <- level_estimator(mode, function(store, center) level_offsets(store, mode))
  }
  standard
}

# A level that is seen only where all levels are high would get too high a mean. Fitting the pattern
# that the levels share alongside their offsets allows for that.
level_offsets <- function(store, mode) {
  means <- level_means(store, mode)
  preview <- store$methods$preview(store)
  if (preview$extent[mode] < length(means)) {
    return(means)
  }
  offsets <- plain <- level_means(preview, mode)
  for (sweep in 1:4) {
    shared <- level_moments(preview, seq_along(preview$axes)[-mode], offsets)
    offsets <- level_means(preview, mode, shared$mean * shared$count / (shared$count + 0.5))
  }
  offsets + (means - plain)
}

# Each is above 1 if the levels need their own. Along an ordered mode only the jumps between
# neighbouring means count, as the basis follows whatever changes gradually.
level_unevenness <- function(mode, unordered, data) {
  levels <- well_observed_levels(data, mode)
  if (length(levels$sd) < max(2, length(data$axes[[mode]]$coords) / 2)) {
    return(c(mean = 0, scale = 0))
  }
  means <- levels$mean / mean(levels$sd)
  if (!unordered) {
    jumps <- diff(means[order(levels$coord)], differences = 2) / sqrt(6)
    return(c(mean = sqrt(sum(jumps^2) / length(levels$sd)) * 1.5, scale = 0))
  }
  spread <- stats::var(log(levels$sd)) - mean(1 / levels$count)
  # The spread of a few cells depends on which they are, so then only different units count.
  enough <- if (stats::median(levels$count) >= 30) 0.4 else 1.2
  if (spread > enough^2) spread <- min(spread, noise_spread(data, mode))
  c(mean = stats::sd(means) / 2, scale = spread / enough^2)
}

# The variance between levels of the logarithm of their noise, judged by the steps along the longest
# other mode, or Inf if too few neighbours were observed. Scaling levels whose noise is alike would
# make it unequal, and the noisiest would then be fitted as signal.
noise_spread <- function(data, mode) {
  along <- which.max(replace(dim(data$values), mode, 0))
  sorted <- order(data$axes[[along]]$coords)
  steps <- take_levels(data$values, along, sorted[-1]) -
    take_levels(data$values, along, sorted[-length(sorted)])
  sizes <- log(abs(replace(steps, steps == 0, NA)))
  levels <- level_moments(cell_store(list(values = sizes)), mode)
  known <- levels$count >= 8
  if (sum(known) < max(2, length(known) / 2)) {
    return(Inf)
  }
  stats::var(levels$mean[known]) - mean((levels$variance / levels$count)[known])
}
