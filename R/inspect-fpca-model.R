# The mixed model behind std_fpca(). In units of the `scale`, a subject's observations are the mean,
# plus the eigenfunctions times independent scores of variance `values`, plus `noise`.

# The model has its `curves`, the mean and then the eigenfunctions, as columns on the grid of its
# `axes`, and the `fit` and `mode` that it came from.
curve_model <- function(fit, mode) {
  axes <- quadrature_axes(fit$data$axes[-mode])
  model <- list(fit = fit, mode = mode, axes = axes, scale = variable_scales(fit, mode))
  span <- fitted_span(model)
  model$curves <- span$curves
  observed <- subject_observations(model, linear_data(fit))
  found <- refine_covariance(unshrunk_covariance(span$variances, observed), observed)
  parts <- eigen(found$covariance, symmetric = TRUE)
  functions <- span$curves[, -1, drop = FALSE]
  turned <- functions %*% parts$vectors
  turned <- turned * rep(apply(turned, 2, leading_sign), each = nrow(turned))
  model$curves <- cbind(span$curves[, 1] + functions %*% found$mean, turned)
  c(model, list(values = pmax(parts$values, 0), noise = found$noise))
}

# The fit's scale if it is by variable, or that of the data if the fit's is of their logarithms.
variable_scales <- function(fit, mode) {
  modes <- varying_modes(fit$scale)
  if (length(modes) == 0 || mode %in% modes || any(vapply(fit$data$axes[modes], is_ordered, NA))) {
    return(1)
  }
  if (is.null(fit$log_variance)) {
    return(fit$scale)
  }
  store <- level_store(holding(fit$data)$piece(fitted_data(fit)), fit$data)
  level_scales(store, modes, level_means(store, modes))
}

# The data whose linear model this is.
linear_data <- function(fit) {
  if (is.null(learned_parts(fit)$shift)) on_fitted_scale(fit)$data else fitted_data(fit)
}

# Points along a curve, and along each side of a surface, from which the trapezoid rule is good to
# about four digits for the functions that data can determine.
quadrature_points <- c(401, 61)

# Even levels are kept if they are many, and otherwise subdivided.
quadrature_axes <- function(axes) {
  smooth <- vapply(axes, is_curve, NA)
  points <- quadrature_points[min(sum(smooth), 2)]
  replace(axes, smooth, lapply(axes[smooth], function(axis) {
    steps <- if (is_even(axis)) length(axis$coords) - 1 else points - 1
    count <- steps * max(round(points / steps), 1) + 1
    coords <- seq(min(axis$coords), max(axis$coords), length.out = count)
    ordered_axis(axis$name, axis_values(axis, coords))
  }))
}

trapezoid_weights <- function(axis) {
  if (!is_curve(axis)) {
    return(rep(1, length(axis$coords)))
  }
  (c(0, diff(axis$coords)) + c(diff(axis$coords), 0)) / 2
}

# Directions with less of the fitted curves' spread than this, or past this many, are left out.
least_curve_spread <- 1e-3
most_curve_directions <- 40

# The fitted curves' mean and principal directions as `curves`, and their `variances`.
fitted_span <- function(model) {
  fit <- model$fit
  at <- append(grid_coords(model$axes), list(fit$data$axes[[model$mode]]$coords), model$mode - 1)
  sites <- locate_sites(fit, at, crossed = TRUE)
  fitted <- if (is.null(fit$log_variance)) evaluate_values(fit, sites) else evaluate_fit(fit, sites)
  fitted[blank_cells(fit, sites)] <- NA
  fitted <- unfold(fitted, model$mode)
  fitted <- fitted[rowSums(!is.na(fitted)) > 0, , drop = FALSE]
  mean <- colMeans(fitted, na.rm = TRUE)
  deviations <- sweep(fitted, 2, mean)
  root <- sqrt(c(Reduce(outer, lapply(model$axes, trapezoid_weights)))) /
    c(on_levels(model$scale, replace(lengths(at), model$mode, 1)))
  parts <- mode_spectrum(root * t(replace(deviations, is.na(deviations), 0)), 1)
  count <- min(sum(parts$values > least_curve_spread * parts$values[1]), most_curve_directions)
  if (count == 0) abort("Every subject has the same fitted curve, so there are no components.")
  list(
    curves = cbind(mean, 0 * mean + parts$vectors[, seq_len(count), drop = FALSE] / root),
    variances = parts$values[seq_len(count)]^2 / nrow(fitted)
  )
}

