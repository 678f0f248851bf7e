# Hands the folds to the core's search, and turns its answer into the settings of a fit. `plan` has
# the `lambda`, `mu` and `adapt` that the user fixed, and which modes start `rough`. The search
# leaves the bounds out, as they slow every fit, and only clamps its predictions to them.
run_search <- function(store, data, plan) {
  model <- store$model
  problems <- lapply(c(seq_len(store$fold_count), 0), pose_problem, store)
  whole <- problems[[length(problems)]]
  shared <- list(data = data, coords = whole$store$coords, plan = plan)
  modes <- Map(mode_options, model$recipes, seq_along(data$axes), MoreArgs = shared)
  options <- c(plan, core_terms(model$terms, unit = 1), list(modes = modes))
  found <- cpp_search(problems, options, model$control)

  terms <- model$terms
  if (options$learns_threshold) terms$threshold <- found$threshold * whole$unit
  basis <- Map(learned_recipe, model$recipes, found$bases)
  if (!isTRUE(plan$adapt == 0)) basis <- Map(dealias_recipe, basis, data$axes)
  penalties <- found$candidates[[found$chosen]][c("lambda", "mu")]
  settings <- c(penalties, list(basis = basis), whole$standard, terms)
  c(found, list(problem = whole, settings = settings))
}
