# From the search's result to the fit: the local part's share, and the floor.

# `found` gains the held-out `misses` and `error` of the whole model, and the `learned`
# parts that its basis carries. The local part is `offered` a saved process, with its numbers
# `by_fold` and any rival `plane` and `folding`, or else NULL.
complete_search <- function(found, data, offered, defaults) {
  store <- found$store
  found$learned <- list(sets_aside = defaults$sets_aside)
  found$error <- found$candidates[[found$chosen]]$error
  found$misses <- as.double(if (has_misses(store)) chosen_misses(found))
  if (!has_misses(store) || store$model$terms$loss != "squared") {
    return(found)
  }
  if (!is.null(offered)) found <- mix_local_part(found, data, offered)
  piece <- holding(data)$piece(data)
  scored <- scored_positions(store$folds)
  weights <- piece$weights[scored] %||% rep(1, length(scored))
  error <- function(misses) root_mean_square(misses, weights)
  if (defaults$floor) found <- learn_floor(found, piece$values, scored, error)
  replace(found, "error", error(found$misses))
}

mix_local_part <- function(found, data, offered) {
  store <- found$store
  cycles <- offered$folding
  if (!is.null(cycles)) cycles <- tune_cycles(cycles, data, store$folds, store$model$control)
  known <- cbind(tucker = found$misses, cycles = cycles$misses)
  mixed <- validate_parts(offered, store, data, known, least_part_gain * found$gain_unit)
  fields <- mixed$shares[names(mixed$shares) != "tucker"]
  if (length(fields) == 0) {
    return(found)
  }
  share <- 1 - sum(mixed$shares[names(mixed$shares) == "tucker"])
  found$misses <- mixed$misses
  found$learned$local <- list(
    share = share, fields = fields, center = found$settings$center,
    cycles = if ("cycles" %in% names(fields)) cycles[names(cycles) != "misses"],
    plane = if ("plane" %in% names(fields)) offered$plane
  )
  replace(found, "settings", list(leave_share(found$settings, share, found$problem$unit)))
}

# Noise about zero, as in a spectrum's baseline, leaves negative values that hold less than this
# share of the sum of squares.
most_negative_share <- 0.01

# Predictions of values that are hardly ever negative are held at zero if that lowers the held-out
# `error`. Without a held-out prediction below zero, only observations of exactly zero speak for it.
learn_floor <- function(found, values, scored, error) {
  seen <- values[!is.na(values)]
  if (root_mean_square(pmin(seen, 0)) > sqrt(most_negative_share) * root_mean_square(seen)) {
    return(found)
  }
  floored <- pmin(found$misses, values[scored])
  gain <- error(found$misses) - error(floored)
  if (gain > 0 || gain == 0 && min(seen) == 0) {
    found$learned$floor <- 0
    found$misses <- floored
  }
  found
}

# Of numbers that may be too small or too large to square.
root_mean_square <- function(x, weights = rep(1, length(x))) {
  unit <- max(abs(x), .Machine$double.xmin)
  unit * sqrt(stats::weighted.mean((x / unit)^2, weights))
}

# The Tucker part is left 1 - share of the signal, and so that share of its prior variance. A lambda
# as large as the data's spread leaves it nothing.
leave_share <- function(settings, share, unit) {
  if (share == 1) {
    return(replace(settings, c("lambda", "mu"), list(1e3 * unit, 0)))
  }
  replace(settings, "mu", settings$mu / (1 - share))
}

solve_tuned <- function(found, data, control) {
  settings <- found$settings
  attr(settings$basis, "learned") <- found$learned
  share <- found$learned$local$share
  if (is.null(share)) {
    return(solve_problem(found$problem, settings, data, start = found$coefficients))
  }
  start <- (1 - share) * found$problem$unit * found$coefficients
  solve_settings(data, settings, control, start = start)
}
