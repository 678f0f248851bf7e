# The bases that the search may choose from, and the recipes of those that it chose.

# Dense matrices cost extent * size^2 to prepare, many times over.
largest_size <- function(axis) {
  extent <- length(axis$coords)
  max(32, min(extent * 4, floor(sqrt(2e9 / extent))))
}

# Cosines have zero slope at the ends of their domain, so it reaches this far past the data.
cosine_margin <- function(extent) ceiling(0.15 * extent) / extent

# The completed recipes, at their largest, for one mode: `usual`, and perhaps alternatives.
mode_recipes <- function(recipe, axis, unordered) {
  if (unordered) {
    return(list(usual = largest_recipe(recipe %||% basis_identity(), axis)))
  }
  recipes <- list(usual = recipe %||% basis_cosine())
  if (is.null(recipe) && length(axis$coords) >= 6) {
    if (is_even(axis)) {
      # That the ends meet is not enough to vouch for the fit beyond them.
      recipes$periodic <- replace(basis_fourier(), "confined", TRUE)
    } else if (!resolves_levels(largest_recipe(recipes$usual, axis), axis)) {
      recipes$evened <- evened_cosines(axis)
    }
  }
  lapply(recipes, largest_recipe, axis)
}

# Lengths of months and rounded coordinates still count as even.
is_even <- function(axis) {
  gaps <- axis_steps(axis)
  length(gaps) == 0 || max(gaps) < 1.5 * min(gaps)
}

# The number of cosines over the recipe's domain that it takes to tell the closest levels apart.
resolving_size <- function(recipe, axis) {
  steps <- if (is.null(recipe$warp)) {
    diff(recipe$range) / min(axis_steps(axis), diff(recipe$range))
  } else {
    max(recipe$warp[, 2]) + 1
  }
  round(steps * series_domain(recipe)$length / diff(recipe$range))
}

resolves_levels <- function(recipe, axis) {
  is_even(axis) || recipe$size >= 0.7 * resolving_size(recipe, axis)
}

# Each gap counts as one, two or three steps.
evened_cosines <- function(axis) {
  coords <- sort(axis$coords)
  if (length(coords) <= most_dense) {
    steps <- pmin(pmax(round(diff(coords) / stats::median(diff(coords))), 1), 3)
    replace(basis_cosine(), "warp", list(cbind(coords, cumsum(c(0, steps)))))
  }
}

# The most levels or functions that are mixed by a dense matrix, whose cost is cubic. Longer modes
# learn their covariance in a few directions (src/core/model/turns.h).
most_dense <- 300

# Its attribute `learn` says which of the size and the decay are the search's to choose.
largest_recipe <- function(recipe, axis) {
  if (!basis_family(recipe)$series) {
    return(complete_basis(recipe, axis))
  }
  extent <- length(axis$coords)
  learn <- c(size = is.null(recipe$size), decay = is.null(recipe$decay))
  free_cosines <- recipe$family == "cosine" && all(learn) && is.null(recipe$range)
  if (free_cosines) recipe$margin <- cosine_margin(extent)
  recipe$size <- recipe$size %||% largest_size(axis)
  recipe <- complete_basis(recipe, axis)
  is_free <- c(free_cosines, recipe$family == "bspline" & learn[["size"]])
  if (any(is_free) && !is_even(axis) && extent <= most_dense) {
    recipe$size <- as.integer(min(largest_size(axis), steady_size(recipe, axis)))
    learn[["size"]] <- FALSE
  }
  structure(recipe, learn = learn & recipe$size > 2)
}

# On uneven levels, some combinations of a middling number of functions nearly vanish on the levels
# and swing widely between them. So there are enough to resolve the closest levels. Splines may
# instead have no more than one knot in the widest gap, if that leaves one for every two levels.
steady_size <- function(recipe, axis) {
  few <- floor(diff(recipe$range) / max(axis_steps(axis))) + 3
  is_enough <- recipe$family == "bspline" && few >= length(axis$coords) / 2
  if (is_enough) few else resolving_size(recipe, axis)
}

