# The posterior of the local part's process at any points, given any observations
# (src/core/local/posterior.h). Both are lists with coordinates `at` by mode, read side by side, and
# perhaps `weights`. The observations have `values`.

# `seen` is the grid that the saved `process` was learned from.
local_posterior <- function(process, seen) {
  unjoined <- local_sample(seen, replace(process$reading, "plane", NULL))
  pair <- match(process$reading$plane, unjoined$varying)
  own_coords <- if (length(pair) > 0) join_plane(unjoined, pair)$coords else unjoined$coords
  c(process, unjoined[c("standard", "varying", "steps")], list(
    axes = seen$axes, unjoined_coords = unjoined$coords, own_coords = own_coords, pair = pair,
    mean_weight = mean(seen$weights[unjoined$cells] %||% 1)
  ))
}

# The `mean` of the signal, its standard deviation `signal` and that of the `noise`, in the data's
# units, and the process's `scale` there. With a `stencil` they are of a difference. With `most`,
# only so many groups of targets get them.
local_moments <- function(posterior, observed, targets, control, stencil = NULL, most = Inf) {
  query <- local_query(posterior, observed, targets, stencil)
  found <- cpp_local_moments(query, min(most, .Machine$integer.max), control$threads)
  scale <- query$scale
  list(
    mean = query$center * is.null(stencil) + scale * found$mean,
    signal = scale * sqrt(found$variance), noise = scale * sqrt(found$noise), scale = scale
  )
}

# Joint draws of the signal less its mean, in a column each.
local_errors <- function(posterior, observed, targets, control, count) {
  query <- local_query(posterior, observed, targets)
  normals <- matrix(stats::rnorm(length(query$scale) * count), ncol = count)
  query$scale * cpp_local_errors(query, normals, control$threads)
}

local_query <- function(posterior, observed, targets, stencil = NULL) {
  stencil <- stencil %||% list(at = targets$at, taps = matrix(1, 1, length(targets$at[[1]])))
  ranks <- lapply(list(observed$at, targets$at, stencil$at), function(at) {
    do.call(cbind, Map(fractional_ranks, posterior$axes, at))
  })
  standard <- lapply(ranks[1:2], standard_at, posterior)
  weights <- function(x) x$weights %||% rep(posterior$mean_weight, length(x$at[[1]]))
  varying <- posterior$varying
  on_varying <- function(asked) rbind(ranks[[1]], ranks[[asked]])[, varying, drop = FALSE]
  posterior <- blind_to_unseen(posterior, function(k) {
    mode <- if (length(posterior$pair) > 0) c(NA, varying[-posterior$pair])[k] else varying[k]
    intersect(seq_len(posterior$extent[k]), round(ranks[[1]][, mode]))
  })
  c(posterior[c("own_coords", "layout", "numbers")], standard[[2]], list(
    known = length(observed$values), taps = stencil$taps,
    values = (observed$values - standard[[1]]$center) / standard[[1]]$scale,
    weights = c(weights(observed), rep(weights(targets), each = nrow(stencil$taps))) /
      posterior$mean_weight,
    places = t(search_places(
      posterior$axes[varying], posterior$steps, on_varying(2), targets$elsewhere
    ))
  ), query_levels(posterior, on_varying(3), targets$elsewhere))
}

# The broken line through (x, y), continued beyond both ends.
continued_line <- function(x, y, at) {
  if (length(x) == 1) {
    return(y + at - x)
  }
  left <- findInterval(at, x, all.inside = TRUE)
  y[left] + (at - x[left]) / diff(x)[left] * diff(y)[left]
}

fractional_ranks <- function(axis, at) continued_line(sort(axis$coords), seq_along(axis$coords), at)

# The centre and scale of the nearest levels.
standard_at <- function(ranks, posterior) {
  for (k in standardised_modes(posterior$standard)) {
    ascending <- order(posterior$axes[[k]]$coords)
    ranks[, k] <- ascending[pmin(pmax(round(ranks[, k]), 1), length(ascending))]
  }
  lapply(posterior$standard, at_levels, ranks)
}

# The distinct `coords` that the process has at these ranks, and each row's `levels` among them.
query_levels <- function(posterior, ranks, elsewhere) {
  distinct <- lapply(columns_of(ranks), function(rank) sort(unique(rank)))
  levels <- Map(match, columns_of(ranks), distinct)
  coords <- Map(function(own, rank) {
    if (is.matrix(own)) {
      return(rbind(own, elsewhere)[rank, , drop = FALSE])
    }
    continued_line(seq_along(own), own, rank)
  }, posterior$unjoined_coords, distinct)
  pair <- posterior$pair
  if (length(pair) > 0) {
    cells <- cell_positions(levels[pair], lengths(distinct[pair]))
    first <- !duplicated(cells)
    plane <- sweep(ranks[first, pair, drop = FALSE] - 1, 2, posterior$own_coords[[1]][1, ], "+")
    coords <- c(list(plane), coords[-pair])
    levels <- c(list(match(cells, cells[first])), levels[-pair])
  }
  list(coords = coords, levels = do.call(cbind, levels) - 1L)
}

# Over a shorter distance than this share of a mode, a difference would be mostly roughness.
least_difference_share <- 1 / 256

# Central differences over one step: points `at`, target by target, and the weights of their `taps`.
difference_stencil <- function(axes, at, orders) {
  offsets <- as.matrix(expand.grid(lapply(orders, seq, from = 0)))
  taps <- matrix(1, nrow(offsets), length(at[[1]]))
  points <- lapply(at, rep, each = nrow(offsets))
  for (k in which(orders > 0)) {
    coords <- sort(axes[[k]]$coords)
    steps <- stats::approx(coords, c(diff(coords)[1], diff(coords)), at[[k]], rule = 2)$y
    step <- rep(steps * max(1, least_difference_share * length(coords)), each = nrow(offsets))
    points[[k]] <- points[[k]] + step * (orders[k] / 2 - offsets[, k])
    taps <- taps * (-1)^offsets[, k] * choose(orders[k], offsets[, k]) / step^orders[k]
  }
  list(at = points, taps = taps)
}

for_fold <- function(posterior, fold) {
  replace(posterior, "numbers", list(posterior$by_fold[[fold]] %||% posterior$numbers))
}

# At the cells that `fold` scores, from those that it does not hide.
fold_moments <- function(posterior, piece, folds, fold, control, most = Inf) {
  training <- which(!is.na(replace(piece$values, hidden_positions(folds, fold), NA)))
  scored <- piece_points(piece, which(folds == fold))
  observed <- piece_points(piece, training)
  local_moments(for_fold(posterior, fold), observed, scored, control, most = most)
}

# Some of a piece's values, as points.
piece_points <- function(piece, positions = which(!is.na(piece$values))) {
  list(
    at = piece_sites(piece, positions)$at, values = piece$values[positions],
    weights = piece$weights[positions]
  )
}
