# What the stores of cells and of points share. Both have a value, or NA, and a weight at each site.
# Their `folds` (see draw_folds()) refer to positions in the data, which `sites_at()` finds.

site_store <- function(store, methods, data, model) {
  store$methods <- c(methods, list(
    moments = site_moments, training = site_training, held_out = site_held_out,
    reported_folds = function(store) store$folds
  ))
  # The core reads doubles only, and weights may have been given as whole numbers.
  if (!is.null(store$weights) && !is.double(store$weights)) store$weights <- 1 * store$weights
  store$model <- model
  store$summarised <- FALSE
  store$folds <- if (isTRUE(model$folds$count > 0)) assign_folds(model$folds, data)
  store$fold_count <- max(0L, store$folds)
  store
}

readings <- function(store) {
  list(values = store$values, weights = store$weights, extent = store$extent, index = store$index)
}

# Whether the sites lie between the levels by which this array varies.
lies_between <- function(levels, store) {
  any(vapply(store$axes[varying_modes(levels)], is_continuous, NA))
}

# The `readings`, and the `center` that the core is still to take from them.
centred_readings <- function(store, center) {
  if (lies_between(center, store)) {
    store$values <- store$values - store$methods$at_sites(store, center)
    center <- 0
  }
  list(readings = readings(store), center = center)
}

site_moments <- function(store, modes, center, scale) {
  extent <- replace(store$extent * 0L + 1L, modes, store$extent[modes])
  centred <- centred_readings(store, center)
  moments <- cpp_level_moments(centred$readings, extent, centred$center, scale)
  columns <- c(count = 1, weight = 2, mean = 3, variance = 4)
  lapply(columns, function(column) array(moments[, column], extent))
}

site_training <- function(store, fold) {
  store$hidden <- hidden_positions(store$folds, fold)
  store$values[store$methods$sites_at(store, store$hidden)] <- NA
  store
}

site_core <- function(store, center, scale) {
  centred <- centred_readings(store, center)
  standardised <- cpp_standardise(centred$readings, centred$center, scale)
  c(standardised, list(coords = grid_coords(store$axes)))
}

# `units` holds the `training` store, its `center` and `scale`, and the standardised bounds.
site_held_out <- function(store, fold, units) {
  sites <- store$methods$sites_at(store, which(store$folds == fold))
  levels <- store$methods$levels(store, sites)
  scales <- at_levels(units$scale, levels)
  bound <- function(by_site) if (length(by_site) > 0) by_site[sites] else by_site
  unseen <- logical(length(sites))
  for (k in seq_along(store$extent)) {
    empty <- store$methods$empty_levels(units$training, k)
    if (length(empty) > 0) unseen <- unseen | levels[, k] %in% empty
  }
  weights <- store$weights[sites] %||% rep(1, length(sites))
  if (store$model$levels_count_alike) weights <- weights * (min(units$scale) / scales)^2
  centred <- centred_readings(store, units$center)
  list(
    sites = as.double(sites),
    values = (centred$readings$values[sites] - at_levels(centred$center, levels)) / scales,
    weights = weights, unseen = 1 * unseen, scales = scales,
    lower = bound(units$lower), upper = bound(units$upper)
  )
}

# A number, or an array of extent 1 where it is constant, at each row of `levels`.
at_levels <- function(x, levels) {
  if (length(x) == 1) {
    return(rep(c(x), nrow(levels)))
  }
  levels[, dim(x) == 1] <- 1L
  x[levels]
}
