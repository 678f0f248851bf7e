# The squared loss sees the observations only through sums of w f g and of w y f, for basis
# functions f and g. The products f g lie in a small space, whose members are determined by their
# values at a few nodes. Weights on the grid of nodes can therefore reproduce those sums exactly.

# What replaces one mode: an `axis` of nodes and, unless those are simply its levels, the functions
# that the `weights` and the `values` are summed against, with the matrices from sums to nodes.
mode_nodes <- function(recipe, axis) {
  if (keeps_levels(recipe, axis)) {
    return(list(axis = axis))
  }
  # Decay and adaptation only recombine the functions, so one summary serves them all.
  recipe[c("decay", "level", "transform")] <- list(0, NULL, NULL)
  domain <- series_domain(recipe)
  axis$coords <- axis$values <- domain$start + domain$length * product_space(recipe)$nodes
  mode <- list(axis = axis, recipe = recipe)
  functions <- node_functions(mode, axis$coords, "values")
  mode$to_nodes <- list(
    weights = t(solve(node_functions(mode, axis$coords, "weights"))),
    values = functions %*% solve(crossprod(functions))
  )
  mode
}

node_functions <- function(mode, at, part) {
  if (part == "values") {
    return(basis_matrix(mode$recipe, mode$axis, at))
  }
  domain <- series_domain(mode$recipe)
  product_space(mode$recipe)$values((at - domain$start) / domain$length)
}

keeps_levels <- function(recipe, axis) {
  node_count(recipe, axis) == length(axis$coords) && !is_continuous(axis)
}

is_reduced <- function(mode) !is.null(mode$recipe)

node_axes <- function(nodes) lapply(nodes, `[[`, "axis")

node_count <- function(recipe, axis) {
  space <- product_space(recipe)
  if (is.null(space) && is_continuous(axis)) {
    abort(
      "Mode ", quote_names(axis$name), " has scattered coordinates, which a ",
      basis_family(recipe)$name, " basis cannot summarise. Use `basis_cosine()`, ",
      "`basis_fourier()` or `basis_bspline()`, or list the mode in `labels`."
    )
  }
  min(if (!is.null(space)) length(space$nodes), if (!is_continuous(axis)) length(axis$coords))
}

# The `nodes` in [0, 1] and `values(u)` of a basis for the products of two functions, or NULL for a
# family whose products span too much.
product_space <- function(recipe) {
  switch(if (is.null(recipe$warp)) recipe$family else "warped",
    cosine = trigonometric_space(2 * recipe$size - 1, periodic = FALSE),
    fourier = trigonometric_space(4 * (recipe$size %/% 2) + 1, periodic = TRUE),
    bspline = spline_space(unique(bspline_knots(recipe$size)))
  )
}

trigonometric_space <- function(size, periodic) {
  list(
    nodes = (seq_len(size) - 0.5) / size,
    values = function(u) cpp_trigonometric(u, periodic, rep(1, size), 0, NULL)
  )
}

# Products of cubics have degree 6 and still two derivatives. The nodes are Greville's.
spline_space <- function(breaks) {
  knots <- sort(c(rep(breaks, 4), rep(0:1, 3)))
  list(
    nodes = rowMeans(stats::embed(knots[-c(1, length(knots))], 6)),
    values = function(u) splines::splineDesign(knots, pmin(pmax(u, 0), 1), 7)
  )
}

# Lowers the sizes that were not `given` to one limit, so that the nodes stay few beside the data
# and the search fits in the default memory. A scattered point costs a multiplication for each node
# of the reduced modes, which sets another limit.
limit_sizes <- function(recipes, given, data) {
  free <- mapply(function(x, y) is.null(x$size) && !is.null(product_space(y)), given, recipes)
  limited <- function(size) {
    Map(function(recipe, lower) {
      if (lower) replace(recipe, "size", min(recipe$size, size)) else recipe
    }, recipes, free)
  }
  n <- if (is_crossed(data)) NA else observed_count(data)
  most <- min(2^21, prod(axis_extents(data$axes)) / 4, 2^(2 + length(recipes)) * n, na.rm = TRUE)
  per_point <- if (is.na(n)) Inf else min(2^18, max(2^15, 1e11 / n))
  affordable <- function(size) {
    counts <- mapply(node_count, limited(size), data$axes)
    coefficients <- prod(pmin(counts, mapply(basis_size, limited(size), data$axes)))
    prod(counts) <= most && prod(counts[free]) <= per_point && coefficients <= 8e5
  }
  size <- if (sum(free) > 2) 4L else 16L
  for (step in as.integer(2^(8:0))) if (affordable(size + step)) size <- size + step
  limited(size)
}