# The model's curves at coordinates `at`, which leave out the subjects' mode, with a row each.
curves_at <- function(model, at, crossed = FALSE) {
  points <- as_points(at, crossed)
  inside <- Reduce(`&`, Map(within_range, points, lapply(grid_coords(model$axes), range)))
  unknown <- is.na(model$curves[, 1])
  tabulated <- cbind(unknown, replace(model$curves, is.na(model$curves), 0))
  found <- interpolate_columns(tabulated, model$axes, points)
  found[!inside | found[, 1] > 1 / 2, ] <- NA
  found[, -1, drop = FALSE]
}

# The observations at `positions` in the piece, with the model's `curves` there, and the number of
# each one's `subject` and `variable`. The `design` and the `residuals` about the mean are in units
# of the scale, and times the root of the weights.
subject_observations <- function(model, data, locate = NULL) {
  piece <- holding(data)$piece(data)
  positions <- which(!is.na(piece$values))
  points <- piece_points(piece, positions)
  locate <- locate %||% function(at) list(at = at, subjects = data$axes[[model$mode]])
  located <- locate(points$at)
  curves <- curves_at(model, located$at[-model$mode])
  variables <- replace(model$scale, TRUE, seq_along(model$scale))
  variable <- at_points(variables, model$fit$data, located$at)
  gain <- sqrt(points$weights %||% 1) / c(model$scale)[variable]
  rows <- list(
    positions = positions, curves = curves, design = gain * curves[, -1, drop = FALSE],
    residuals = gain * (points$values - curves[, 1]), variable = variable,
    subject = match(located$at[[model$mode]], located$subjects$coords)
  )
  usable <- !is.na(curves[, 1])
  c(
    lapply(rows, function(x) if (is.matrix(x)) x[usable, , drop = FALSE] else x[usable]),
    list(subjects = label_text(located$subjects$values), variables = length(variables))
  )
}

symmetric_power <- function(x, power) {
  parts <- eigen(x, symmetric = TRUE)
  parts$vectors %*% (pmax(parts$values, 1e-14 * parts$values[1])^power * t(parts$vectors))
}

# The posterior of each subject's coefficients (src/core/model/subjects.h), if those have the `mean`
# and `covariance` of the `state` and each variable its `noise`; and the `noise` that it implies.
subject_posteriors <- function(state, observed) {
  sd <- sqrt(state$noise)[observed$variable]
  found <- cpp_subject_posteriors(
    list(
      design = observed$design / sd, subject = observed$subject, count = length(observed$subjects),
      values = c(observed$residuals - observed$design %*% state$mean) / sd
    ),
    symmetric_power(state$covariance, 1 / 2)
  )
  squares <- tapply(sd^2 * found$squares, factor(observed$variable, seq_along(state$noise)), mean)
  noise <- unname(ifelse(is.na(squares), state$noise, squares))
  c(found, list(noise = pmax(c(noise), 1e-12 * mean(observed$residuals^2))))
}

# Enough for the leading directions to settle to three digits in simulations.
unshrinking_steps <- 20

# Posterior means vary by C M C, where C is the covariance and M the mean of X' Var(y)^-1 X.
# This solves C M C = diag(variances), with M taken from the last C.
unshrunk_covariance <- function(variances, observed) {
  state <- list(
    mean = 0 * variances, covariance = diag(variances, length(variances)),
    noise = rep(mean(observed$residuals^2) / 10, observed$variables)
  )
  sizes <- sqrt(outer(variances, variances))
  for (step in seq_len(unshrinking_steps)) {
    found <- subject_posteriors(state, observed)
    whitening <- symmetric_power(state$covariance, -1 / 2)
    information <- whitening %*% found$explained %*% whitening
    state$covariance <- sizes * symmetric_power(sizes * information, -1 / 2)
    state$noise <- found$noise
  }
  state
}

# More would begin to fit the noise in the weak directions, as maximum likelihood does.
refining_steps <- 3

refine_covariance <- function(state, observed) {
  seen <- unique(observed$subject)
  for (step in seq_len(refining_steps)) {
    found <- subject_posteriors(state, observed)
    spread <- stats::cov.wt(found$means[seen, , drop = FALSE], method = "ML")
    doubt <- rowMeans(found$covariances[, seen, drop = FALSE])
    state <- list(
      mean = state$mean + spread$center, covariance = spread$cov + doubt, noise = found$noise
    )
  }
  state
}
