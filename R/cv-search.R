# Hands the folds to the core's search, and turns its answer into the settings of a fit.
run_search <- function(data, terms, plan, control) {
  held_out <- lapply(seq_len(max(plan$folds)), function(fold) which(plan$folds == fold))
  problems <- lapply(c(held_out, list(NULL)), split_problem, data, terms, plan$standard)
  whole <- problems[[length(problems)]]
  learn_threshold <- terms$loss == "huber" && is.null(terms$threshold)
  options <- c(plan[c("lambda", "mu", "adapt")], whole[c("latent", "mode_weights")], list(
    bases = list(), modes = Map(mode_options, plan$recipes, list(data), seq_along(data$axes)),
    robust = terms$loss == "huber", learn_threshold = learn_threshold
  ))
  found <- cpp_search(problems, options, control)

  if (learn_threshold) terms$threshold <- found$threshold * whole$unit
  basis <- Map(learned_recipe, plan$recipes, found$bases)
  penalties <- found$trials[[found$chosen]][c("lambda", "mu")]
  found$settings <- c(penalties, list(basis = basis), whole$standard, terms)
  found
}

# The problem without the `held_out` cells, which play no part in its centre or scale. The search
# leaves the bounds out, as they slow every fit, and only clamps its predictions to them.
split_problem <- function(held_out, data, terms, standard) {
  training <- data
  if (length(held_out) > 0) {
    training$values[held_out] <- NA
    if (!is.null(data$weights)) training$weights[held_out] <- 0
  }
  standard <- estimate_standardisation(standard, training)
  problem <- core_problem(training, c(standard, terms))
  if (length(held_out) > 0) {
    at <- function(levels) rep_len(on_cells(levels, data), length(data$values))[held_out]
    scales <- at(standard$scale) * problem$unit
    bound <- function(cells) if (length(cells) > 0) cells[held_out] else cells
    problem$held_out <- list(
      offsets = held_out - 1, values = (data$values[held_out] - at(standard$center)) / scales,
      weights = at(data$weights %||% 1), scales = scales,
      lower = bound(problem$lower), upper = bound(problem$upper)
    )
  }
  problem[c("lower", "upper", "standard")] <- list(double(), double(), standard)
  problem
}
