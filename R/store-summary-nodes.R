# The squared loss sees the observations only through sums of w f g and of w y f, for basis
# functions f and g. The products f g lie in a small space, whose members are determined by their
# values at a few nodes. Weights on the grid of nodes can therefore reproduce those sums exactly.

# The places in [0, 1] of a recipe's nodes. None for a family whose products span too much.
product_nodes <- function(recipe) {
  if (basis_family(recipe)$series && is.null(recipe$warp)) cpp_family(recipe)$nodes
}

# A centre or a scale by level needs the sums of each level.
is_reducible <- function(model) {
  nodes <- lengths(lapply(usual_recipes(model), product_nodes))
  replace(nodes > 0, standardised_modes(model$standard), FALSE)
}

is_reduced <- function(model, data) {
  node_counts(model, data) < axis_extents(data$axes) | vapply(data$axes, is_continuous, NA)
}

node_counts <- function(model, data) {
  nodes <- lengths(lapply(usual_recipes(model), product_nodes))
  most <- ifelse(vapply(data$axes, is_continuous, NA), Inf, axis_extents(data$axes))
  ifelse(is_reducible(model), pmin(nodes, most), axis_extents(data$axes))
}

# A mode's nodes serve one family, and smaller sizes of it only if their functions are its first.
recipes_for_nodes <- function(recipes) {
  usual <- recipes$usual
  if (!is.null(attr(usual, "learn")) && !cpp_family(usual)$nested) {
    attr(usual, "learn")[["size"]] <- FALSE
  }
  list(usual = usual)
}

# What replaces one mode: an `axis` of nodes and, if it is `reduced`, the `recipe` that the sums are
# taken against and the matrices from those sums `to_nodes`.
mode_nodes <- function(recipe, axis, reduced) {
  if (!reduced) {
    return(list(axis = axis))
  }
  # Decay and adaptation only recombine the functions, so one summary serves them all.
  recipe[c("decay", "level", "transform")] <- list(0, NULL, NULL)
  domain <- series_domain(recipe)
  axis$coords <- axis$values <- domain$start + domain$length * product_nodes(recipe)
  mode <- list(axis = axis, recipe = recipe)
  functions <- node_functions(mode, axis$coords, "values")
  mode$to_nodes <- list(
    weights = t(solve(node_functions(mode, axis$coords, "weights"))),
    values = functions %*% solve(crossprod(functions))
  )
  mode
}

# The functions that a part of the sums is taken against, along a reduced mode.
node_functions <- function(mode, at, part) {
  switch(part,
    values = basis_matrix(mode$recipe, mode$axis, at),
    weights = cpp_basis_products(core_recipe(mode$recipe, mode$axis), at),
    matrix(1, length(at), 1)
  )
}

has_nodes <- function(mode) !is.null(mode$recipe)

node_axes <- function(nodes) lapply(nodes, `[[`, "axis")

# A summary is worth its pass while its nodes are at most this share of the cells.
largest_node_share <- 1 / 4

# With more nodes or coefficients than these, a search would not fit in the default memory.
most_nodes <- 2^21
most_summary_coefficients <- 8e5

# A scattered point costs a multiplication for each node of the reduced modes: about 1e11 in all,
# which is seconds, within these limits for one point.
multiplications_in_pass <- 1e11
nodes_per_point <- c(least = 2^15, most = 2^18)

# Lowers open sizes so that the nodes stay few beside the data. A grid's default sizes are already
# so.
summarised_model <- function(model, data) {
  crossed <- holding(data)$crossed(data)
  open <- model$open & is_reducible(model) & (model$tunes || !crossed)
  n <- if (crossed) NA else observed_count(data)
  # Each mode has about two nodes for a function.
  of_points <- 2^length(open) * max(least_supported, coefficients_per_point * n)
  of_grid <- prod(axis_extents(data$axes)) * largest_node_share
  most <- min(most_nodes, of_grid, of_points, na.rm = TRUE)
  per_point <- min(nodes_per_point[2], max(nodes_per_point[1], multiplications_in_pass / n))
  limit_sizes(model, open = open, function(model) {
    counts <- node_counts(model, data)
    prod(counts) <= most && !isTRUE(prod(counts[open]) > per_point) &&
      prod(pmin(counts, basis_sizes(model))) <= most_summary_coefficients
  })
}
