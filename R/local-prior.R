# The prior on the numbers that make up the local part's covariance (src/core/local/kernel.h), for
# values of variance 1 and coordinates whose mean step is 1.
#
# A `block` gives some consecutive numbers as offset + design %*% parameters, or if `log` as the
# exponential of that. Its parameters are normal about 0 with the deviations `sd`, and are sought
# from `start` and above `least`. The medians, deviations and starts in this file are round numbers,
# chosen on simulated arrays and on R's own data sets. They matter only where the data say little.

new_block <- function(offset, design, sd, start = 0 * sd, log = FALSE, least = -Inf * sd) {
  as.list(environment())
}

known <- function(values) new_block(values, matrix(0, length(values), 0), double())

# Two deviations of the default span a factor of 400 either way.
log_normal <- function(median, sd = 3, start = median) {
  n <- length(median)
  new_block(log(median), diag(n), rep(sd, n), log(start / median), log = TRUE)
}

# A variance for each level, shrunk towards a common one.
log_normal_by_level <- function(median, levels, spread, sd = 3, start = median) {
  design <- cbind(1, diag(levels))
  first <- c(log(start / median), double(levels))
  new_block(rep(log(median), levels), design, c(sd, rep(spread, levels)), first, log = TRUE)
}

# The blocks of one kernel, in the core's order. What is left out is zero.
new_kernel <- function(constant = known(0), trend = known(0), matern = known(double(3)),
                       rate = known(1), metric = list(), seasons = list(), own = known(0),
                       loadings = known(double()), rank = 0) {
  list(
    blocks = c(
      list(constant = constant, trend = trend, matern = matern, rate = rate), metric, seasons,
      list(own = own, loadings = loadings)
    ),
    layout = c(length(seasons) / 3, length(own$offset), rank, length(metric))
  )
}

# Where no two neighbouring levels are observed, the data cannot tell smoothness from variance that
# each level has of its own. Where no level is observed twice, they cannot tell that variance from
# noise. These medians then favour smoothness and noise.
matern_medians <- c(0.03, 0.1, 0.3)
ordered_own_median <- 0.01

# The variance that a straight line adds over the mode.
trend_median <- 0.02

# `mode` comes from local_modes(). `range` is the distance, in steps, at which to start.
mixture_kernel <- function(mode, range, loadings = c(share = 0, rank = 0), has_own = TRUE) {
  own <- 0.3
  if (mode$ordered && !mode$stations) own <- ordered_own_median * mode$adjacency * mode$replication
  parts <- list(constant = log_normal(0.1))
  if (has_own) parts$own <- log_normal(own, start = min(5 * own, 0.3))
  if (has_own && mode$variables) {
    parts$own <- log_normal_by_level(own, mode$extent, 1.5, start = min(10 * own, 0.1))
  }
  if (mode$ordered) {
    parts$trend <- log_normal(trend_median * 12 / mode$extent^2)
    parts$matern <- log_normal(matern_medians)
    parts$rate <- log_normal(2 / range, sd = 2)
  }
  if (mode$planar) {
    # A broad term is seen only a few times over, and would take any direction from chance.
    parts$metric <- list(stretch = log_normal(1, sd = 0.2), shear = new_block(0, diag(1), sd = 0.3))
  }
  if (loadings[["rank"]] > 0 && !is.null(mode$loading_root)) {
    mode$directions <- utils::head(mode$directions, c(NA, loadings[["rank"]]))
    parts$loadings <- loading_block(mode, loadings[["share"]])
    parts$rank <- ncol(mode$directions)
  }
  do.call(new_kernel, parts)
}

# Along an ordered mode the loadings are smooth functions, so that they speak for the levels that
# were not observed. They start from the leading directions of the data.
loading_block <- function(mode, share) {
  functions <- mode$loading_root * 0.5
  ridge <- diag(0.1, ncol(functions))
  seen <- functions[mode$seen, , drop = FALSE]
  start <- solve(crossprod(seen) + ridge, crossprod(seen, sqrt(share) * mode$directions))
  design <- kronecker(diag(ncol(start)), functions)
  new_block(double(nrow(design)), design, rep(1, ncol(design)), c(start))
}

# A cycle's frequency is known to about one turn over the mode, and it starts out keeping its phase
# for ten turns, with the `variance` that the periodogram gives it.
season_blocks <- function(frequency, variance, mode) {
  radians <- frequency * mode$extent
  list(
    weight = log_normal(0.01, start = max(variance, 1e-6)),
    frequency = new_block(frequency, matrix(1 / mode$extent), sd = max(3, 0.02 * radians)),
    damping = log_normal(1 / mode$extent, sd = 2, start = max(frequency / 60, 0.3 / mode$extent))
  )
}

