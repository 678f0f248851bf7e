# Hands the folds to the core's search, and turns its answer into the settings of a fit.
# `problems` has one for each fold, and last that for all the observations.
run_search <- function(problems, data, terms, plan, control) {
  whole <- problems[[length(problems)]]
  learn_threshold <- terms$loss == "huber" && is.null(terms$threshold)
  shared <- list(data = data, problem = whole, adapt = plan$adapt)
  modes <- Map(mode_options, plan$recipes, seq_along(data$axes), MoreArgs = shared)
  options <- c(plan[c("lambda", "mu", "adapt")], whole[c("latent", "mode_weights")], list(
    bases = list(), modes = modes, robust = terms$loss == "huber", learn_threshold = learn_threshold
  ))
  found <- cpp_search(problems, options, control)

  if (learn_threshold) terms$threshold <- found$threshold * whole$unit
  basis <- Map(learned_recipe, plan$recipes, found$bases)
  if (is.null(whole$summary) && !isTRUE(plan$adapt == 0)) {
    basis <- Map(dealias_recipe, basis, data$axes)
  }
  penalties <- found$trials[[found$chosen]][c("lambda", "mu")]
  found$settings <- c(penalties, list(basis = basis), whole$standard, terms)
  found
}

# The problem without the cells that `fold` hides, which play no part in its centre or scale. Fold 0
# hides none. The search leaves the bounds out, as they slow every fit, and only clamps to them.
split_problem <- function(fold, data, terms, plan) {
  training <- if (fold > 0) without_cells(data, hidden_cells(plan$folds, fold)) else data
  standard <- estimate_standardisation(plan$standard, training)
  problem <- core_problem(training, c(standard, terms))
  if (fold > 0) {
    held_out <- which(plan$folds == fold)
    at <- function(levels) {
      cells <- on_cells(levels, data)
      if (length(cells) == 1) rep(cells, length(held_out)) else cells[held_out]
    }
    scales <- at(standard$scale) * problem$unit
    bound <- function(cells) if (length(cells) > 0) cells[held_out] else cells
    problem$held_out <- list(
      offsets = held_out - 1, values = (data$values[held_out] - at(standard$center)) / scales,
      weights = at(data$weights %||% 1), unseen = 1 * in_empty_slice(held_out, training),
      scales = scales, lower = bound(problem$lower), upper = bound(problem$upper)
    )
  }
  problem[c("lower", "upper", "standard")] <- list(double(), double(), standard)
  problem
}

in_empty_slice <- function(cells, data) {
  extent <- dim(data$values)
  inside <- logical(length(cells))
  for (k in seq_along(extent)) {
    empty <- cpp_empty_levels(data$values, k)
    if (length(empty) > 0) inside <- inside | arrayInd(cells, extent)[, k] %in% empty
  }
  inside
}
