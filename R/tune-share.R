# The shares of the Tucker part and of the local part's fields: those of their mixture which predict
# the held-out cells best. Errors count in each variable's own units.

# A part that lowers the held-out error by less than this is dropped. That is far less than the
# error's own uncertainty, and spares most of the time. Where nearly all the error is noise, less is
# asked, by the search's `gain_unit`.
least_part_gain <- 0.01

# Fewer misses than this cannot show that a part is of no use, or tell two krigings apart.
decisive_misses <- 500

# One kriging may cost as much as the whole search. So a part that is of no use is first sought in a
# sample of the first fold, each cell kriged from its own neighbourhood. The sample grows with the
# data, so that it stays a small part of one kriging's cost.
least_screening_groups <- 48
observations_per_screened <- 500

# The `shares` of the parts that are kept, and their mixture's `misses`. `known` has the misses of
# the parts that a search has validated, in a column each and in the order of scored_positions().
validate_parts <- function(offered, store, data, known, price) {
  scored <- scored_positions(store$folds)
  fold_of <- store$folds[scored]
  piece <- holding(data)$piece(data)
  at_scored <- function(x, rows = TRUE) at_points(x, data, piece_sites(piece, scored[rows])$at)
  units <- at_scored(reading_standard(on_grid(data), offered$reading)$scale)
  emphasis <- (piece$weights[scored] %||% 1) / (units / max(units))^2
  rivals <- c("rough", if (!is.null(offered$plane)) "plane")
  fields <- c("smooth", if (length(scored) >= decisive_misses) rivals)
  misses <- cbind(known, matrix(NA, length(scored), length(fields), dimnames = list(NULL, fields)))
  first <- fold_of == 1
  if (sum(first) >= decisive_misses) {
    misses[first, fields] <- screening_misses(offered, store, data, fields)
    in_doubt <- if (has_holes(on_grid(data))) fields else "plane"
    asked <- max(price, resolvable_gain(misses)) / 4
    fields <- promising_fields(fields, misses[first, ], emphasis[first], asked, in_doubt)
  }
  for (fold in seq_len(store$fold_count)) {
    training <- without_observations(data, hidden_positions(store$folds, fold))
    kriged <- krige_fields(for_fold(offered, fold), fields, training, store$model)
    fields <- names(kriged)
    rows <- fold_of == fold
    for (name in fields) {
      misses[rows, name] <- piece$values[scored[rows]] - at_scored(kriged[[name]], rows)
    }
    misses <- misses[, c(colnames(known), fields), drop = FALSE]
    so_far <- fold_of <= fold
    fields <- promising_fields(fields, misses[so_far, , drop = FALSE], emphasis[so_far], price / 2)
  }
  best_mixture(misses[, c(colnames(known), fields), drop = FALSE], emphasis, price)
}

# Kriging takes a few dozen iterations, but thousands on spiky signal. Validation stops at this
# many, and at this many times the fit's tolerance.
most_validation_iterations <- 200
validation_slack <- 10

# By name, those of the `fields` that are the smooth one or come quickly.
krige_fields <- function(offered, fields, training, model) {
  control <- model$control
  control$max_iter <- min(control$max_iter, most_validation_iterations)
  control$tol <- validation_slack * control$tol
  kriged <- list()
  for (name in fields) {
    found <- local_field(field_process(offered, name), training, model$terms, control)
    is_slow <- found$iterations >= most_validation_iterations
    if (name == "smooth" || !is_slow) kriged[[name]] <- found$field
    if (is_slow) break
  }
  kriged
}

screening_misses <- function(offered, store, data, fields) {
  piece <- holding(data)$piece(data)
  groups <- max(least_screening_groups, observed_count(data) / observations_per_screened)
  vapply(fields, function(name) {
    process <- local_posterior(field_process(offered, name), on_grid(data))
    kriged <- fold_moments(process, piece, store$folds, 1, store$model$control, groups)
    piece$values[store$folds == 1] - kriged$mean
  }, double(sum(store$folds == 1)))
}

# The prior on the shares alone seems to gain up to a quarter of this from any mixture, however
# useless. A screen that asked for less would never drop a field from data that are mostly noise.
resolvable_gain <- function(misses) {
  min(4 * share_ridge / sum(stats::complete.cases(misses)), least_part_gain)
}

# An error that is in doubt may be too high by this factor. The plane's is, since it is for holes,
# of which one fold has few. So are all in the screening of data with holes, since a neighbourhood
# sees little of a wide one's rim: under clouds at sea, it put the better part 20% behind.
leeway <- 1.4

# The `fields` that would be kept at this `price`, and those `in_doubt` that are within the leeway;
# or all if that is too early to say. The rough one is too like the smooth one to put it out before
# the end.
promising_fields <- function(fields, misses, weights, price, in_doubt = "plane") {
  known <- stats::complete.cases(misses)
  if (sum(known) < decisive_misses) {
    return(fields)
  }
  kept <- names(best_mixture(misses, weights, price)$shares)
  errors <- apply(misses[known, , drop = FALSE], 2, root_mean_square, weights[known])
  close <- intersect(in_doubt, names(which(errors < leeway * min(errors))))
  intersect(fields, c(kept, if ("rough" %in% kept) "smooth", close))
}

# A uniform share has the variance 1 / 12. As a normal prior, that is a ridge of this many mean
# squares on two shares, which evens them out where the misses say little. The mean square is taken
# from the fourth moment, since a few large misses say less than their number suggests.
share_ridge <- 6

# The Tucker part's adaptations and two penalties were chosen on these same misses, which flatters
# their sum of squares by two mean squares each, as in Akaike's criterion.
searched_settings <- 3

# The positive `shares`, of sum 1, with which the columns of `misses` add up to the least weighted
# root mean square, when each column raises that by the factor 1 + price. The first, which
# is the Tucker part's, is free alone.
best_mixture <- function(misses, weights, price) {
  known <- stats::complete.cases(misses)
  unit <- max(abs(misses[known, ]), .Machine$double.xmin)
  scaled <- (sqrt(weights) * misses / unit)[known, , drop = FALSE]
  products <- crossprod(scaled)
  squares <- scaled[, which.min(diag(products))]^2
  square <- max(sum(squares^2) / sum(squares) / 3, 1e-12 * products, na.rm = TRUE)
  optimism <- 2 * searched_settings * (seq_len(ncol(misses)) == 1)
  diag(products) <- diag(products) + (share_ridge + optimism) * square + .Machine$double.xmin
  subsets <- as.matrix(expand.grid(rep(list(c(FALSE, TRUE)), ncol(misses))))[-1, , drop = FALSE]
  mixtures <- lapply(asplit(subsets, 1), function(used) {
    gram <- products[used, used, drop = FALSE]
    shares <- solve(gram / max(gram), used[used])
    shares <- stats::setNames(shares / sum(shares), colnames(gram))
    charged <- sum(used) - (sum(used) == 1 && used[1])
    cost <- sqrt(max(sum(shares * gram %*% shares), 0)) * (1 + price)^charged
    list(shares = shares, cost = if (isTRUE(all(shares > 0))) cost else Inf)
  })
  shares <- mixtures[[which.min(vapply(mixtures, `[[`, 0, "cost"))]]$shares
  list(shares = shares, misses = c(misses[, names(shares), drop = FALSE] %*% shares))
}
