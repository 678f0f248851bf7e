# The effects of covariates, by generalised least squares under the local part's process. With
# K for its covariance, they are (X' K^-1 X)^-1 X' K^-1 y, and that inverse is their covariance. The
# process is learned from what they leave, so the two take turns. Under a family each turn is also a
# step of Fisher scoring.

# The working response of counts has settled by then to well within its noise.
predictor_rounds <- c(gaussian = 2, other = 5)

# The `effects`, their `covariance`, the covariates' `means`, and the linear `predictor` by value.
learn_predictor <- function(data, family, control) {
  predictor <- starting_predictor(data, family)
  found <- ordinary_effects(data, family, predictor)
  rounds <- predictor_rounds[[if (is.null(family)) "gaussian" else "other"]]
  process <- NULL
  for (round in seq_len(rounds)) {
    known <- known_by_value(data, found)
    working <- working_data(data, family, predictor, known)
    seen <- process_grid(working, control)
    process <- follow_values(process, seen, control)
    if (length(found$effects) > 0) {
      if (round == rounds) process <- finish_process(process, seen, control)
      found <- generalised_effects(found, process, data, working, control, round == rounds)
    }
    if (!is.null(family)) {
      known <- known_by_value(data, found)
      working <- working_data(data, family, predictor, known)
      predictor <- known + kriged_values(process, working, control)
    }
  }
  c(found, list(predictor = predictor))
}

# The offset plus the covariates' part, which is zero at their means.
known_part <- function(offsets, columns, found) {
  centred <- Map(function(x, mean, effect) (x - mean) * effect, columns, found$means, found$effects)
  Reduce(`+`, c(offsets, centred), 0)
}

known_by_value <- function(data, found) {
  by_value <- lapply(data$terms, function(terms) lapply(term_columns(terms), column_by_value, data))
  known <- known_part(by_value$offset, by_value$covariates, found)
  rep_len(known, length(holding(data)$piece(data)$values))
}

covariates_by_value <- function(data) {
  lapply(term_columns(data$terms$covariates), column_by_value, data)
}

ordinary_effects <- function(data, family, predictor) {
  columns <- covariates_by_value(data)
  if (length(columns) == 0) {
    return(list())
  }
  found <- list(means = double(length(columns)), effects = double(length(columns)))
  piece <- holding(data)$piece(working_data(data, family, predictor, known_by_value(data, found)))
  seen <- which(!is.na(piece$values))
  design <- do.call(cbind, lapply(columns, `[`, seen))
  means <- colMeans(design)
  weights <- piece$weights[seen] %||% rep(1, length(seen))
  effects <- stats::lm.wfit(cbind(1, sweep(design, 2, means)), piece$values[seen], weights)
  effects <- effects$coefficients[-1]
  if (anyNA(effects)) abort_constant_covariates(names(columns)[is.na(effects)])
  list(effects = effects, means = means)
}

# The `process` learned anew, or further, from the values that are now `seen`. It takes all levels
# alike. A centre for each would swallow the effect of whatever is constant within it, and variances
# or loadings fitted to few observations would make the effects look too sure.
follow_values <- function(process, seen, control) {
  if (is.null(process)) {
    readings <- lapply(candidate_readings(seen, by_level = FALSE), c, alike = TRUE)
    return(sketch_process(seen, control, readings))
  }
  fresh <- local_sample(seen, process$sample$reading)
  process$sample[names(fresh)] <- fresh
  process$sample$modes[[1]]$least_noise <- fresh$least_noise
  climb(new_process(process$sample, process), optimiser_steps[["fold"]], control)
}

# Effects are differences between krigings, which must be closer than a fit needs.
effect_tolerance <- 1e-8

# `found` with the effects that the `working` data leave added to it, and in the `last` round their
# covariance.
generalised_effects <- function(found, process, data, working, control, last) {
  sample <- process$sample
  design <- cbind(1, vapply(Map(`-`, covariates_by_value(data), found$means), function(column) {
    values <- 0 * single_values(working) + by_single_value(working, column)
    process_grid(holding(working)$with_values(working, values), control)$values[sample$cells]
  }, sample$values))
  solved <- generalised_least_squares(process, design, control)
  scale <- sample$standard$scale
  found$effects <- found$effects + scale * solved$effects
  if (last) {
    jackknifed <- jackknife_variances(process, design, control) / diag(solved$covariance)
    doubt <- scale * pmax(small_sample_factors(data), sqrt(jackknifed))
    found$covariance <- outer(doubt, doubt) * solved$covariance
  }
  found
}

# The `effects` of all but the first column of the `design`, and their `covariance`.
generalised_least_squares <- function(process, design, control) {
  sample <- process$sample
  numbers <- kernel_numbers(process$prior, process$parameters)
  control$tol <- effect_tolerance
  duals <- apply(design, 2, function(column) {
    sample$values <- column
    cpp_krige(sample, process$prior$layout, numbers, control, FALSE)$dual
  })
  sizes <- sqrt(colSums(design * duals))
  information <- crossprod(design, duals) / outer(sizes, sizes)
  covariance <- solve((information + t(information)) / 2) / outer(sizes, sizes)
  list(
    effects = (covariance %*% crossprod(duals, sample$values))[-1],
    covariance = covariance[-1, -1, drop = FALSE]
  )
}

# A process that is learned from few observations may take their noise for signal, and then rests
# the effects on a few close pairs. Leaving out each of some groups of observations shows that.
jackknife_variances <- function(process, design, control) {
  if (!is_flattered(process)) {
    return(0)
  }
  group <- with_seed(1, sample(rep_len(seq_len(jackknife_groups), nrow(design))))
  effects <- do.call(cbind, lapply(seq_len(jackknife_groups), function(left_out) {
    relearned <- relearn_without(process, group == left_out, control)
    generalised_least_squares(relearned, design, control)$effects
  }))
  (1 - 1 / jackknife_groups) * rowSums((effects - rowMeans(effects))^2)
}

# The process is only estimated. For p effects and a mean that rest on m independent units, its
# variance is too small by (m - p - 1) / m, and Student's distribution has a variance of
# (m - p - 1) / (m - p - 3). The units are the levels of a covariate that is constant within them,
# and otherwise about half the observations, the rest going to each subject's curve.
small_sample_factors <- function(data) {
  columns <- term_columns(data$terms$covariates)
  units <- vapply(columns, function(column) {
    if (length(varying_modes(column)) == 1) sum(!is.na(column)) else observed_count(data) / 2
  }, 0)
  sqrt(units / pmax(units - length(columns) - 3, 1))
}

# By value of the piece.
kriged_values <- function(process, data, control) {
  seen <- process_grid(data, control)
  field <- local_field(saved_process(process, seen), seen, list(), control)$field
  values_by_piece(data, interpolate_levels(field, list(data = seen), own_sites(data)))
}

# From a value at each of the data's own sites to one for each value of their piece.
values_by_piece <- function(data, values) {
  c(if (holding(data)$crossed(data)) values else by_observation(data, values))
}

# The fit with what `found` says of its terms, and the arguments that were `given` for them.
with_effects <- function(fit, found, given) {
  parts <- list(
    effects = found$effects, effects_covariance = found$covariance, covariate_means = found$means
  )
  parts <- Filter(Negate(is.null), c(given, parts))
  replace(fit, names(parts), parts)
}

fit_effects <- function(fit) list(effects = fit[["effects"]], means = fit$covariate_means)
