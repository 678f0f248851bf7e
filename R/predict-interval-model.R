# How large an error to expect: the posterior's deviation, times a factor that is learned from the
# held-out errors by a regression on what else is known of each place.

# More held-out groups than this in a fold, or gaps' groups in all, would change nothing.
most_error_groups <- 300
most_gap_groups <- 64

# The `posterior` gains what error_sizes() needs, and the `scores`: each held-out error over the
# size that was expected of it.
error_model <- function(object) {
  posterior <- fit_posterior(object)
  held <- held_out_errors(object, posterior, most_error_groups)
  scene <- if (has_surroundings(posterior)) error_scene(posterior$fit, held)
  features <- if (!is.null(scene)) error_features(scene)
  rows <- held$rows[!is.na(held$rows$total), ]
  rows <- rows[order(rows$fold), ]
  own <- posterior_features(rows, rows$predicted, posterior$fit)
  design <- cbind(own, held_out_features(features, scene, held$folds, rows))
  regression <- regress_sizes(design, abs(rows$error) / rows$total)
  model <- c(posterior, list(
    intercept = regression$intercept, slopes = regression$slopes[seq_len(ncol(own))],
    limits = apply(own, 2, range), scores = regression$scores, doubt = 1,
    checked = checked_cells(rows, posterior$piece),
    surroundings = surroundings_effect(features, scene, regression$slopes[-seq_len(ncol(own))])
  ))
  typical <- mean(log(regression$sizes * rows$total / rows$scale))
  replace(model, "doubt", transfer_doubt(model, typical))
}

# Some of the held-out positions, spread over all, for leverage_gain().
checked_cells <- function(rows, piece, most = 2000) {
  rows <- rows[unique(round(seq(1, nrow(rows), length.out = most))), ]
  observed <- piece$values[rows$position]
  list(
    sites = piece_sites(piece, rows$position), observed = observed,
    weights = piece$weights[rows$position],
    error = observed - rows$predicted, total = rows$total
  )
}

has_surroundings <- function(posterior) {
  fit <- posterior$fit
  posterior$whole && posterior$piece$crossed && has_room_for_local_part(fit$data, fit$control)
}

# How far the place is from data, how noisy it is, and how far the fit is from the process's mean.
# The more of the fit is that process, the less a few lucky holes may overrule it on the first.
posterior_features <- function(moments, estimate, fit) {
  apart <- hypot(1, (estimate - moments$mean) / moments$total)
  remoteness <- (moments$total / moments$noise)^(1 - local_share(fit))
  log(cbind(remoteness, moments$noise, apart))
}

held_out_features <- function(features, scene, folds, rows) {
  do.call(rbind, lapply(if (length(features) > 0) unique(rows$fold), function(fold) {
    view <- scene_view(scene, hidden_positions(folds, fold), which(folds == fold))
    cells <- scene$place[rows$position[rows$fold == fold]]
    do.call(cbind, lapply(features, function(feature) feature(view, cells)))
  }))
}

# The features' part of the logarithm of the size, by cell.
surroundings_effect <- function(features, scene, slopes) {
  if (length(features) == 0) {
    return(0)
  }
  view <- scene_view(scene)
  logs <- 0
  for (j in seq_along(features)) logs <- logs + slopes[j] * features[[j]](view, NULL)
  array(logs[scene$place], dim(scene$fitted))
}

# The size of the error where the posterior has these `moments`, the fit this `estimate`, and the
# `surroundings` this effect. The regression is not extrapolated: beyond it, the posterior decides.
error_sizes <- function(model, moments, estimate, surroundings) {
  own <- posterior_features(moments, estimate, model$fit)
  logs <- model$intercept + surroundings
  for (j in seq_along(model$slopes)) {
    logs <- logs + model$slopes[j] * pmin(pmax(own[, j], model$limits[1, j]), model$limits[2, j])
  }
  model$doubt * exp(logs) * moments$total
}

# Where the gaps are easier or harder than the held-out cells by some factor, that factor is itself
# in doubt, and sizes grow by this power of it. It was chosen on simulated arrays and R's data sets.
doubt_power <- 0.3

# That the process finds the gaps easier counts for less if the fit is not that process.
doubt_about <- function(factor, fit) {
  max(factor, 1 / factor^(2 - local_share(fit)))^doubt_power
}

# `typical` is the held-out cells' mean logarithm of the size over the process's scale.
transfer_doubt <- function(model, typical) {
  gaps <- gap_positions(model)
  if (length(gaps) == 0 || typical == -Inf) {
    return(1)
  }
  moments <- posterior_at(model, piece_targets(model, gaps), most = most_gap_groups)
  known <- !is.na(moments$total)
  moments <- lapply(moments, `[`, known)
  estimate <- evaluate_values(model$fit, piece_sites(model$piece, gaps[known]))
  surroundings <- if (length(model$surroundings) > 1) model$surroundings[gaps[known]] else 0
  harder <- mean(log(error_sizes(model, moments, estimate, surroundings) / moments$scale)) - typical
  doubt_about(exp(harder), model$fit)
}

# Each slope is shrunk as if this many more errors had shown it to be 0. Neighbouring errors go
# together, so they tell less than their number suggests.
size_ridge <- 150

# Gamma regression with a log link, by Fisher scoring, whose information matrix never changes. The
# ridge leaves a small sample with a nearly constant size, and the cap limits the pull of outliers.
regress_sizes <- function(design, errors, cap = 6) {
  unit <- mean(errors)
  errors <- errors / max(unit, .Machine$double.xmin)
  means <- colMeans(design)
  x <- cbind(1, design - rep(means, each = nrow(design)))
  ridge <- c(0, rep(size_ridge, length(means)))
  inverse <- solve(crossprod(x) + diag(ridge))
  beta <- inverse %*% crossprod(x, log(errors + 0.05) + 0.4)
  for (step in 1:8) {
    excess <- pmin.int((errors + 0.001) * exp(x %*% -beta), cap) - 1
    beta <- beta + inverse %*% (crossprod(x, excess) - ridge * beta)
  }
  # Each error is scored against the size expected without it, to first order.
  leverage <- pmin.int(rowSums((x %*% inverse) * x), 0.5)
  left_out <- x %*% beta - excess * leverage / (1 - leverage)
  list(
    intercept = log(unit) + beta[1] - sum(means * beta[-1]), slopes = beta[-1],
    sizes = unit * c(exp(x %*% beta)), scores = errors * c(exp(-left_out))
  )
}

# The score that a further one stays below with probability `level`. When that would lie past the
# largest, Student's distribution supplies the tail.
conformal_quantile <- function(scores, level) {
  n <- length(scores)
  rank <- ceiling(level * (n + 1))
  if (rank <= n) {
    return(sort(scores, partial = rank)[rank])
  }
  max(scores) * stats::qt((1 + level) / 2, n) / stats::qt((1 + n / (n + 1)) / 2, n)
}

# The scores' root mean square, in which a spike counts only as far as this many sizes.
score_deviation <- function(scores, cap = 6) sqrt(mean(pmin(scores, cap)^2))
