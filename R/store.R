# Everything that depends on how the observations are kept lies behind the two interfaces here.
#
# A *holding* is how std_data() keeps them: on a grid, as rows, or in chunks that stay on disk.
#   count(data), empty_levels(data, k), dimnames(data, k), describe(data), headline(data)
#   sites(data)                    where they lie: see predict-sites.R
#   by_observation(data, values)   from a value at each of those sites to one for each of the input
#   piece(data, cure)              all of them as one piece (see new_piece()), if they are in memory
#   loaded(data)                   the same observations in memory, if they are few
#   gross_values(data), without(data, positions)                  positions are those in the piece
#   typical_value(data)            about which to take sums
#   group_counts(data), over_groups(data, digest, combine, job)   one pass, a group at a time
#   open(data, model)              the cheapest store for the model
#   is_whole(data, control)        whether all of them can be worked on at once
#   has_grid(data, control), on_grid(data)   whether they can be worked on as the cells of the
#                                  grid of their axes, and those cells
#   with_values(data, values)      the same with other single_values()
#   crossed(data)                  whether their places are the cells of a grid
#   without_grid                   what to call them if there is no array `data$values`
#
# A *store* is how a fit reads them: as cells, as points or as a summary. It has `axes`, its
# `fold_count`, the `model` with any sizes that it had to lower, and these `methods`:
#   moments(store, modes, center, scale)   see level_moments()
#   at_sites(store, levels)                a number or an array by level, at each of its sites
#   training(store, fold)                  the store without what that fold hides
#   core(store, center, scale)             the standardised observations, for the core
#   held_out(store, fold, units)           those that the fold scores, for the core
#   reported_folds(store)                  the `folds` that std_cv() returns

holding <- function(data) {
  if (is_chunked(data)) {
    return(chunk_holding())
  }
  if (is_scattered(data)) row_holding() else grid_holding()
}

observed_count <- function(data) holding(data)$count(data)

unobserved_levels <- function(data, k) holding(data)$empty_levels(data, k)

describe_observations <- function(data) holding(data)$describe(data)

on_grid <- function(data) holding(data)$on_grid(data)

own_sites <- function(data) holding(data)$sites(data)

by_observation <- function(data, values) holding(data)$by_observation(data, values)

# From a number for each value of the piece to one for each of single_values().
by_single_value <- function(data, x) if (is.null(data$source$cell)) x else x[data$source$cell]

without_observations <- function(data, positions) {
  if (length(positions) == 0) data else holding(data)$without(data, positions)
}

# `what` cannot do without an array of the observations.
check_on_grid <- function(data, what, cure) {
  kept_as <- holding(data)$without_grid
  if (!is.null(kept_as)) abort(kept_as, " are not held on a grid, which ", what, " needs. ", cure)
}

# Some observations: `values`, `weights` or NULL, and coordinates `at` by mode, which are either
# `crossed` into a grid or read side by side.
new_piece <- function(values, weights, at, crossed) {
  list(values = values, weights = weights, at = at, crossed = crossed)
}

# The places of some of a piece's values, as sites.
piece_sites <- function(piece, positions) {
  at <- if (piece$crossed) {
    Map(`[`, piece$at, columns_of(arrayInd(positions, lengths(piece$at))))
  } else {
    lapply(piece$at, `[`, positions)
  }
  list(at = at, crossed = FALSE)
}

# The pass over data that are in memory, which are one group of one piece.
over_one_piece <- function(data, digest, combine, job) {
  digest(list(holding(data)$piece(data)), 1, job)
}

# `model` is the result of new_model().
open_store <- function(data, model) holding(data)$open(data, supported_model(model, data))

# For each level of `modes`, over its observations once centred and scaled: their count, weight,
# mean and variance. The other modes keep their place, with extent 1.
level_moments <- function(store, modes, center = 0, scale = 1) {
  store$methods$moments(store, modes, center, scale)
}
