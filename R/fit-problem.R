# Everything that defines a problem but its bases, penalties, centre and scale, checked.
problem_terms <- function(data, penalty, mode_weights, loss, threshold, lower, upper) {
  terms <- list(
    penalty = check_choice(penalty, c("overlapped", "latent"), "penalty"),
    mode_weights = resolve_mode_weights(mode_weights, data$axes),
    loss = check_choice(loss, c("squared", "huber", intersect(loss, "deviance")), "loss"),
    threshold = check_number(threshold, "threshold", min = .Machine$double.xmin, null = TRUE),
    lower = resolve_bound(lower, data, "lower", -Inf),
    upper = resolve_bound(upper, data, "upper", Inf)
  )
  if (terms$loss != "huber" && !is.null(threshold)) {
    abort("`threshold` belongs to Huber's loss. Add `loss = \"huber\"`, or leave it out.")
  }
  extent <- pmax(dim(terms$lower) %||% 1, dim(terms$upper) %||% 1)
  if (any(on_levels(terms$lower, extent) > on_levels(terms$upper, extent))) {
    abort("`lower` is above `upper`, so the bounds cannot be met.")
  }
  terms
}

# The `terms` with the `family`, and with the arguments that were `given` for the linear predictor.
generalised_terms <- function(terms, data, given, scale) {
  family <- given$family <- check_family(given$family)
  if (length(c(family, data$terms)) > 0 && is_bounded(terms)) {
    abort("`lower` and `upper` cannot be combined with `family`, `covariates` or `offset`.")
  }
  check_family_loss(family, terms$loss, scale)
  if (!is.null(family)) {
    check_family_values(data, family)
    terms[c("loss", "family")] <- list("deviance", family)
  }
  c(terms, list(given = given))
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
  bound <- in_data_unit(bound %||% absent, data, arg)
  if (!is.numeric(bound) || anyNA(bound) || any(bound == -absent)) {
    abort("`", arg, "` must be a number or a numeric array, with ", absent, " for no bound.")
  }
  bound <- as_levels(bound, data, arg)
  # A table may have no row for a cell.
  replace(bound, is.na(bound), absent)
}

in_data_unit <- function(x, data, arg) {
  if (is.null(unit_of(x))) x else unclass(in_unit(x, data$source$unit, paste0("`", arg, "`")))
}

is_bounded <- function(terms) any(is.finite(terms$lower), is.finite(terms$upper))

# A number stays one. Anything else gets the modes of the data, with extent 1 where it is constant.
as_levels <- function(x, data, arg) {
  if (length(x) == 1) {
    return(as.double(x))
  }
  x <- 1 * align_modes(x, data, arg)
  if (arg != "center") check_has_levels(data$axes[varying_modes(x)], arg)
  x
}

check_has_levels <- function(axes, arg) {
  for (axis in Filter(is_continuous, axes)) {
    abort(
      "Mode ", quote_names(axis$name), " has scattered coordinates, so it has no levels for `", arg,
      "` to vary by. Leave that mode out of `", arg, "`."
    )
  }
}

on_levels <- function(levels, extent) {
  if (length(levels) == 1) c(levels) else broadcast(levels, extent)
}

on_cells <- function(levels, data) on_levels(levels, axis_extents(data$axes))

# What a store has to serve: by mode, `recipes` at their largest (the `usual`, and any alternatives)
# and whether their size is `open`; the `terms`, the `standard` centre and scale, and the plan of
# the `folds`; how many `nuclear` norms there are; and whether a search `tunes` it. If the
# `levels_count_alike`, held-out misses count in units of the scale.
new_model <- function(recipes, open, terms, standard, folds, nuclear, tunes, preview, control) {
  c(as.list(environment()), levels_count_alike = FALSE)
}

# The model of a fit whose settings are all known.
stated_model <- function(data, settings, control, open = FALSE, folds = list(count = 0)) {
  standard <- settings[c("center", "scale")]
  local <- carried_local_part(learned_parts(settings), data, settings$center)
  if (!is.null(local)) standard$local <- local_centring(local, data, settings, control)
  new_model(
    recipes = lapply(settings$basis, function(basis) list(usual = basis)),
    open = rep_len(open, length(data$axes)), terms = settings,
    standard = standard, folds = folds,
    nuclear = (settings$lambda > 0) * sum(settings$mode_weights > 0), tunes = FALSE,
    preview = lazily(preview_store(data)), control = control
  )
}

# The problem without the observations that `fold` hides, which play no part in its centre or scale.
# Fold 0 hides none. The core wants values of order 1. Dividing them by `unit` divides lambda and
# the coefficients by the same, and the objective by its square.
pose_problem <- function(fold, store) {
  if (!is.null(store$model$terms$family)) {
    return(pose_deviance(store))
  }
  methods <- store$methods
  training <- if (fold > 0) methods$training(store, fold) else store
  standard <- estimate_standardisation(store$model$standard, training)
  bounds <- standard_bounds(store, standard)
  unit <- problem_unit(training, standard, bounds)
  units <- list(training = training, center = standard$center, scale = standard$scale * unit)
  units <- c(units, lapply(bounds, `/`, unit))
  problem <- list(
    store = methods$core(training, units$center, units$scale), lower = units$lower,
    upper = units$upper, unit = unit, standard = standard, summarised = store$summarised,
    control = store$model$control, offset = double()
  )
  if (fold > 0) problem$held_out <- methods$held_out(store, fold, units)
  problem
}

# Squares of values this small are within a few powers of ten of underflow.
least_spread <- 1e-140

abort_unsquarable <- function() {
  abort("The values of `x` are too large or too small to square. Change their units.")
}

# The root mean square or, if that is 0, how far the bounds lie from it.
problem_unit <- function(store, standard, bounds) {
  overall <- level_moments(store, NULL, standard$center, standard$scale)
  spread <- sqrt(c(overall$mean^2 + overall$variance))
  if (!is.finite(spread) || (spread < least_spread && overall$mean != 0)) abort_unsquarable()
  units <- c(spread, max(0, bounds$lower, -bounds$upper), 1)
  units[units > 0][1]
}

# At each site of the store, or empty if there are none.
standard_bounds <- function(store, standard) {
  terms <- store$model$terms
  if (!is_bounded(terms)) {
    return(list(lower = double(), upper = double()))
  }
  at_sites <- function(levels) store$methods$at_sites(store, levels)
  center <- at_sites(standard$center)
  scale <- at_sites(standard$scale)
  Map(function(bound, absent) {
    by_site <- rep_len((at_sites(bound) - center) / scale, length(store$values))
    replace(by_site, store$exclude, absent)
  }, terms[c("lower", "upper")], c(-Inf, Inf))
}

# The loss and the norm as the core reads them, for values that were divided by `unit`.
core_terms <- function(terms, unit) {
  list(
    loss = if (is.null(terms$family)) terms$loss else family_name(terms$family),
    threshold = (terms$threshold %||% Inf) / unit,
    learns_threshold = terms$loss == "huber" && is.null(terms$threshold),
    latent = terms$penalty == "latent", mode_weights = terms$mode_weights
  )
}
