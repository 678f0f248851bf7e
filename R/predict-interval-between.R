# Between the levels of a mode, a prediction has a further error that no held-out cell shows: the
# function may do there what the grid never saw. It is judged by how well the fitted levels can be
# interpolated from each other, across gaps of the same size.

# `width` holds the half-widths interpolated from the grid.
widen_between_levels <- function(width, fit, sites, estimate, level) {
  gaps <- lapply(seq_along(sites$at), function(k) level_gaps(fit, k, sites$at[[k]]))
  modes <- which(vapply(gaps, function(x) any(x > 0), NA))
  if (length(modes) == 0) {
    return(width)
  }
  fitted <- clamped_cells(fit)
  for (k in modes) {
    extra <- next_level_widths(fitted, k, fit$data$axes[[k]]$coords, level)
    growth <- error_growth(fitted, k, fit$data$axes[[k]]$coords, gaps[[k]])
    if (sites$crossed) growth <- along_mode(growth, k, lengths(sites$at))
    # Mod() adds in quadrature without overflow.
    width <- Mod(complex(real = width, imaginary = growth * interpolate_cells(extra, fit, sites)))
  }
  if (any(repeats_cycles(fit)[modes])) {
    return(width)
  }
  # A basis can swing far between levels, unchecked by any observation.
  pmax(width, width / 2 + abs(estimate - interpolate_cells(fitted, fit, sites)))
}

repeats_cycles <- function(fit) {
  vapply(seq_along(fit$basis), function(k) {
    !is.null(fit$basis[[k]]$period) && is.null(single_cycle(fit, k))
  }, NA)
}

# A value per level of mode k, repeated so that it recycles over an array.
along_mode <- function(x, k, extent) rep(x, each = prod(extent[seq_len(k - 1)]))

# For each cell, the half-width needed to interpolate it from the next levels of mode k.
next_level_widths <- function(x, k, coords, level) {
  errors <- interpolation_errors(x, k, coords, lag = 1)$errors
  if (all(errors == 0)) {
    return(0)
  }
  links <- lapply(dim(errors) - 1, double)
  links[[k]][] <- 0.9
  sizes <- window_means(errors, links) + 0.2 * mean(errors)
  nearest_inner <- pmin(pmax(rank(coords) - 1, 1), dim(errors)[k])
  take_levels(sizes, k, nearest_inner) * conformal_quantile(errors / sizes, level)
}

# The harmonic mean of the distances to the levels on either side. A random walk's variance, given
# those two, is proportional to it.
gap_size <- function(below, above) 2 / (1 / below + 1 / above)

level_gaps <- function(fit, k, at) {
  axis <- fit$data$axes[[k]]
  between <- which(is.na(grid_position(axis, at)))
  coords <- axis$coords
  points <- at[between]
  period <- fit$basis[[k]]$period
  if (!is.null(period)) {
    coords <- c(outer(coords %% period, c(-period, 0, period), "+"))
    points <- points %% period
  }
  coords <- c(-Inf, sort(coords), Inf)
  left <- findInterval(points, coords)
  replace(double(length(at)), between, gap_size(points - coords[left], coords[left + 1] - points))
}

# How far each level lies from the line through those `lag` places to either side, and the typical
# size of that gap. Two levels can only be compared with each other.
interpolation_errors <- function(x, k, coords, lag) {
  ascending <- order(coords)
  coords <- coords[ascending]
  slices <- function(places) take_levels(x, k, ascending[places])
  if (length(coords) == 2) {
    return(list(errors = abs(slices(2) - slices(1)), gap = 2 * diff(coords)))
  }
  inner <- seq(lag + 1, length(coords) - lag)
  below <- coords[inner] - coords[inner - lag]
  above <- coords[inner + lag] - coords[inner]
  share <- along_mode(below / (below + above), k, dim(x))
  line <- (1 - share) * slices(inner - lag) + share * slices(inner + lag)
  list(errors = abs(slices(inner) - line), gap = mean(gap_size(below, above)))
}

# The error across `gaps`, relative to that from a level's next neighbours.
error_growth <- function(x, k, coords, gaps) {
  sizes <- errors <- double()
  for (lag in 2^seq(0, log2(max(1, (length(coords) - 1) / 2)))) {
    found <- interpolation_errors(x, k, coords, lag)
    sizes <- c(sizes, found$gap)
    errors <- c(errors, max(errors, mean(found$errors), .Machine$double.xmin))
    if (lag > 1 && found$gap > max(gaps)) break
  }
  # Smaller gaps follow the power law of the first two. Larger ones follow a random walk's.
  power <- diff(log(errors))[1] / diff(log(sizes))[1]
  power <- min(max(power, 0.1, na.rm = TRUE), 4)
  last <- length(sizes)
  logs <- log(errors) - log(errors[1])
  curve <- stats::approxfun(
    c(log(sizes[1]) - 50, log(sizes), log(sizes[last]) + 50),
    c(-50 * power, logs, logs[last] + 25),
    rule = 2
  )
  exp(curve(log(gaps))) * (gaps > 0)
}
