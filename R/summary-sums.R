# The one pass over the observations. A piece of them has `values`, `weights` or NULL, and
# coordinates `at` by mode, which are either `crossed` into a grid or read side by side.
# Its sums are a list of `weights`, `values` and `totals`, and those of several pieces add.
# A `job` holds the `nodes`, the `origin` of the values, the `threads` and the number of `folds`.

new_piece <- function(values, weights, at, crossed) {
  list(values = values, weights = weights, at = at, crossed = crossed)
}

# The sums of all the observations, and then of those that each fold holds out.
sum_data <- function(data, job, folds = NULL, seed = NULL) {
  if (is_chunked(data)) {
    return(sum_chunks(data, job, seed))
  }
  piece <- if (has_grid(data)) {
    new_piece(data$values, data$weights, grid_coords(data$axes), crossed = TRUE)
  } else {
    new_piece(data$source$observed, data$source$weights, data$source$at, crossed = FALSE)
  }
  piece$exclude <- data$exclude
  piece$folds <- folds
  with_seed(fold_seeds(job, seed, 1), sum_piece(piece, job, validation_tiles))
}

fold_seeds <- function(job, seed, n) {
  if (job$folds > 0) with_seed(seed, sample.int(.Machine$integer.max, n))
}

sum_piece <- function(piece, job, tiles) {
  if (piece$crossed) {
    return(c(list(sum_grid(piece, job)), sum_grid_folds(piece, job, tiles)))
  }
  folds <- piece$folds %||% draw_row_folds(length(piece$values), job$folds)
  folds[is.na(piece$values)] <- NA
  groups <- lapply(0:job$folds, function(fold) sum_rows(piece, which(folds == fold), job))
  c(list(Reduce(add_sums, groups)), groups[-1])
}

add_sums <- function(a, b) combine_results(a, b, function(a, b) Map(`+`, a, b))

add_splits <- function(a, b) Map(add_sums, a, b)

sum_grid <- function(piece, job) {
  factors <- function(part) {
    Map(function(mode, at) {
      if (is_reduced(mode)) t(node_functions(mode, at, part))
    }, job$nodes, piece$at)
  }
  sums <- cpp_grid_moments(
    piece$values, piece$weights, job$origin, factors("weights"), factors("values"), job$threads
  )
  sums[1:2] <- lapply(sums[1:2], spread_over_levels, piece$at, job$nodes)
  sums
}

# Along the modes that keep their levels, a piece may cover only some of them.
spread_over_levels <- function(sums, at, nodes) {
  kept <- !vapply(nodes, is_reduced, NA)
  levels <- grid_coords(node_axes(nodes))
  if (identical(unname(at[kept]), unname(levels[kept]))) {
    return(sums)
  }
  index <- replace(lapply(dim(sums), seq_len), kept, Map(match, at[kept], levels[kept]))
  extent <- replace(dim(sums), kept, lengths(levels[kept]))
  do.call(`[<-`, c(list(array(0, extent)), index, list(value = sums)))
}

# A block of rows at a time, so that memory does not grow with rows times functions.
sum_rows <- function(piece, rows, job, block = 2^15) {
  sums <- NULL
  for (first in seq(1, by = block, length.out = ceiling(length(rows) / block))) {
    part <- rows[first:min(first + block - 1, length(rows))]
    at <- lapply(piece$at, `[`, part)
    w <- piece$weights[part] %||% rep(1, length(part))
    y <- piece$values[part] - job$origin
    sums <- add_sums(sums, list(
      weights = sum_points(w, at, job, "weights"), values = sum_points(w * y, at, job, "values"),
      totals = c(length(part), sum(w), sum(w * y), sum(w * y^2))
    ))
  }
  sums
}

# A point adds to one slice of the modes that keep their levels, and to every node of the others.
sum_points <- function(terms, at, job, part) {
  reduced <- vapply(job$nodes, is_reduced, NA)
  levels <- grid_coords(node_axes(job$nodes[!reduced]))
  slices <- rep(1, length(terms))
  if (!all(reduced)) slices <- cell_positions(Map(match, at[!reduced], levels), lengths(levels))
  by_slice <- order(slices, method = "radix")
  at <- lapply(at[reduced], `[`, by_slice)
  factors <- Map(node_functions, job$nodes[reduced], at, rep(part, length(at)))
  extent <- unname(c(vapply(factors, ncol, 0L), lengths(levels)))
  offsets <- slices[by_slice] - 1
  sums <- cpp_point_moments(terms[by_slice], factors, offsets, prod(extent), job$threads)
  aperm(array(sums, extent), order(order(!reduced)))
}

# A typical observation. Measuring from it keeps the digits that a large offset would cost.
typical_value <- function(data) {
  if (is_chunked(data)) {
    return(data$source$mean)
  }
  values <- data$values %||% data$source$observed
  probes <- values[seq(1, length(values), length.out = min(length(values), 10007))]
  if (all(is.na(probes))) min(values, na.rm = TRUE) else stats::median(probes, na.rm = TRUE)
}
