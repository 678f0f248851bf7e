# Where errors grow with the values, these are fitted again on a log scale, and the held-out cells
# decide on the original one.

# The log likelihood per held-out cell that a shifted logarithm must gain to be worth a second
# search.
least_log_gain <- 0.1

# The share by which it must then lower the error. On a tie, the components that add up to the
# values themselves are the more useful.
least_fill_gain <- 0.02

# `cv` is the result of tune() on the `data`.
try_log_scale <- function(cv, data, plan) {
  held <- held_out_values(cv, data)
  shift <- likeliest_shift(held, single_values(data))
  if (is.null(shift) || any(plan$terms$upper <= -shift)) {
    return(cv)
  }
  bounds <- plan$terms[c("lower", "upper")]
  plan[c("folds", "terms")] <- list(cv$folds, logged_bounds(plan$terms, shift))
  plan$defaults$floor <- FALSE
  logged <- logged_data(data, shift)
  searched <- search_tucker(logged, logged, plan)
  if (!has_local_part(cv$fit) && !tucker_gains(searched$found, cv$misses, held, shift)) {
    return(cv)
  }
  rival <- finish_tuning(searched, logged, plan)
  rival$fit$data <- data
  rival$fit[c("lower", "upper")] <- bounds
  attr(rival$fit$basis, "learned")$shift <- shift
  rival <- validate_means(rival, held)
  gain <- grouped_log_error(cv$misses, held) - grouped_log_error(rival$original_misses, held)
  chance <- if (shift == 0) 0 else chance_gain(cv$misses, rival$original_misses, held)
  if (gain > least_fill_gain + chance) rival else cv
}

# Whether what a search `found` on the log scale beats the `misses` of the Tucker part on the
# original one. The factor from medians to means is taken as the one that suits it best.
tucker_gains <- function(found, misses, held, shift) {
  shifted <- held$observed + shift
  medians <- shifted * exp(-chosen_misses(found))
  by_group <- function(x) stats::ave(held$weights * x * (medians / max(medians)), held$group)
  means <- medians * by_group(shifted) / by_group(medians)
  isTRUE(grouped_log_error(shifted - means, held) < grouped_log_error(misses, held))
}

# The standard error of a gain, which is large if it rests on a few peaks. A shift that was
# picked to suit the held-out cells must gain that much more.
chance_gain <- function(misses, others, held) {
  share <- function(x) {
    squares <- held$weights * (x / max(abs(x), .Machine$double.xmin))^2
    squares / pmax(stats::ave(squares, held$group), .Machine$double.xmin)
  }
  stats::sd(share(misses) - share(others)) / sqrt(length(misses)) / 2
}

# The `observed` and `predicted` values, their `weights`, and the `group` that shares their scale.
held_out_values <- function(cv, data) {
  piece <- holding(data)$piece(data)
  scored <- scored_positions(cv$folds)
  groups <- replace(cv$fit$scale, TRUE, seq_along(cv$fit$scale))
  groups <- interpolate_levels(groups, cv$fit, piece_sites(piece, scored))
  list(
    observed = piece$values[scored], predicted = piece$values[scored] - cv$misses,
    weights = piece$weights[scored] %||% 1,
    group = rep_len(match(groups, unique(groups)), length(scored))
  )
}

# The mean log of each group's root mean square, in which its unit is only a constant.
grouped_log_error <- function(misses, held) {
  by_group <- split(sqrt(held$weights) * misses, held$group)
  errors <- pmax(vapply(by_group, root_mean_square, 0), .Machine$double.xmin)
  stats::weighted.mean(log(errors), lengths(by_group))
}

# Box and Cox's likelihood, with the observations and the predictions both transformed. A shift that
# left the least value far below the rest would only reward a pile of equal values there. Those
# predictions are poorest for small values, which blurs the likelihood, so of the shifts that gain
# half as much as the best, that nearest to the plain logarithm is taken.
likeliest_shift <- function(held, values) {
  least <- min(values, na.rm = TRUE)
  above <- values[which(values > least)] - least
  if (length(above) < least_for_outliers) {
    return(NULL)
  }
  margins <- stats::quantile(above, 0.1, names = FALSE) * 2^(0:6)
  shifts <- c(if (least > 0) 0, signif(margins - least, 2))
  shifts <- shifts[shifts > -least]
  # A scale for each of many levels is less likely a unit than a sign of growing errors.
  if (length(unique(held$group)) > most_short_levels) held$group[] <- 1L
  predicted <- pmax(held$predicted, least)
  losses <- vapply(shifts, function(shift) {
    misses <- log((held$observed + shift) / (predicted + shift))
    grouped_log_error(misses, held) + mean(log(held$observed + shift))
  }, 0)
  gains <- grouped_log_error(held$observed - predicted, held) - losses
  plausible <- shifts[gains > max(gains) / 2]
  if (max(gains) > least_log_gain) plausible[which.min(abs(plausible))]
}

# A logged `cv` gains its `original_misses`, those of the means, and what its fit needs for those.
validate_means <- function(cv, held) {
  posterior <- fit_posterior(cv)
  total <- unlist(lapply(seq_len(max(cv$folds)), function(fold) {
    posterior_in_fold(posterior, cv$folds, fold, Inf)$total
  }))
  inflation <- mean((cv$misses / error_shape(total, posterior))^2)
  scored <- scored_positions(cv$folds)
  logs <- posterior$piece$values[scored] - cv$misses
  learned <- learned_parts(cv$fit)
  means <- from_log_scale(logs + log_variance(total, inflation, posterior) / 2, learned$shift)
  learned$inflation <- inflation
  weights <- rep_len(held$weights, length(means))
  error <- function(misses) root_mean_square(misses, weights)
  found <- list(learned = learned, misses = held$observed - means)
  found <- learn_floor(found, holding(cv$fit$data)$piece(cv$fit$data)$values, scored, error)
  attr(cv$fit$basis, "learned") <- found$learned
  replace(cv, c("original_misses", "error"), list(found$misses, error(found$misses)))
}
