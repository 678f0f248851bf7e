# The local part's share of the fit: that of its mixture with the Tucker part which predicts the
# held-out cells best. Errors count in each variable's own units.

# A part that lowers the held-out error by less than this is dropped. That is far less than the
# error's own uncertainty, and spares most of the time.
least_local_gain <- 0.01

# Fewer misses than this cannot show that the local part is of no use.
decisive_misses <- 500

# With more observations, one kriging costs as much as the whole search. The part is then tried only
# if its sketch helps from nearby observations alone, which understates its worth in wide gaps.
most_unscreened <- 1e5

# The local part's numbers are learned from the held-out cells too, so p of them flatter its mean
# square by 2 p / n, as in Akaike's criterion. Only the loadings are many, and the prior and their
# rotations leave about this share of them free.
fitted_share_of_loadings <- 0.5

# The `local` part, with its `share`, and the mixture's `misses`; or NULL if it gains too little.
# `misses` are the Tucker part's, by fold.
validate_local_part <- function(process, store, data, misses) {
  control <- store$model$control
  scored <- lapply(seq_len(store$fold_count), function(fold) which(store$folds == fold))
  emphasis <- lapply(scored, function(cells) {
    units <- at_levels(process$sample$standard$scale, arrayInd(cells, dim(data$values)))
    (data$weights[cells] %||% 1) / (units / max(units))^2
  })
  is_useless <- function(mixed, least) mixed$count >= decisive_misses && mixed$gain < least
  if (observed_count(data) > most_unscreened) {
    nearby <- nearby_misses(process, store, data, scored[[1]])
    if (is_useless(best_mixture(misses[[1]], nearby, emphasis[[1]]), least_local_gain / 4)) {
      return(NULL)
    }
  }
  local <- local_part(finish_process(process, control), data)
  loadings <- sum(local$layout[3, ] * lengths(process$sample$coords))
  optimism <- fitted_share_of_loadings * loadings / observed_count(data)
  own <- double()
  for (fold in seq_along(scored)) {
    training <- without_observations(data, hidden_positions(store$folds, fold))
    field <- local_field(local, training, store$model$terms, control)$field
    own <- c(own, (data$values - field)[scored[[fold]]])
    mixed <- best_mixture(unlist(misses[1:fold]), own, unlist(emphasis[1:fold]), optimism)
    if (is_useless(mixed, least_local_gain / 2)) break
  }
  if (mixed$gain >= least_local_gain) list(local = c(local, mixed["share"]), misses = mixed$misses)
}

# Those of the first fold's `cells`, each from the training observations near it. Most are NA.
nearby_misses <- function(process, store, data, cells) {
  most_groups <- 100
  sample <- process$sample
  training <- which(!sample$cells %in% hidden_positions(store$folds, 1))
  rows <- c(training, match(cells, sample$cells))
  for (name in c("levels", "places")) sample[[name]] <- sample[[name]][rows, , drop = FALSE]
  sample[c("values", "weights")] <- lapply(sample[c("values", "weights")], `[`, rows)
  threads <- store$model$control$threads
  local <- local_part(process, data)
  misses <- cpp_nearby_misses(sample, local, length(training), most_groups, threads)
  misses[-seq_along(training)] * at_levels(sample$standard$scale, arrayInd(cells, dim(data$values)))
}

# The `share` s in [0, 1] whose `misses`, (1 - s) tucker + s local, have the least weighted squares,
# and the relative `gain` in their root mean square, both allowing for the `optimism` p / n.
best_mixture <- function(tucker, local, weights, optimism = 0) {
  known <- !is.na(local)
  unit <- max(abs(tucker), abs(local[known]), .Machine$double.xmin)
  inner <- function(a, b) sum((weights * (a / unit) * (b / unit))[known])
  flattery <- optimism * inner(local, local)
  apart <- tucker - local
  share <- min(max((inner(tucker, apart) - flattery) / inner(apart, apart), 0, na.rm = TRUE), 1)
  misses <- (1 - share) * tucker + share * local
  squares <- inner(misses, misses) + 2 * share * flattery
  gain <- max(1 - sqrt(squares / inner(tucker, tucker)), 0, na.rm = TRUE)
  list(share = share, misses = misses, gain = gain, count = sum(known))
}
