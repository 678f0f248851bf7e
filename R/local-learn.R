# Learns the local part's covariance by raising its marginal likelihood times the prior. A `process`
# holds a `sample`, the `prior`, its `parameters` so far and their `deviance`.

# Of about 45 observations each. The first number tells readings apart, and the second fixes a few
# dozen variances well enough.
conditionals_for <- c(sketch = 12, final = 32)
optimiser_steps <- c(sketch = 12, final = 45, simpler = 30, fold = 15)

# A rough process, under the likeliest reading of the data. It also notes which mode is `uneven`
# enough to be read as variables.
sketch_process <- function(data, control, readings = candidate_readings(data)) {
  samples <- lapply(readings, local_sample, data = data)
  places <- samples[[1]]$places
  conditionals <- cpp_conditionals(places, conditionals_for[["sketch"]], control$threads)
  rivals <- lapply(samples, sketch_sample, conditionals, data, control)
  likeliest <- rivals[[which.min(vapply(rivals, comparable_deviance, 0, data))]]
  c(likeliest, list(uneven = samples[[length(samples)]]$reading$variables))
}

sketch_sample <- function(sample, conditionals, data, control) {
  sample <- c(sample, list(conditionals = conditionals, modes = local_modes(sample, data$axes)))
  climb(new_process(sample), optimiser_steps[["sketch"]], control)
}

# The plain reading has more parameters and is the slower to settle, so it gets a second chance. It
# also wins a near tie, since it alone has seasons.
price_of_plane <- 5

# The sketch, or the process that reads two of its modes as an image if that is likelier.
choose_plane <- function(sketch, data, control) {
  reading <- plane_reading(sketch, data)
  if (is.null(reading)) {
    return(sketch)
  }
  planar <- sketch_sample(local_sample(data, reading), sketch$sample$conditionals, data, control)
  prefers_plane <- function() planar$deviance + price_of_plane < sketch$deviance
  if (prefers_plane()) {
    sketch <- climb(sketch, optimiser_steps[["final"]], control)
    planar <- climb(planar, optimiser_steps[["simpler"]], control)
  }
  if (prefers_plane()) planar else sketch
}

finish_process <- function(sketch, data, control) {
  process <- choose_plane(sketch, data, control)
  count <- final_conditionals(length(process$sample$values))
  process$sample$conditionals <- cpp_conditionals(process$sample$places, count, control$threads)
  process <- climb(process, optimiser_steps[["final"]], control)
  drop_idle_roughness(add_seasons(drop_idle_loadings(process, control), control), control)
}

# More data have more scales to learn, and can afford it beside their kriging.
final_conditionals <- function(n) conditionals_for[["final"]] * min(max(n / 4e4, 1)^2, 6)

# Learning p parameters from n observations flatters the mean square of those that are held out by
# about 2 p / n, as in Akaike's criterion. Below this p / n, undoing that would not repay its cost.
least_flattering_share <- 0.1

is_flattered <- function(process) {
  length(process$parameters) > least_flattering_share * length(process$sample$values)
}

# By fold, the kernels' numbers as they are learned without it; or NULL if they would hardly change.
relearn_by_fold <- function(process, data, folds, control) {
  if (!is_flattered(process)) {
    return(NULL)
  }
  lapply(seq_len(max(0, folds)), function(fold) {
    training <- on_grid(without_observations(data, hidden_positions(folds, fold)))
    process$sample <- local_sample(training, process$sample$reading)
    count <- conditionals_for[["sketch"]]
    process$sample$conditionals <- cpp_conditionals(process$sample$places, count, control$threads)
    relearned <- climb(process, optimiser_steps[["fold"]], control)
    unname(kernel_numbers(process$prior, relearned$parameters))
  })
}

# Observations that are `left_out` keep their place in the sample, with next to no weight.
relearn_without <- function(process, left_out, control) {
  process$sample$weights[left_out] <- 1e-8
  climb(process, optimiser_steps[["fold"]], control)
}

# Parameters that an `earlier` process had start where it left them.
new_process <- function(sample, earlier = NULL) {
  prior <- local_prior(sample$modes, sample$ranks %||% loading_ranks[[1]])
  parameters <- prior$start
  kept <- intersect(names(parameters), names(earlier$parameters))
  parameters[kept] <- earlier$parameters[kept]
  list(sample = sample, prior = prior, parameters = parameters)
}

penalised_deviance <- function(process, parameters, control, with_gradient = TRUE) {
  prior <- process$prior
  numbers <- kernel_numbers(prior, parameters)
  found <- cpp_deviance(process$sample, prior$layout, numbers, control$threads, with_gradient)
  slopes <- found$gradient * ifelse(prior$log, numbers, 1)
  list(
    parameters = parameters, value = found$value + sum((parameters / prior$sd)^2),
    gradient = c(crossprod(prior$design, slopes)) + 2 * parameters / prior$sd^2
  )
}

climb <- function(process, steps, control) {
  # optim() asks for the value and the gradient in turn, and one pass gives both.
  cache <- new.env()
  at <- function(parameters) {
    if (!identical(parameters, cache$last$parameters)) {
      assign("last", penalised_deviance(process, parameters, control), cache)
    }
    cache$last
  }
  # The box keeps every variance finite, and scaling the deviance keeps the first steps short.
  reach <- process$prior$sd * 3 + 2
  found <- stats::optim(
    process$parameters, function(x) at(x)$value, function(x) at(x)$gradient,
    method = "L-BFGS-B", lower = pmax(-reach, process$prior$least), upper = reach,
    control = list(maxit = steps, lmm = 20, factr = 1e10, fnscale = 30)
  )
  replace(process, c("parameters", "deviance"), list(found$par, found$value))
}
