# The ways in which the local part may read the data, and how they are compared.

# Up to this factor of 1.6, a level's own variance and loadings do as well as a scale of its own.
least_spread_jump <- 0.5

# Subjects with a few visits each differ in spread by more than that, as their curves happen to be
# steep or flat. Many levels with so few observations must differ as units do: by a factor of 4.5.
least_units_jump <- 1.5

is_uneven <- function(levels) {
  few_each <- length(levels$count) > most_short_levels &&
    stats::median(levels$count) < least_for_outliers
  spread_jumps(levels) > if (few_each) least_units_jump else least_spread_jump
}

# The plain reading; that with an uneven mode's levels as variables, the one that fits best so; and
# those with uneven coordinates moved halfway and wholly to their ranks. A working response is not
# scaled `by_level`, since its weights say how it varies.
candidate_readings <- function(data, by_level = is.null(data$counts)) {
  even <- vapply(data$axes, function(axis) !is_ordered(axis) || is_even(axis), NA)
  powers <- unique(lapply(c(1, 0.5, 0), function(power) ifelse(even, 1, power)))
  spreads <- lapply(seq_along(data$axes), level_spreads, cell_store(data))
  has_levels <- !vapply(data$axes, function(axis) is_continuous(axis) || is_stations(axis), NA)
  uneven <- which(unname(has_levels) & by_level & vapply(spreads, is_uneven, NA))
  mode <- uneven[which.max(vapply(spreads[uneven], scaling_gain, 0))]
  readings <- function(mode) lapply(powers, function(power) list(variables = mode, power = power))
  c(readings(integer()), if (length(mode) > 0) readings(mode))
}

# A shorter side is better served by loadings.
least_image_side <- 10

# The sketch's reading with its two smoothest even modes as a plane, or NULL if there are not two.
plane_reading <- function(sketch, data) {
  sample <- sketch$sample
  correlation <- neighbour_correlations(sketch)
  is_side <- vapply(data$axes[sample$varying], function(axis) {
    is_ordered(axis) && is_even(axis) && length(axis$coords) >= least_image_side
  }, NA)
  unfit <- sample$varying[!is_side | correlation <= least_ordered_correlation]
  sides <- setdiff(sample$varying[order(-correlation)], c(unfit, sample$reading$variables))
  if (length(sides) >= 2) c(sample$reading, list(plane = sort(sides[1:2])))
}

# The `count` and `variance` of the levels of mode k that have a spread, in their order, or none if
# most do not. Along a long ordered mode, as on the flank of a peak, change may be `gradual`.
level_spreads <- function(k, store) {
  levels <- lapply(level_moments(store, k), function(x) c(x)[order(store$axes[[k]]$coords)])
  usable <- which(levels$count >= 3 & levels$variance > 0)
  levels <- lapply(levels, `[`, if (length(usable) >= max(2, sum(levels$count > 0) / 2)) usable)
  c(levels, gradual = is_ordered(store$axes[[k]]) && length(levels$count) > most_short_levels)
}

# The deviance per observation that a variance by level saves over a common one or, if change may be
# gradual, over the mean of five neighbours.
scaling_gain <- function(levels) {
  pooled <- mean(levels$variance)
  if (levels$gradual) pooled <- stats::filter(levels$variance, rep(1 / 5, 5), circular = TRUE)
  stats::weighted.mean(log(c(pooled) / levels$variance), levels$count)
}

# The typical step in the log deviation from level to level, beyond chance. It is taken from the
# fourth moment, so that a single odd level counts. A gradual slope does not.
spread_jumps <- function(levels) {
  steps <- diff(log(levels$variance) / 2)
  if (levels$gradual) steps <- diff(steps) / sqrt(3)
  # The same of normal samples, from the second and fourth cumulants of a log chi-square.
  shape <- (levels$count - 1) / 2
  chance <- sqrt(mean((trigamma(shape) / 2)^2 + psigamma(shape, 3) / 24))
  sqrt(max(0, sqrt(mean(steps^4) / 3) - chance, na.rm = TRUE))
}

# In the data's own units, and charged for each centre and scale by level as a prior on them would.
comparable_deviance <- function(process, data) {
  sample <- process$sample
  targets <- unlist(lapply(sample$conditionals, function(group) group[-seq_len(group[1] + 1)])) + 1
  standard <- sample$standard
  scales <- at_levels(standard$scale, arrayInd(sample$cells[targets], dim(data$values)))
  charge <- 0
  if (length(standard$scale) > 1) {
    counts <- c(level_moments(cell_store(data), varying_modes(standard$scale))$count)
    charge <- 2 * sum(log1p(counts) + log1p(2 * counts * stats::var(log(c(standard$scale)))))
  }
  process$deviance + 2 * sum(log(scales)) + charge * length(targets) / length(sample$cells)
}
