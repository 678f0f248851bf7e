# std_fit() and std_cv() for data that are summarised. Both go on as usual once nodes stand in for
# the grid.

# `settings` lacks only the centre and scale, and `given` holds the bases before their defaults.
fit_summary <- function(data, settings, given, standard, control) {
  if (!is_crossed(data)) settings$basis <- limit_sizes(settings$basis, given, data)
  nuclear <- (settings$lambda > 0) * sum(settings$mode_weights > 0)
  check_memory(data, settings$basis, control, nuclear, summarised = TRUE)
  problem <- summary_problems(data, settings$basis, settings, standard, control)[[1]]
  solve_fit(data, c(settings, problem$standard), control, problem = problem)
}

# The recipes are worked out only if the data are large enough for takes_summary() to ask.
tunes_on_summary <- function(data, given, terms, standard, control) {
  takes_summary(data, usual_recipes(summary_recipes(given, data)), terms, standard, control, 4)
}

cv_summary <- function(data, given, terms, plan, control) {
  plan$recipes <- summary_recipes(given, data)
  usual <- usual_recipes(plan$recipes)
  folds <- summary_folds(plan$folds, data, plan$seed)
  nuclear <- sum(terms$mode_weights > 0)
  check_memory(data, usual, control, nuclear, solvers = folds$count + 1, summarised = TRUE)
  problems <- summary_problems(data, usual, terms, plan$standard, control, folds)
  found <- run_search(problems, data, terms, plan, control)
  fit <- solve_fit(data, found$settings, control, found$fitted, problems[[length(problems)]])
  new_cv(fit, found, folds = length(problems) - 1L)
}

# A reduced mode's nodes serve one family of functions, so it is offered no alternative.
summary_recipes <- function(given, data) {
  recipes <- Map(mode_recipes, given, data$axes, axis_extents(data$axes) == 1)
  usual <- usual_recipes(recipes)
  Map(function(recipes, limited, axis) {
    if (isTRUE(limited$size < recipes$usual$size)) attr(limited, "learn")[["size"]] <- TRUE
    recipes$usual <- limited
    if (keeps_levels(limited, axis)) recipes else recipes["usual"]
  }, recipes, limit_sizes(usual, given, data), data$axes)
}

usual_recipes <- function(recipes) lapply(recipes, `[[`, "usual")
