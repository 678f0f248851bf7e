# The one pass over the observations. The sums of a piece are arrays, and those of several pieces
# add. Each is a sum of w y^power, or for `counts` of 1, against node_functions() along the reduced
# modes and by level along the others. A `job` holds the `nodes`, the `origin` of the values, the
# `threads` and the plan of the `folds`.

sum_powers <- c(counts = 0, weights = 0, values = 1, squares = 2)

# The sums of all the observations, and then of those that each fold holds out.
sum_data <- function(data, job) {
  counts <- holding(data)$group_counts(data)
  job$tiles <- tiles_by_group(counts)
  if (job$folds$count > 0) {
    job$seeds <- with_seed(job$folds$seed, sample.int(.Machine$integer.max, length(counts)))
  }
  holding(data)$over_groups(data, sum_group, add_splits, job)
}

sum_group <- function(pieces, group, job) {
  add_piece <- function(sums, piece) {
    combine_results(sums, sum_piece(piece, job, job$tiles[group]), add_splits)
  }
  with_seed(job$seeds[group], Reduce(add_piece, join_pieces(pieces), NULL))
}

sum_piece <- function(piece, job, tiles) {
  if (piece$crossed) {
    return(c(list(sum_grid(piece, job)), sum_grid_folds(piece, job, tiles)))
  }
  count <- job$folds$count
  folds <- job$folds$given %||% if (count > 0) draw_folds(piece, job$folds) else 0
  groups <- lapply(0:count, function(fold) {
    sum_rows(piece, which(folds == fold & !is.na(piece$values)), job)
  })
  c(list(Reduce(add_sums, groups)), groups[-1])
}

add_sums <- function(a, b) combine_results(a, b, function(a, b) Map(`+`, a, b))

add_splits <- function(a, b) Map(add_sums, a, b)

sum_grid <- function(piece, job) {
  Map(function(power, part) {
    factors <- Map(function(mode, at) {
      if (has_nodes(mode)) t(node_functions(mode, at, part))
    }, job$nodes, piece$at)
    if (part == "counts") piece$weights <- NULL
    sums <- cpp_grid_moments(piece, job$origin, factors, power, job$threads)
    spread_over_levels(sums, piece$at, job$nodes)
  }, sum_powers, names(sum_powers))
}

# Along the modes that keep their levels, a piece may cover only some of them.
spread_over_levels <- function(sums, at, nodes) {
  kept <- !vapply(nodes, has_nodes, NA)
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
    some <- rows[first:min(first + block - 1, length(rows))]
    sums <- add_sums(sums, sum_points(piece, some, job))
  }
  sums
}

# A point adds to one slice of the modes that keep their levels, and to every node of the others.
sum_points <- function(piece, rows, job) {
  reduced <- vapply(job$nodes, has_nodes, NA)
  levels <- grid_coords(node_axes(job$nodes[!reduced]))
  kept <- Map(function(at, levels) match(at[rows], levels), piece$at[!reduced], levels)
  slices <- if (all(reduced)) rep(1, length(rows)) else cell_positions(kept, lengths(levels))
  rows <- rows[order(slices, method = "radix")]
  slices <- sort(slices, method = "radix")
  at <- lapply(piece$at[reduced], `[`, rows)
  y <- piece$values[rows] - job$origin
  Map(function(power, part) {
    factors <- Map(node_functions, job$nodes[reduced], at, rep(part, length(at)))
    extent <- unname(c(vapply(factors, ncol, 0L), lengths(levels)))
    terms <- y^power * (if (part != "counts") piece$weights[rows]) %||% 1
    sums <- cpp_point_moments(terms, factors, slices, prod(extent), job$threads)
    aperm(array(sums, extent), order(order(!reduced)))
  }, sum_powers, names(sum_powers))
}

# The median of a spread of probes.
typical_in_memory <- function(data) {
  probes <- 10007 # a prime, lest they all fall on one level
  values <- holding(data)$piece(data)$values
  some <- values[seq(1, length(values), length.out = min(length(values), probes))]
  if (all(is.na(some))) min(values, na.rm = TRUE) else stats::median(some, na.rm = TRUE)
}
