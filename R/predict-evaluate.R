# The fit at `sites`, in the units of the data or on the scale of its `link`: an array for a grid, a
# vector for points.
evaluate_fit <- function(fit, sites, orders = integer(length(sites$at)), link = FALSE) {
  if (any(lengths(sites$at) == 0)) {
    return(if (sites$crossed) array(0, lengths(sites$at)) else numeric())
  }
  evaluate <- if (is_linked(fit)) evaluate_linked else evaluate_on_scale
  if (link) evaluate <- linear_predictor
  values <- evaluate(fit, sites, orders)
  values[blank_cells(fit, sites)] <- NA
  values
}

# On the scale that was fitted. The `posterior` is needed only beyond the range of the bases.
evaluate_on_scale <- function(fit, sites, orders = 0, posterior = fit_posterior(fit)) {
  if (any(orders > 0)) {
    return(evaluate_derivative(fit, sites, orders))
  }
  if (is.null(sites$asked)) {
    return(evaluate_values(fit, sites))
  }
  clamp_at_sites(values_beyond_range(evaluate_values(fit, sites), posterior, sites), fit, sites)
}

# On a large grid, one more pass over the result would cost a tenth of the time. So the products
# apply a single centre and scale themselves.
evaluate_values <- function(fit, sites) {
  units <- units_at(fit, sites)
  orders <- integer(length(sites$at))
  if (sites$crossed && all(lengths(units) == 1) && !is_bounded(units)) {
    model <- model_at(fit, sites)
    return(expand_on_grid(model, sites$at, orders, fit$control$threads, units))
  }
  # Passed straight on, the expansion has no other owner and is rescaled without a copy.
  cpp_restore_units(expand_coefficients(fit, sites, orders), units, fit$control$threads)
}

# W multiplied by the bases, before the centre and scale.
expand_coefficients <- function(fit, sites, orders) {
  expand <- if (sites$crossed) expand_on_grid else expand_at_points
  expand(model_at(fit, sites), sites$at, orders, fit$control$threads)
}

# The coefficients and bases, compressed to their ranks if there are enough sites to repay that.
model_at <- function(fit, sites) {
  model <- list(core = fit$coefficients, bases = fit$basis, axes = fit$data$axes)
  large_grid <- sites$crossed && prod(lengths(sites$at)) > 8 * length(model$core)
  worthwhile <- large_grid || max(lengths(sites$at)) >= 1000
  if (worthwhile) compress_model(model, fit$ranks) else model
}

# A plain identity picks slices of the core, where any other basis multiplies it. Modes for which
# `at` is NULL are left alone.
expand_on_grid <- function(model, at, orders, threads, units = list(center = 0, scale = 1)) {
  core <- model$core
  factors <- vector("list", length(at))
  gain <- c(units$scale)
  for (k in which(lengths(at) > 0)) {
    if (is_plain_identity(model$bases[[k]])) {
      gain <- gain * sqrt(dim(core)[k])
      core <- take_levels(core, k, grid_position(model$axes[[k]], at[[k]]))
    } else {
      factors[[k]] <- basis_matrix(model$bases[[k]], model$axes[[k]], at[[k]], orders[k])
    }
  }
  multiplied <- which(lengths(factors) > 0)
  if (length(multiplied) == 0) {
    return(c(units$center) + gain * core)
  }
  factors[[multiplied[1]]] <- gain * factors[[multiplied[1]]]
  expand_about(c(units$center), core, factors, threads)
}

# Each factor gains a constant function, and the core holds `center` where those meet.
expand_about <- function(center, core, factors, threads) {
  if (center == 0) {
    return(cpp_expand(core, factors, threads))
  }
  has_factor <- lengths(factors) > 0
  inside <- lapply(dim(core), seq_len)
  corner <- replace(inside, has_factor, dim(core)[has_factor] + 1)
  padded <- array(0, dim(core) + has_factor)
  padded <- do.call(`[<-`, c(list(padded), inside, list(core)))
  padded <- do.call(`[<-`, c(list(padded), corner, center))
  factors[has_factor] <- lapply(factors[has_factor], cbind, 1)
  cpp_expand(padded, factors, threads)
}

take_levels <- function(x, k, levels) take(x, replace(lapply(dim(x), seq_len), k, list(levels)))

# `units` holds any of the centre, scale and bounds.
restore_units <- function(fit, values, units) {
  neutral <- list(center = 0, scale = 1, lower = -Inf, upper = Inf)
  cpp_restore_units(values, utils::modifyList(neutral, units), fit$control$threads)
}

# Leibniz's rule for center + scale * expansion. Only modes along which the scale varies can pass
# any of their order to it.
evaluate_derivative <- function(fit, sites, orders) {
  passable <- orders * (seq_along(orders) %in% varying_modes(fit$scale))
  splits <- as.matrix(expand.grid(lapply(passable, seq, from = 0)))
  total <- interpolate_levels(fit$center, fit, sites, orders)
  for (i in seq_len(nrow(splits))) {
    passed <- splits[i, ]
    scale <- prod(choose(orders, passed)) * interpolate_levels(fit$scale, fit, sites, passed)
    term <- expand_coefficients(fit, sites, orders - passed)
    total <- restore_units(fit, term, list(center = total, scale = scale))
  }
  follow_bounds(total, fit, sites, orders)
}

# Where the function is clamped to a bound, its derivative is the bound's.
follow_bounds <- function(derivative, fit, sites, orders) {
  if (!is_bounded(clamping_bounds(fit))) {
    return(derivative)
  }
  values <- evaluate_fit(fit, sites)
  in_full <- function(bound, orders) {
    x <- interpolate_levels(bound, fit, sites, orders, cubic = FALSE)
    if (sites$crossed) broadcast(x, dim(values)) else rep_len(x, length(values))
  }
  for (bound in clamping_bounds(fit)) {
    clamped <- which(values == in_full(bound, 0 * orders))
    derivative[clamped] <- in_full(bound, orders)[clamped]
  }
  derivative
}
