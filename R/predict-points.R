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
  core <- aperm(core, c(free, tabulated))
  chunk <- ceiling(2^19 / max(vapply(model$bases[free], `[[`, 0, "size")))
  by_slice <- order(slices, method = "radix")
  values <- numeric(n)
  for (first in seq(1, n, by = chunk)) {
    i <- by_slice[first:min(first + chunk - 1, n)]
    factors <- lapply(free, function(k) {
      basis_matrix(model$bases[[k]], model$axes[[k]], at[[k]][i], orders[k])
    })
    values[i] <- cpp_points(core, factors, slices[i] - 1, threads)
  }
  values
}

# The distinct coordinates of the modes to multiply out, and NULL for the others. It pays while
# slices are still shared between points, and the core stays within `budget` cells.
tabulated_levels <- function(model, at, budget = 2^23) {
  chosen <- vapply(model$bases, is_plain_identity, NA)
  distinct <- Map(function(x, needed) if (needed || repeats_often(x)) unique(x) else x, at, chosen)
  for (k in order(lengths(distinct))) {
    trial <- replace(chosen, k, TRUE)
    slices <- prod(lengths(distinct)[trial])
    cells <- slices * prod(dim(model$core)[!trial])
    if (slices <= length(at[[k]]) / 2 && cells <= max(budget, length(model$core))) chosen <- trial
  }
  replace(distinct, !chosen, list(NULL))
}

# Judged from two samples, to save hashing a long vector of coordinates that never repeat.
repeats_often <- function(x) {
  probe <- c(seq_len(min(length(x), 5000)), round(seq(1, length(x), length.out = 5000)))
  anyDuplicated(x[unique(probe)]) > 0
}

# The same function with a smaller core: along each mode, the directions that W occupies to within
# rounding move into the basis.
compress_model <- function(model) {
  for (k in which(!vapply(model$bases, is_plain_identity, NA))) {
    spectrum <- mode_spectrum(model$core, k)
    rank <- max(1, sum(spectrum$values > 1e-7 * spectrum$values[1]))
    if (rank < dim(model$core)[k]) {
      directions <- spectrum$vectors[, seq_len(rank), drop = FALSE]
      model$core <- multiply_mode(model$core, k, t(directions))
      model$bases[[k]] <- transform_basis(model$bases[[k]], directions)
    }
  }
  model
}
