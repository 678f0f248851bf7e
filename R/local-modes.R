# What the prior has to know about each mode of a sample.

# `spacing` is the mean number of steps between the levels that were `seen`, and `adjacency` is near
# 1 if those are neighbours and near 0 if none are. `replication` is likewise near 1 if they were
# seen more than once. Levels that are labels or `variables` may each have variances and loadings
# quite unlike the next one's.
local_modes <- function(sample, axes) {
  modes <- lapply(seq_along(sample$varying), function(k) {
    axis <- axes[[sample$varying[k]]]
    if (is.matrix(sample$coords[[k]])) {
      return(planar_mode(sample, k, is_stations(axis)))
    }
    with_loadings(linear_mode(sample, k, axis), sample, k, is_curves(axes))
  })
  modes[[1]]$least_noise <- sample$least_noise
  modes
}

linear_mode <- function(sample, k, axis) {
  extent <- length(sample$coords[[k]])
  seen <- sort(unique(sample$levels[, k])) + 1
  mode <- list(
    extent = extent, ordered = is_ordered(axis) && extent > 2,
    planar = FALSE, stations = FALSE, seen = seen, spacing = extent / length(seen),
    adjacency = max(mean(c(diff(seen), 1) == 1)^2, 1e-3),
    replication = max(mean(tabulate(sample$levels[, k] + 1)[seen] > 1)^2, 1e-3),
    short = extent <= most_short_levels && length(sample$varying) > 1 &&
      is.null(sample$reading$alike)
  )
  read_as_variables <- sample$varying[k] %in% sample$reading$variables
  c(mode, variables = mode$short && (!mode$ordered || read_as_variables))
}

with_loadings <- function(mode, sample, k, of_curves) {
  if (mode$short) {
    mode$loading_root <- loading_root(mode, sample$coords[[k]])
    mode$directions <- leading_directions(sample, k, mode$seen)
  } else if (mode$ordered && of_curves && length(sample$varying) > 1) {
    mode <- with_visits(mode, sample, k)
  }
  if (!is.null(sample$reading$alike)) mode$loading_root <- NULL
  mode
}

# As many as a few visits a subject can tell apart.
visit_functions <- 8

# Curves that are each seen at few levels are as good as short, however many levels there are in
# all. They get loadings in a few smooth functions, and their detail starts at the visits' spacing.
with_visits <- function(mode, sample, k) {
  visits <- length(sample$values) / max(sample_fibres(sample, k))
  if (visits > most_short_levels) {
    return(mode)
  }
  functions <- smooth_functions(sample$coords[[k]], visit_functions)
  replace(mode, c("spacing", "loading_root", "directions"), list(
    max(mode$spacing, mode$extent / visits / 3), functions, functions[mode$seen, 1:3]
  ))
}

# Cosines that are damped as a smooth curve's are, and whose squares add up to 1 on average.
smooth_functions <- function(coords, count) {
  axis <- ordered_axis("level", coords)
  recipe <- basis_cosine(count, decay = 2.5)
  recipe[c("knee", "margin")] <- list(2, cosine_margin(length(coords)))
  functions <- basis_matrix(complete_basis(recipe, axis), axis)
  functions / sqrt(mean(rowSums(functions^2)))
}

# Its `extent` is the side of a square with as many levels.
planar_mode <- function(sample, k, stations) {
  levels <- nrow(sample$coords[[k]])
  seen <- length(unique(sample$levels[, k]))
  list(
    extent = sqrt(levels), ordered = TRUE, planar = TRUE, stations = stations,
    spacing = sqrt(levels / seen),
    adjacency = if (stations) 0 else (seen / levels)^2, replication = 1, short = FALSE,
    variables = FALSE
  )
}

# A square root of the prior covariance of a column of loadings. Along an ordered mode they are
# mostly smooth functions, so that they speak for the levels that were not observed.
loading_root <- function(mode, coords) {
  if (!mode$ordered) {
    return(diag(mode$extent))
  }
  rough <- mode$variables * mode$adjacency / 2
  smooth <- tcrossprod(smooth_functions(coords, mode$extent))
  covariance <- (1 - rough) * smooth + diag(rough, mode$extent)
  parts <- eigen(covariance, symmetric = TRUE)
  parts$vectors * rep(sqrt(pmax(parts$values, 0)), each = mode$extent)
}

# Where the loadings start: from the covariances of the levels that were observed together. None may
# be zero, which is a saddle of the likelihood.
leading_directions <- function(sample, k, seen) {
  at <- cbind(sample_fibres(sample, k), match(sample$levels[, k] + 1, seen))
  spread <- function(values) replace(matrix(0, max(at[, 1]), length(seen)), at, values)
  parts <- eigen(crossprod(spread(sample$values)) / (crossprod(spread(1)) + 1), symmetric = TRUE)
  kept <- seq_len(min(max(loading_ranks[[1]]), length(seen)))
  sizes <- sqrt(pmax(parts$values[kept], 0.01))
  parts$vectors[, kept, drop = FALSE] * rep(sizes, each = length(seen))
}