# A covariance between levels says nothing about the levels that are missing. It cannot be learned
# from few fibres, or carried between levels that the functions do not resolve. A spectrum can.
mode_adaptation <- function(recipe, data, mode) {
  extent <- axis_extents(data$axes)[mode]
  is_fixed <- is_final(recipe) || extent == 1
  if (is_fixed || recipe$family == "identity") {
    return(list(spectrum_rounds = 0, learns_covariance = !is_fixed))
  }
  fibres <- prod(axis_extents(data$axes)[-mode])
  if (fibres < 30 || swings_between_levels(recipe, data$axes[[mode]])) {
    return(list(spectrum_rounds = .Machine$integer.max, learns_covariance = FALSE))
  }
  needs_spectrum <- extent > most_dense || is_gappy(data, mode)
  list(spectrum_rounds = if (needs_spectrum) 2 else 0, learns_covariance = TRUE)
}

is_final <- function(recipe) {
  recipe$family %in% c("matrix", "function") || !is.null(recipe$transform)
}

is_gappy <- function(data, mode) {
  axis <- data$axes[[mode]]
  length(unobserved_levels(data, mode)) > length(axis$coords) / 10 || !is_even(axis)
}

# Functions are safe if they resolve the closest levels, or are too few to wiggle in the widest gap.
swings_between_levels <- function(recipe, axis) {
  !resolves_levels(recipe, axis) &&
    recipe$size * max(axis_steps(axis)) > 1.5 * series_domain(recipe)$length
}

# The core's options for one mode (src/core/model/mode_prior.h), at the store's `coords`.
mode_options <- function(recipes, mode, data, coords, plan) {
  options <- lapply(recipes, function(recipe) {
    learn <- attr(recipe, "learn") %||% c(size = FALSE, decay = FALSE)
    adaptation <- mode_adaptation(recipe, data, mode)
    shares <- learns_what_labels_share(recipe, adaptation, plan$adapt)
    c(adaptation, list(
      recipe = core_recipe(recipe, data$axes[[mode]], coords[[mode]]),
      learns_size = learn[["size"]], learns_decay = learn[["decay"]] || shares,
      most_dense = most_dense,
      # A search that starts smooth on a rough mode takes everything for noise, and never recovers.
      first_decay = if (plan$rough[mode]) 0 else 1
    ))
  })
  c(options, periodic_ratio = 1 / (2 + 4 * (recipes$usual$margin %||% 0)))
}

# Labels usually have much in common. The search learns how much as it would a decay.
learns_what_labels_share <- function(recipe, adaptation, adapt) {
  dense <- is_plain_identity(recipe) && recipe$size <= most_dense
  dense && adaptation$learns_covariance && !isTRUE(adapt == 0)
}

learned_recipe <- function(recipes, learned) {
  recipe <- recipes[[learned$option]]
  learn <- attr(recipe, "learn")
  fields <- c(if (any(learn)) "size", if (isTRUE(learn["decay"])) c("decay", "knee", "level"))
  recipe[fields] <- learned[fields]
  if (!is_final(recipe)) recipe$transform <- learned$transform
  structure(recipe, learn = NULL)
}

# Rough data hold waves too short for the grid, which the search's functions alias onto longer ones
# and so ring between the levels. Twice as many, combined to give the same values at the levels,
# leave the fit as it is there and interpolate it as kriging would.
dealias_recipe <- function(recipe, axis) {
  extent <- length(axis$coords)
  rough <- !is.null(recipe$margin) && recipe$decay <= 1.5 && recipe$size >= extent
  if (!rough || extent > most_dense || !is_even(axis) || is_continuous(axis)) {
    return(recipe)
  }
  at_levels <- basis_matrix(recipe, axis)
  recipe$transform <- NULL
  recipe$size <- 2L * recipe$size
  finer <- basis_matrix(recipe, axis)
  recipe$transform <- crossprod(finer, solve(tcrossprod(finer), at_levels))
  recipe
}