season_kernel <- function(mode) {
  seasons <- Map(season_blocks, stats::setNames(nm = mode$seasons), mode$season_starts, list(mode))
  new_kernel(seasons = unlist(seasons, recursive = FALSE))
}

# The first mode carries the size of the noise. Each short mode lets it vary by level.
# Counts have at least the noise that their weights state. Were it free, each step of Fisher scoring
# would take the last one's fit to the noise for signal.
noise_term <- function(modes) {
  least <- modes[[1]]$least_noise
  if (!is.null(least)) {
    size <- replace(log_normal(least), "least", 0)
    sizes <- c(list(size), rep(list(known(1)), length(modes) - 1))
    return(lapply(sizes, function(size) new_kernel(own = size)))
  }
  Map(function(mode, first) {
    size <- list(median = 0.01, sd = 4, start = 0.05)
    if (!first) size <- list(median = 1, sd = 0.1, start = 1)
    by_level <- list(levels = mode$extent, spread = if (mode$variables) 2 else 0.5)
    if (mode$short) {
      return(new_kernel(own = do.call(log_normal_by_level, c(size, by_level))))
    }
    new_kernel(own = if (first) do.call(log_normal, size) else known(1))
  }, modes, seq_along(modes) == 1)
}

# A Matern correlation spans about a factor of 30 in distance, and so two of them this many steps.
most_steps_of_two_scales <- 1000

has_many_scales <- function(modes) {
  is_long <- function(mode) mode$ordered && mode$extent / mode$spacing > most_steps_of_two_scales
  any(vapply(modes, function(mode) mode$planar || is_long(mode), NA))
}

# The noise; a broad and a fine product of every mode's mixture, and one between them for an image
# or a long series; each mode's main effect; and each mode's seasons, which may differ along the
# others.
local_terms <- function(modes, ranks) {
  several <- length(modes) > 1
  product <- function(range_of, share = 0, rank = 0) {
    loadings <- c(share = share, rank = rank)
    lapply(modes, function(mode) mixture_kernel(mode, range_of(mode), loadings, several))
  }
  along <- function(k, kernel, others) replace(others, k, list(kernel))
  constants <- lapply(modes, function(mode) new_kernel(constant = known(1)))
  main_effect <- function(k) along(k, mixture_kernel(modes[[k]], modes[[k]]$extent / 6), constants)
  broadly <- function(mode) mode$extent / 3
  finely <- function(mode) min(mode$extent / 6, 3 * mode$spacing)
  between <- function(mode) sqrt(broadly(mode) * finely(mode))
  seasonal <- function(k) along(k, season_kernel(modes[[k]]), product(broadly, 0.3, ranks[1]))
  by_mode <- stats::setNames(nm = seq_along(modes))
  c(
    list(noise = noise_term(modes), broad = product(broadly, 0.5, ranks[1])),
    list(fine = product(finely, 0.1, ranks[2])),
    if (has_many_scales(modes)) list(middle = product(between)),
    main = if (several) lapply(by_mode, main_effect),
    seasons = lapply(by_mode[lengths(lapply(modes, `[[`, "seasons")) > 0], seasonal)
  )
}

# All the terms as one block whose parameters have names, with the `layout` of its numbers.
local_prior <- function(modes, ranks) {
  by_mode <- function(term) stats::setNames(term, paste0("m", seq_along(term)))
  kernels <- unlist(lapply(local_terms(modes, ranks), by_mode), recursive = FALSE)
  blocks <- unlist(lapply(kernels, `[[`, "blocks"), recursive = FALSE)
  gather <- function(field) unlist(lapply(blocks, `[[`, field))
  numbers <- lengths(lapply(blocks, `[[`, "offset"))
  parameters <- lengths(lapply(blocks, `[[`, "sd"))
  design <- matrix(0, sum(numbers), sum(parameters))
  for (b in which(parameters > 0)) {
    owned <- function(counts) rep(seq_along(blocks), counts) == b
    design[owned(numbers), owned(parameters)] <- blocks[[b]]$design
  }
  logged <- rep(gather("log"), numbers)
  prior <- new_block(
    gather("offset"), design, gather("sd"), gather("start"), logged, gather("least")
  )
  c(prior, list(layout = vapply(kernels, function(kernel) as.integer(kernel$layout), integer(4))))
}

kernel_numbers <- function(prior, parameters) {
  numbers <- prior$offset + c(prior$design %*% parameters)
  replace(numbers, prior$log, exp(numbers[prior$log]))
}
