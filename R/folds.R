# An integer array like the data: the fold that holds each cell out, or 0. Where folds cross,
# as rows and columns do, a cell is scored in one of them and hidden from the others too: see
# hidden_cells().
resolve_folds <- function(folds, data, unordered, seed) {
  if (length(folds) > 1 || is.list(folds)) {
    return(given_folds(folds, data))
  }
  check_fold_count(folds)
  with_seed(seed, draw_folds(data, unordered, folds %||% default_fold_count(data)))
}

check_fold_count <- function(folds) {
  check_number(folds, "folds", min = 2, max = 1000, whole = TRUE, null = TRUE)
}

# Small arrays are cheap to fit, and need more folds to hold out enough.
default_fold_count <- function(data) {
  c(9, 5, 3)[findInterval(length(data$values), c(0, 3000, 15000))]
}

given_folds <- function(folds, data) {
  folds <- as_cells(folds, data, "folds")
  folds[is.na(folds) | is.na(data$values)] <- 0
  if (!all(is.finite(folds) & folds >= 0 & folds == round(folds))) {
    abort("`folds` must be a count, or whole numbers by cell with 0 or NA for never held out.")
  }
  labels <- setdiff(sort(unique(c(folds))), 0)
  if (length(labels) == 0 || sum(folds == labels[1]) == sum(!is.na(data$values))) {
    abort("`folds` must hold out some observed cells, and leave some to train on.")
  }
  array(match(folds, labels, nomatch = 0L), dim(folds))
}

# The core sees each ordered mode sorted, and each other mode shuffled, so that what are neighbours
# there are neighbours in fact.
draw_folds <- function(data, unordered, count) {
  arranged <- Map(function(axis, shuffle) {
    if (shuffle) sample.int(length(axis$coords)) else order(axis$coords)
  }, data$axes, unordered)
  # A fold of more than an eighth would make the gaps markedly larger than they are.
  share <- min(1 / count, 1 / 8)
  seed <- sample.int(.Machine$integer.max, 1)
  drawn <- cpp_folds(take(cell_kinds(data, unordered), arranged), count, share, seed)
  original <- take(array(seq_along(data$values), dim(data$values)), arranged)
  hidden <- lapply(drawn, function(offsets) original[offsets + 1])
  hidden <- lapply(hidden, keep_levels_known, data, unordered)
  folds <- array(0L, dim(data$values))
  for (fold in rev(seq_len(count))) folds[hidden[[fold]]] <- fold
  used <- which(tabulate(folds, count) > 0)
  structure(match(folds, used, nomatch = 0L), dim = dim(folds), hidden = hidden[used])
}

hidden_cells <- function(folds, fold) attr(folds, "hidden")[[fold]] %||% which(folds == fold)

without_cells <- function(data, cells) {
  data$values[cells] <- NA
  if (!is.null(data$weights)) data$weights[cells] <- 0
  data
}

# 0 for an observed cell, 1 for a gap, and 2 for a cell that cannot be filled.
cell_kinds <- function(data, unordered) {
  kinds <- 1L * is.na(data$values)
  kinds[data$exclude] <- 2L
  for (k in which(unordered)) {
    empty <- level_counts(data, k) == 0
    if (any(empty)) kinds[empty[slice.index(kinds, k)]] <- 2L
  }
  kinds
}

# Nothing can be predicted for a label that a fold hides altogether, or from no cell at all.
keep_levels_known <- function(cells, data, unordered) {
  if (length(cells) == sum(!is.na(data$values))) {
    return(integer())
  }
  for (k in which(unordered)) {
    counts <- level_counts(data, k)
    level <- arrayInd(cells, dim(data$values))[, k]
    cells <- cells[(tabulate(level, length(counts)) < counts)[level]]
  }
  cells
}
