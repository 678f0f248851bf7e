# Which observations are held out together.

# A plan: the `count` of folds, the modes that are `unordered`, and either the `seed` to draw them
# from or the folds that were `given`.
plan_folds <- function(folds, data, unordered, seed) {
  plan <- list(unordered = unordered, seed = seed)
  if (length(folds) > 1 || is.list(folds)) {
    plan$given <- given_folds(folds, data)
    return(c(plan, count = max(plan$given)))
  }
  check_number(folds, "folds", min = 2, max = 1000, whole = TRUE, null = TRUE)
  c(plan, count = folds %||% default_fold_count(data))
}

# Small problems are cheap to fit, and need more folds to hold out enough. A grid that is nearly
# empty costs about what 16 cells for each observation would.
default_fold_count <- function(data) {
  cells <- min(prod(distinct_levels(data)), 16 * observed_count(data))
  c(9, 5, 3)[findInterval(cells, c(0, 3000, 15000))]
}

# A fold of more than an eighth would make the gaps markedly larger than they are.
fold_share <- function(count) min(1 / count, 1 / 8)

given_folds <- function(folds, data) {
  piece <- holding(data)$piece(data, "`folds` must be a count.")
  hidden <- attr(folds, "hidden")
  folds <- as_cells(folds, if (piece$crossed) data else std_data(piece$values), "folds")
  folds[is.na(folds) | is.na(c(piece$values))] <- 0
  if (!all(is.finite(folds) & folds >= 0 & folds == round(folds))) {
    abort("`folds` must be a count, or whole numbers by cell with 0 or NA for never held out.")
  }
  labels <- setdiff(sort(unique(c(folds))), 0)
  if (length(labels) == 0 || sum(folds == labels[1]) == observed_count(data)) {
    abort("`folds` must hold out some observed cells, and leave some to train on.")
  }
  structure(match(folds, labels, nomatch = 0L), dim = dim(piece$values), hidden = hidden[labels])
}

assign_folds <- function(plan, data) {
  plan$given %||% with_seed(plan$seed, draw_folds(holding(data)$piece(data), plan))
}

# Whole numbers like the piece's values: the fold that scores each, or 0. Where folds cross, as rows
# and columns do, a cell is scored in one of them and hidden from the others too. The attribute
# `hidden` then lists the positions that each fold hides.
draw_folds <- function(piece, plan) {
  hidden <- if (piece$crossed) imitate_gaps(piece, plan) else scatter_rows(piece, plan)
  hidden <- keep_levels_known(hidden, piece, plan$unordered)
  folds <- integer(length(piece$values))
  for (fold in rev(seq_along(hidden))) folds[hidden[[fold]]] <- fold
  used <- which(tabulate(folds, plan$count) > 0)
  hidden <- if (sum(lengths(hidden)) > sum(folds > 0)) hidden[used]
  structure(match(folds, used, nomatch = 0L), dim = dim(piece$values), hidden = hidden)
}

hidden_positions <- function(folds, fold) attr(folds, "hidden")[[fold]] %||% which(folds == fold)

# In the order of the misses: by fold, and then by position.
scored_positions <- function(folds) {
  positions <- which(folds > 0)
  positions[order(folds[positions])]
}

scatter_rows <- function(piece, plan) {
  observed <- which(!is.na(piece$values))
  lots <- rep_len(seq_len(round(1 / fold_share(plan$count))), length(observed))
  unname(split(observed, factor(lots[sample.int(length(lots))], seq_len(plan$count))))
}

# The core sees each ordered mode sorted, and each other mode shuffled, so that what are neighbours
# there are neighbours in fact.
imitate_gaps <- function(piece, plan) {
  arranged <- Map(function(at, shuffle) {
    if (shuffle) sample.int(length(at)) else order(at)
  }, piece$at, plan$unordered)
  seed <- sample.int(.Machine$integer.max, 1)
  kinds <- take(cell_kinds(piece, plan$unordered), arranged)
  drawn <- cpp_folds(kinds, !plan$unordered, plan$count, fold_share(plan$count), seed)
  original <- take(array(seq_along(kinds), dim(kinds)), arranged)
  lapply(drawn, function(offsets) original[offsets + 1])
}

# 0 for an observed cell, 1 for a gap, and 2 for a cell that cannot be filled.
cell_kinds <- function(piece, unordered) {
  kinds <- 1L * is.na(piece$values)
  kinds[piece$exclude] <- 2L
  for (k in which(unordered)) {
    kinds[slice_cells(dim(kinds), k, cpp_empty_levels(piece$values, k))] <- 2L
  }
  kinds
}

# Nothing can be predicted for a label that a fold hides altogether, or from no observation at all.
keep_levels_known <- function(hidden, piece, unordered) {
  observed <- which(!is.na(piece$values))
  hidden[lengths(hidden) == length(observed)] <- list(integer())
  for (k in which(unordered)) {
    level_of <- piece_levels(piece, k)
    counts <- tabulate(level_of(observed))
    hidden <- lapply(hidden, function(positions) {
      level <- level_of(positions)
      positions[(tabulate(level, length(counts)) < counts)[level]]
    })
  }
  hidden
}

# A function from positions in the piece to numbers for their levels along mode k.
piece_levels <- function(piece, k) {
  if (!piece$crossed) {
    levels <- match(piece$at[[k]], unique(piece$at[[k]]))
    return(function(positions) levels[positions])
  }
  stride <- as.integer(prod(lengths(piece$at)[seq_len(k - 1)]))
  function(positions) (positions - 1L) %/% stride %% length(piece$at[[k]]) + 1L
}
