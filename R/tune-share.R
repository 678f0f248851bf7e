# The local part's share of the fit: that of its mixture with the Tucker part which predicts the
# held-out cells best. Errors count in each variable's own units.

# A part that lowers the held-out error by less than this is dropped. That is far less than the
# error's own uncertainty, and spares most of the time.
least_local_gain <- 0.01

# Fewer misses than this cannot show that the local part is of no use.
decisive_misses <- 500

# With more observations, one kriging costs as much as the whole search. A part that is of no use is
# then found out from a sample of the first fold, each cell kriged from its own neighbourhood.
most_unscreened <- 1e5
screening_groups <- 200

# The `share` and the mixture's `misses`, or NULL if it gains too little. `misses` are the Tucker
# part's, by fold.
validate_local_part <- function(posterior, store, data, misses) {
  control <- store$model$control
  scored <- lapply(seq_len(store$fold_count), function(fold) which(store$folds == fold))
  emphasis <- lapply(scored, function(cells) {
    units <- at_levels(posterior$standard$scale, arrayInd(cells, dim(data$values)))
    (data$weights[cells] %||% 1) / (units / max(units))^2
  })
  is_useless <- function(mixed, least) mixed$count >= decisive_misses && mixed$gain < least
  if (observed_count(data) > most_unscreened) {
    piece <- holding(data)$piece(data)
    kriged <- fold_moments(posterior, piece, store$folds, 1, control, screening_groups)$mean
    mixed <- best_mixture(misses[[1]], piece$values[scored[[1]]] - kriged, emphasis[[1]])
    if (is_useless(mixed, least_local_gain / 4)) {
      return(NULL)
    }
  }
  own <- double()
  for (fold in seq_along(scored)) {
    training <- without_observations(data, hidden_positions(store$folds, fold))
    field <- local_field(for_fold(posterior, fold), training, store$model$terms, control)$field
    own <- c(own, (data$values - field)[scored[[fold]]])
    mixed <- best_mixture(unlist(misses[1:fold]), own, unlist(emphasis[1:fold]))
    if (is_useless(mixed, least_local_gain / 2)) break
  }
  if (mixed$gain >= least_local_gain) mixed[c("share", "misses")]
}

# The `share` s in [0, 1] whose `misses`, (1 - s) tucker + s local, have the least weighted squares,
# and the relative `gain` in their root mean square.
best_mixture <- function(tucker, local, weights) {
  known <- !is.na(local)
  unit <- max(abs(tucker), abs(local[known]), .Machine$double.xmin)
  inner <- function(a, b) sum((weights * (a / unit) * (b / unit))[known])
  apart <- tucker - local
  share <- min(max(inner(tucker, apart) / inner(apart, apart), 0, na.rm = TRUE), 1)
  misses <- (1 - share) * tucker + share * local
  gain <- max(1 - sqrt(inner(misses, misses) / inner(tucker, tucker)), 0, na.rm = TRUE)
  list(share = share, misses = misses, gain = gain, count = sum(known))
}
