# Everything that defines a problem but its bases, penalties, centre and scale, checked.
problem_terms <- function(data, penalty, mode_weights, loss, threshold, lower, upper) {
  terms <- list(
    penalty = check_choice(penalty, c("overlapped", "latent"), "penalty"),
    mode_weights = resolve_mode_weights(mode_weights, data$axes),
    loss = check_choice(loss, c("squared", "huber"), "loss"),
    threshold = check_number(threshold, "threshold", min = .Machine$double.xmin, null = TRUE),
    lower = resolve_bound(lower, data, "lower", -Inf),
    upper = resolve_bound(upper, data, "upper", Inf)
  )
  if (terms$loss == "squared" && !is.null(threshold)) {
    abort("`threshold` belongs to Huber's loss. Add `loss = \"huber\"`, or leave it out.")
  }
  if (is_bounded(terms) && any(on_cells(terms$lower, data) > on_cells(terms$upper, data))) {
    abort("`lower` is above `upper`, so the bounds cannot be met.")
  }
  terms
}

resolve_mode_weights <- function(mode_weights, axes) {
  if (is.null(mode_weights)) {
    return(stats::setNames(rep(1 / length(axes), length(axes)), names(axes)))
  }
  given <- lapply(per_mode(mode_weights, axes, "mode_weights"), `%||%`, 0)
  for (weight in given) check_number(weight, "mode_weights", min = 0)
  if (all(unlist(given) == 0)) abort("`mode_weights` must be positive for at least one mode.")
  vapply(given, as.double, 0)
}

resolve_bound <- function(bound, data, arg, absent) {
  bound <- bound %||% absent
  if (!is.numeric(bound) || anyNA(bound) || any(bound == -absent)) {
    abort("`", arg, "` must be a number or a numeric array, with ", absent, " for no bound.")
  }
  bound <- as_levels(bound, data, arg)
  # A table may have no row for a cell.
  replace(bound, is.na(bound), absent)
}

is_bounded <- function(terms) any(is.finite(terms$lower), is.finite(terms$upper))

# A number stays one. Anything else gets the modes of the data, with extent 1 where it is constant.
as_levels <- function(x, data, arg) {
  if (length(x) == 1) as.double(x) else 1 * align_modes(x, data, arg)
}

on_levels <- function(levels, extent) {
  if (length(levels) == 1) c(levels) else broadcast(levels, extent)
}

on_cells <- function(levels, data) on_levels(levels, dim(data$values))

# The problem for the core, which wants values of order 1. Dividing them by `unit` divides lambda
# and the coefficients by the same, and the objective by its square.
core_problem <- function(data, settings) {
  bounds <- core_bounds(data, settings)
  overall <- level_moments(data, NULL, settings$center, settings$scale)
  spread <- sqrt(c(overall$mean^2 + overall$variance))
  if (!is.finite(spread) || (spread < 1e-140 && overall$mean != 0)) {
    abort("The values of `x` are too large or too small to square. Change their units.")
  }
  unit <- c(spread, max(0, bounds$lower, -bounds$upper), 1)
  unit <- unit[unit > 0][1]
  cells <- cpp_standardise(readings(data), settings$center, settings$scale * unit)
  list(
    values = cells$values, weights = cells$weights, unit = unit, axes = data$axes,
    lower = bounds$lower / unit, upper = bounds$upper / unit,
    threshold = (settings$threshold %||% Inf) / unit,
    latent = settings$penalty == "latent", mode_weights = settings$mode_weights
  )
}

core_bounds <- function(data, settings) {
  if (!is_bounded(settings)) {
    return(list(lower = double(), upper = double()))
  }
  center <- on_cells(settings$center, data)
  scale <- on_cells(settings$scale, data)
  Map(function(bound, absent) {
    cells <- rep_len((on_cells(bound, data) - center) / scale, length(data$values))
    replace(cells, data$exclude, absent)
  }, settings[c("lower", "upper")], c(-Inf, Inf))
}

core_bases <- function(basis, axes) {
  Map(function(recipe, axis) {
    if (!is_plain_identity(recipe)) basis_matrix(recipe, axis)
  }, basis, axes)
}
