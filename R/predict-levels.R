# The centre, scale and bounds of a fit at `sites`.
units_at <- function(fit, sites) {
  c(
    lapply(fit[c("center", "scale")], interpolate_levels, fit, sites),
    lapply(clamping_bounds(fit), interpolate_levels, fit, sites, cubic = FALSE)
  )
}

clamping_bounds <- function(fit) {
  list(lower = pmax(fit$lower, learned_parts(fit)$floor %||% -Inf), upper = fit$upper)
}

# Interpolates `x`, a number or an array with a value per level of some modes, by a tensor-product
# spline. Gives a number, a value per point, or an array that broadcasts over the grid of `sites`.
interpolate_levels <- function(x, fit, sites, orders = integer(length(sites$at)), cubic = TRUE) {
  modes <- varying_modes(x)
  if (any(orders[setdiff(seq_along(orders), modes)] > 0)) {
    return(0)
  }
  if (length(modes) == 0) {
    return(as.double(x))
  }
  stencils <- lapply(modes, function(k) level_stencil(fit, k, sites$at[[k]], orders[k], cubic))
  apply_by_mode(x, stencils, fit, sites$crossed)
}

# Each column of `x` has a value for every cell of the grid of `axes`. These are they at points.
interpolate_columns <- function(x, axes, at) {
  frame <- list(data = list(axes = axes))
  stencils <- lapply(which(axis_extents(axes) > 1), function(k) {
    level_stencil(frame, k, at[[k]], 0, cubic = TRUE)
  })
  found <- apply(x, 2, function(column) {
    apply_by_mode(array(column, axis_extents(axes)), stencils, frame, crossed = FALSE)
  })
  matrix(found, ncol = ncol(x))
}

# There is a stencil for each mode along which `x` varies.
apply_by_mode <- function(x, stencils, fit, crossed) {
  modes <- varying_modes(x)
  for (i in seq_along(modes)) {
    if (length(stencils[[i]]) == 4) {
      x <- refold(with_moments(unfold(x, modes[i]), fit, modes[i]), modes[i], dim(x))
    }
    if (crossed) x <- apply_stencil(x, modes[i], stencils[[i]])
  }
  if (crossed) x else apply_stencils(x, dim(x)[modes], stencils)
}

# The same for data that have no fit yet, at points with the coordinates `at`.
at_points <- function(x, data, at) {
  rep_len(interpolate_levels(x, list(data = data), list(at = at, crossed = FALSE)), length(at[[1]]))
}

# A stencil is a list of taps, each with an `index` into the levels and a `weight` per coordinate.
apply_stencil <- function(x, k, stencil) {
  if (length(stencil) == 1 && identical(stencil[[1]]$index, seq_len(dim(x)[k]))) {
    return(x)
  }
  before <- prod(dim(x)[seq_len(k - 1)])
  Reduce(`+`, lapply(stencil, function(tap) {
    weighted(take_levels(x, k, tap$index), rep(tap$weight, each = before))
  }))
}

# At points, with a stencil for each mode.
apply_stencils <- function(x, extent, stencils) {
  choices <- as.matrix(expand.grid(lapply(stencils, seq_along)))
  total <- 0
  for (i in seq_len(nrow(choices))) {
    taps <- Map(`[[`, stencils, choices[i, ])
    values <- x[cell_positions(lapply(taps, `[[`, "index"), extent)]
    total <- total + weighted(c(values), Reduce(`*`, lapply(taps, `[[`, "weight")))
  }
  total
}

# A bound may be infinite at a level that takes no part.
weighted <- function(values, weights) replace(values * weights, weights == 0, 0)

# The spline f minimises the integral of stiffness * f''^2. A rough local part would make a natural
# spline swing wide next to two close levels. This stiffness bounds the swing, at the price of jumps
# in f'' where the step changes.
stiffness <- function(fit, k, width) {
  learned <- learned_parts(fit)
  is_smooth <- identical(names(learned$local$fields), "smooth") &&
    k %in% learned$process$smooth_modes
  if (has_local_part(fit) && !is_smooth) width^2 else 1
}

# Between two knots a spline is a line through their values plus, if cubic, a term in the moment,
# stiffness * f'', at each. Moments are indexed after the values.
level_stencil <- function(fit, k, at, order, cubic) {
  axis <- fit$data$axes[[k]]
  at <- wrap_coords(fit, k, at)
  position <- grid_position(axis, at)
  if (order == 0 && !anyNA(position)) {
    return(list(list(index = position, weight = rep(1, length(at)))))
  }
  knots <- spline_knots(fit, k)
  if (!cubic) at <- pmin(pmax(at, knots$coords[1]), max(knots$coords))
  left <- findInterval(at, knots$coords, all.inside = TRUE)
  taps <- function(near, far) {
    width <- knots$coords[near] - knots$coords[far]
    share <- (at - knots$coords[far]) / width
    power <- function(p) choose(p, order) * factorial(order) * share^max(p - order, 0) / width^order
    line <- list(index = knots$levels[near], weight = power(1))
    bend <- list(
      index = line$index + length(axis$coords),
      weight = width^2 / stiffness(fit, k, width) * (power(3) - power(1)) / 6
    )
    if (cubic) list(line, bend) else list(line)
  }
  c(taps(left, left + 1), taps(left + 1, left))
}

# The levels in ascending order. If they form one cycle, it is continued at both ends until the pull
# of an end, which at least halves with each knot, is lost in rounding.
spline_knots <- function(fit, k) {
  levels <- order(fit$data$axes[[k]]$coords)
  period <- single_cycle(fit, k)
  beyond <- if (is.null(period)) 0 else .Machine$double.digits
  steps <- seq(-beyond, length(levels) + beyond - 1)
  turns <- steps %/% length(levels)
  levels <- levels[steps %% length(levels) + 1]
  coords <- fit$data$axes[[k]]$coords[levels] + turns * (period %||% 0)
  list(levels = levels, coords = coords, turns = turns)
}

# The rows of values at the levels of mode k, then the moments of the splines through them, which
# make the slopes continuous and are 0 at the ends.
with_moments <- function(by_level, fit, k) {
  knots <- spline_knots(fit, k)
  width <- diff(knots$coords)
  moments <- matrix(0, length(knots$levels), ncol(by_level))
  inner <- seq_along(width)[-1]
  if (length(inner) > 0) {
    give <- width / stiffness(fit, k, width)
    bends <- diff(diff(by_level[knots$levels, , drop = FALSE]) / width)
    diagonal <- (give[inner - 1] + give[inner]) / 3
    moments[inner, ] <- t(cpp_solve_tridiagonal(diagonal, give[inner] / 6, t(bends)))
  }
  own <- which(knots$turns == 0)
  rbind(by_level, moments[own[order(knots$levels[own])], , drop = FALSE])
}
