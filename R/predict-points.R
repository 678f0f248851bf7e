# A Tucker model (`core`, `bases`, `axes`) at scattered points. Modes with few distinct coordinates
# are multiplied out once, and a point then just picks its slice. The other, free, modes are
# evaluated for a chunk of points at a time, so that memory does not grow with points times size.
expand_at_points <- function(model, at, orders, threads) {
  n <- length(at[[1]])
  levels <- tabulated_levels(model, at)
  core <- expand_on_grid(model, levels, orders, threads)
  tabulated <- which(lengths(levels) > 0)
  picked <- Map(match, at[tabulated], levels[tabulated])
  slices <- if (length(picked) > 0) cell_positions(picked, dim(core)[tabulated]) else rep(1, n)
  if (length(tabulated) == length(at)) {
    return(core[slices])
  }

  # The largest mode goes first, where it is removed by a matrix product.
  free <- setdiff(order(dim(core), decreasing = TRUE), tabulated)
  free_model <- list(
    core = aperm(core, c(free, tabulated)), bases = model$bases[free], axes = model$axes[free]
  )
  points <- list(at = at[free], orders = orders[free], slices = slices)
  expand_by_panel(free_model, points, threads)
}

# The leading modes of the core are free, and `points$slices` picks among the rest.
expand_by_chunk <- function(model, points, rows, threads) {
  chunk <- ceiling(2^19 / max(vapply(model$bases, `[[`, 0, "size")))
  by_slice <- order(points$slices[rows], method = "radix")
  values <- numeric(length(rows))
  for (first in seq(1, length(rows), by = chunk)) {
    part <- by_slice[first:min(first + chunk - 1, length(rows))]
    at <- lapply(points$at, `[`, rows[part])
    factors <- Map(basis_matrix, model$bases, model$axes, at, points$orders)
    values[part] <- cpp_points(model$core, factors, points$slices[rows[part]], threads)
  }
  values
}

# The distinct coordinates of the modes to multiply out, and NULL for the others.
tabulated_levels <- function(model, at) {
  labels <- vapply(model$bases, is_plain_identity, NA)
  distinct <- Map(function(x, needed) if (needed || repeats_often(x)) unique(x) else x, at, labels)
  chosen <- tabulated_modes(lengths(distinct), dim(model$core), labels, length(at[[1]]))
  replace(distinct, !chosen, list(NULL))
}

# Which modes, besides those already `chosen`, to multiply out on their `levels` for n points. It
# pays while slices are still shared between points, and the core stays within 64 MB.
tabulated_modes <- function(levels, sizes, chosen, n, most_cells = 2^23) {
  for (k in order(levels)) {
    trial <- replace(chosen, k, TRUE)
    slices <- prod(levels[trial])
    cells <- slices * prod(sizes[!trial])
    if (slices <= n / 2 && cells <= max(most_cells, prod(sizes))) chosen <- trial
  }
  chosen
}

# Judged from two samples, to save hashing a long vector of coordinates that never repeat.
repeats_often <- function(x) {
  probe <- c(seq_len(min(length(x), 5000)), round(seq(1, length(x), length.out = 5000)))
  anyDuplicated(x[unique(probe)]) > 0
}

# The same function with a smaller core: along each mode, the directions that W occupies, of which
# there are `ranks`, move into the basis.
compress_model <- function(model, ranks) {
  for (k in which(!vapply(model$bases, is_plain_identity, NA) & ranks < dim(model$core))) {
    directions <- mode_spectrum(model$core, k)$vectors
    kept <- seq_len(min(max(1, ranks[k]), ncol(directions)))
    model <- project_model(model, k, directions[, kept, drop = FALSE])
  }
  model
}

project_model <- function(model, k, directions) {
  model$core <- multiply_mode(model$core, k, t(directions))
  model$bases[[k]] <- transform_basis(model$bases[[k]], directions)
  model
}
