# Learns the local part's covariance by raising its marginal likelihood times the prior. A `process`
# holds a `sample`, the `prior`, its `parameters` so far and their `deviance`.

# Of about 45 observations each. The first number tells readings apart, and the second fixes a few
# dozen variances well enough.
conditionals_for <- c(sketch = 12, final = 32)
optimiser_steps <- c(sketch = 12, final = 45)

# A rough process, under the likeliest reading of the data. It also notes which mode is `uneven`
# enough to be read as variables.
sketch_process <- function(data, control) {
  samples <- lapply(candidate_readings(data), local_sample, data = data)
  places <- samples[[1]]$places
  conditionals <- cpp_conditionals(places, conditionals_for[["sketch"]], control$threads)
  rivals <- lapply(samples, function(sample) {
    sample <- c(sample, list(conditionals = conditionals, modes = local_modes(sample, data$axes)))
    climb(new_process(sample), optimiser_steps[["sketch"]], control)
  })
  likeliest <- rivals[[which.min(vapply(rivals, comparable_deviance, 0, data))]]
  c(likeliest, list(uneven = samples[[length(samples)]]$reading$variables))
}

finish_process <- function(process, control) {
  count <- conditionals_for[["final"]]
  process$sample$conditionals <- cpp_conditionals(process$sample$places, count, control$threads)
  add_seasons(climb(process, optimiser_steps[["final"]], control), control)
}

# Parameters that an `earlier` process had start where it left them.
new_process <- function(sample, earlier = NULL) {
  prior <- local_prior(sample$modes)
  parameters <- prior$start
  kept <- intersect(names(parameters), names(earlier$parameters))
  parameters[kept] <- earlier$parameters[kept]
  list(sample = sample, prior = prior, parameters = parameters)
}

penalised_deviance <- function(process, parameters, control) {
  prior <- process$prior
  numbers <- kernel_numbers(prior, parameters)
  found <- cpp_deviance(process$sample, prior$layout, numbers, control$threads)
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
    method = "L-BFGS-B", lower = -reach, upper = reach,
    control = list(maxit = steps, lmm = 20, factr = 1e10, fnscale = 30)
  )
  replace(process, c("parameters", "deviance"), list(found$par, found$value))
}
