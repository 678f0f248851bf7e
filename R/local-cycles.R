# A long mode with cycles, folded into modes of its own, such as time of day, day and week. The
# Tucker problem on that array finds what the cycles have in common, whatever their shape.

# With fewer turns than this, or fewer steps to a turn, there is nothing to fold.
least_turns <- 4

# The longer cycle is the shortest whose harmonics hold this share of what any cycle's do. One
# within it must hold the second share.
harmonic_shares <- c(outer = 0.97, inner = 0.5)

# Estimated frequencies lie this near a whole multiple of their fundamental, and its period within
# the second number of its estimate, as a share.
harmonic_slack <- 0.15
period_slack <- 0.02

# With more cells, the search on the folded array takes minutes. The kriging still has the cycles.
most_folded_cells <- 2e5

is_harmonic <- function(periods, fundamental) {
  turns <- fundamental / periods
  abs(turns - pmax(round(turns), 1)) < harmonic_slack
}

# The `mode` to fold, the `steps` from its first level to each, and the `extent` of the modes that
# replace it; or NULL if no mode has cycles and levels that lie whole steps apart.
plan_folding <- function(process, data) {
  seasons <- learned_seasons(process, data)
  is_affordable <- holding(data)$crossed(data) && length(data$values) <= most_folded_cells
  if (nrow(seasons) == 0 || !is_affordable) {
    return(NULL)
  }
  mode <- seasons$mode[which.max(seasons$weight)]
  axis <- data$axes[[mode]]
  step <- if (is_even(axis)) mean(axis_steps(axis)) else min(axis_steps(axis))
  steps <- (axis$coords - min(axis$coords)) / step
  if (max(abs(steps - round(steps))) > 1 / 4 || max(steps) > 2 * length(steps)) {
    return(NULL)
  }
  folding <- list(mode = mode, steps = round(steps), extent = max(round(steps)) + 1)
  seasons <- seasons[seasons$mode == mode, ]
  series <- matrix(folded_cells(data$values, folding), folding$extent)
  cycles <- nested_cycles(seasons$period / step, seasons$weight, series)
  if (length(cycles) > 0) {
    turns <- ceiling(folding$extent / max(cycles))
    c(folding[1:2], list(extent = c(cycles / c(1, cycles)[seq_along(cycles)], turns), step = step))
  }
}

# One or two whole numbers of steps, the second a multiple of the first. `series` has a column for
# each fibre.
nested_cycles <- function(periods, weights, series) {
  usable <- periods[periods >= least_turns & periods <= nrow(series) / least_turns]
  cycles <- sort(unique(vapply(usable, likeliest_lag, 0, series)))
  held <- vapply(cycles, function(cycle) sum(weights[is_harmonic(periods, cycle)]), 0)
  outer <- cycles[held >= harmonic_shares[["outer"]] * max(held, 0)][1]
  inner <- outer %% cycles == 0 & cycles <= outer / 3 &
    held >= harmonic_shares[["inner"]] * max(held, 0)
  c(utils::tail(cycles[inner], 1), stats::na.omit(outer))
}

# The whole lag near `period` at which the series differ least from themselves.
likeliest_lag <- function(period, series) {
  lags <- seq(floor(period * (1 - period_slack)), ceiling(period * (1 + period_slack)))
  differences <- vapply(lags, function(lag) mean(diff(series, lag)^2, na.rm = TRUE), 0)
  c(lags[which.min(differences)], round(period))[1]
}

# An array like the data's, with the folded modes first. Steps that have no level are `empty`.
folded_cells <- function(x, folding, empty = NA) {
  rows <- matrix(empty, prod(folding$extent), length(x) / length(folding$steps))
  rows[folding$steps + 1, ] <- unfold(x, folding$mode)
  array(rows, c(folding$extent, dim(x)[-folding$mode]))
}

unfolded_cells <- function(x, folding, data) {
  rows <- matrix(x, prod(folding$extent))[folding$steps + 1, , drop = FALSE]
  refold(rows, folding$mode, dim(data$values))
}

folded_data <- function(data, folding) {
  names <- make.unique(c(names(data$axes), rep("cycle", length(folding$extent))))
  names <- stats::setNames(nm = utils::tail(names, length(folding$extent)))
  axes <- c(Map(ordered_axis, names, lapply(folding$extent, seq_len)), data$axes[-folding$mode])
  folded <- new_data(axes, list(form = "array"))
  folded$values <- folded_cells(data$values, folding)
  if (!is.null(data$weights)) folded$weights <- folded_cells(data$weights, folding, 0)
  folded
}

# The `folding` gains the `settings` that a search finds, and its `misses` on the same `folds`.
tune_cycles <- function(folding, data, folds, control) {
  folded <- folded_data(data, folding)
  positions <- array(seq_along(folded$values), dim(folded$values))
  moved <- unfolded_cells(positions, folding, data)
  hidden <- lapply(attr(folds, "hidden"), function(cells) moved[cells])
  folds_there <- structure(folded_cells(folds, folding, 0L), hidden = if (length(hidden)) hidden)
  cv <- tune(folded, folded, plain_plan(folded, folds_there, control))
  misses <- replace(folded$values, scored_positions(cv$folds), cv$misses)
  attr(cv$fit$basis, "learned") <- NULL
  c(folding, list(settings = fit_settings(cv$fit), misses = misses[moved[scored_positions(folds)]]))
}

# The folded fit on the grid of the data, with its duality `gap`.
cycle_field <- function(cycles, data, control) {
  fit <- solve_settings(folded_data(data, cycles), cycles$settings, control)
  field <- evaluate_values(fit, own_sites(fit$data))
  c(list(field = unfolded_cells(field, cycles, data)), fit[c("gap", "iterations")])
}
