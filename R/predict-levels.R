# The centre, scale and bounds of a fit at `sites`.
units_at <- function(fit, sites) {
  c(
    lapply(fit[c("center", "scale")], interpolate_levels, fit, sites),
    lapply(fit[c("lower", "upper")], interpolate_levels, fit, sites, cubic = FALSE)
  )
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
  for (k in modes[lengths(stencils) == 4]) x <- append_curvature(x, fit, k)
  values <- apply_stencils(x, dim(x)[modes], stencils, sites$crossed)
  if (sites$crossed) array(values, replace(dim(x), modes, lengths(sites$at)[modes])) else values
}

# A stencil is a list of taps, each with an `index` into the levels and a `weight` per coordinate.
apply_stencils <- function(x, extent, stencils, crossed) {
  choices <- as.matrix(expand.grid(lapply(stencils, seq_along)))
  total <- 0
  for (i in seq_len(nrow(choices))) {
    taps <- Map(`[[`, stencils, choices[i, ])
    weight <- c(Reduce(if (crossed) outer else `*`, lapply(taps, `[[`, "weight")))
    term <- weight * x[flat_index(lapply(taps, `[[`, "index"), extent, crossed)]
    # A bound may be infinite at a level that takes no part.
    term[weight == 0] <- 0
    total <- total + term
  }
  total
}

# Between two knots a spline is a line through their values plus, if cubic, a term in the
# curvature at each. Curvatures are indexed after the values.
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
      index = line$index + length(axis$coords), weight = width^2 * (power(3) - power(1)) / 6
    )
    if (cubic) list(line, bend) else list(line)
  }
  c(taps(left, left + 1), taps(left + 1, left))
}

# The levels in ascending order, continued at both ends if they form one cycle.
spline_knots <- function(fit, k) {
  levels <- order(fit$data$axes[[k]]$coords)
  coords <- fit$data$axes[[k]]$coords[levels]
  period <- single_cycle(fit, k)
  if (is.null(period)) {
    return(list(levels = levels, coords = coords))
  }
  n <- length(levels)
  list(levels = levels[c(n, 1:n, 1)], coords = c(coords[n] - period, coords, coords[1] + period))
}

# Doubles mode k of `x`: its values, then the curvatures of the spline through them.
append_curvature <- function(x, fit, k) {
  knots <- spline_knots(fit, k)
  method <- if (is.null(single_cycle(fit, k))) "natural" else "periodic"
  if (method == "periodic") knots <- lapply(knots, `[`, -1)
  with_curvature <- function(y) {
    spline <- stats::splinefun(knots$coords, y[knots$levels], method)
    c(y, spline(fit$data$axes[[k]]$coords, deriv = 2))
  }
  refold(apply(unfold(x, k), 2, with_curvature), k, dim(x))
}
