# The store that holds sums on a grid of nodes in place of the observations.

# Why the model cannot be fitted through a summary, as the end of a sentence, or NULL if it can.
summary_obstacle <- function(model, data) {
  continuous <- vapply(data$axes, is_continuous, NA)
  unreduced <- continuous & !is_reducible(model)
  uncovered <- c(
    "Huber's loss or a family" = model$terms$loss != "squared",
    "`lower` and `upper`" = is_bounded(model$terms),
    "a centre along scattered coordinates" = any(continuous[standardised_modes(model$standard)]),
    "scattered coordinates with a basis other than cosines, Fourier's or B-splines" = any(unreduced)
  )
  if (any(uncovered)) paste0(names(which(uncovered))[1], ". Leave that out, or see ?std_large.")
}

open_summary <- function(data, model) {
  model <- fit_in_memory(model, function(model) {
    list(extent = node_counts(model, data), levels = axis_extents(data$axes))
  })
  reduced <- is_reduced(model, data)
  model$recipes[reduced] <- lapply(model$recipes[reduced], recipes_for_nodes)
  nodes <- Map(mode_nodes, usual_recipes(model), data$axes, reduced)
  job <- list(
    nodes = nodes, origin = summary_origin(data, model), threads = model$control$threads,
    folds = model$folds
  )
  sums <- lapply(Filter(Negate(is.null), sum_data(data, job)), sums_on_nodes, nodes)
  whole <- sums[[1]]
  if (sum(whole$squares) < least_spread^2 && any(whole$values != 0)) abort_unsquarable()
  folds <- Filter(function(fold) sum(fold$counts) < sum(whole$counts), sums[-1])
  list(
    sums = whole, fold_sums = folds, fold_count = length(folds), origin = job$origin,
    axes = node_axes(nodes), grid_cells = prod(distinct_levels(data)), model = model,
    summarised = TRUE,
    methods = list(
      moments = summary_moments, training = summary_training, core = summary_core,
      held_out = summary_held_out, reported_folds = function(store) store$fold_count
    )
  )
}

# Sums are taken about an observation, which keeps the digits that a large offset would cost. Where
# levels may be in different units, only the one nearest zero is safe for all of them.
summary_origin <- function(data, model) {
  if (length(standardised_modes(model$standard)) == 0) {
    return(holding(data)$typical_value(data))
  }
  values <- model$preview()$values
  c(values[which.min(abs(values))], 0)[1]
}

sums_on_nodes <- function(sums, nodes) {
  for (part in c("weights", "values")) {
    sums[[part]] <- cpp_expand(sums[[part]], lapply(nodes, function(x) x$to_nodes[[part]]), 1L)
  }
  sums
}

summary_training <- function(store, fold) {
  store$sums <- Map(`-`, store$sums, store$fold_sums[[fold]])
  store
}

# The observations at each combination of the levels that were kept pool into one cell, which has
# their weight and mean. Their variance about that mean adds to the cells'.
summary_moments <- function(store, modes, center, scale) {
  sums <- store$sums
  pooling <- Map(function(nodes, levels) {
    if (nodes > levels) matrix(1, 1, nodes)
  }, dim(sums$weights), dim(sums$counts))
  weights <- replace(cpp_expand(sums$weights, pooling, 1L), sums$counts == 0, NA)
  means <- cpp_expand(sums$values, pooling, 1L) / weights
  within <- pmax(sums$squares / weights - means^2, 0) / on_levels(scale, dim(means))^2
  pooled <- function(values) cell_store(list(values = values, weights = weights))
  moments <- level_moments(pooled(store$origin + means), modes, center, scale)
  moments$variance <- moments$variance + level_moments(pooled(within), modes)$mean
  moments
}

summary_core <- function(store, center, scale) {
  on_nodes <- function(x) on_levels(x, dim(store$sums$weights))
  overall <- level_moments(store, NULL, center, scale)
  list(
    kind = "summary", coords = grid_coords(store$axes), weights = store$sums$weights,
    values = (store$sums$values - on_nodes(center - store$origin) * store$sums$weights) /
      on_nodes(scale),
    observed = sum(store$sums$counts), weight = c(overall$weight), grid_cells = store$grid_cells,
    squares = c(overall$weight * (overall$mean^2 + overall$variance))
  )
}

# Weighting each standardised error by its scale squared gives the errors in the data's units.
summary_held_out <- function(store, fold, units) {
  store$sums <- store$fold_sums[[fold]]
  held <- summary_core(store, units$center, 1)
  scales <- on_levels(units$scale, dim(held$weights))
  held[c("values", "weights")] <- list(held$values * scales, held$weights * scales^2)
  list(rescaled = held, weight = held$weight, least_scale = min(units$scale))
}
