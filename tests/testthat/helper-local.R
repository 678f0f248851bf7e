# The local part's covariance, written out densely from the formula in ?std_search.

# One kernel, from the next of `numbers` in the order of kernel_numbers().
oracle_kernel <- function(coords, layout, next_numbers) {
  coords <- as.matrix(coords)
  constant <- next_numbers(1)
  trend <- next_numbers(1)
  constant <- constant + trend * tcrossprod(coords)
  if (layout[4] > 0) constant <- constant + trend^2 * tcrossprod(coords[, 1] * coords[, 2])
  matern <- next_numbers(3)
  rate <- next_numbers(1)
  metric <- next_numbers(layout[4])
  if (layout[4] > 0) coords[, 1:2] <- coords[, 1:2] %*% cbind(metric, c(0, 1 / metric[1]))
  distance <- unname(as.matrix(dist(coords)))
  u <- rate * distance
  kernel <- constant + exp(-u) * (matern[1] + matern[2] * (1 + u) + matern[3] * (1 + u + u^2 / 3))
  for (season in seq_len(layout[1])) {
    cycle <- next_numbers(3)
    kernel <- kernel + cycle[1] * cos(cycle[2] * distance) * exp(-cycle[3] * distance)
  }
  own <- diag(rep_len(next_numbers(layout[2]), nrow(coords)), nrow(coords))
  structure(
    kernel + own + tcrossprod(matrix(next_numbers(layout[3] * nrow(coords)), nrow(coords))),
    own = diag(own)
  )
}

# The `signal` and the `noise` over the whole grid, and the signal's variance that is `white`.
oracle_covariances <- function(process, parameters = process$parameters) {
  numbers <- kernel_numbers(process$prior, parameters)
  used <- new.env()
  used$count <- 0
  next_numbers <- function(n) {
    used$count <- used$count + n
    unname(numbers[used$count - n + seq_len(n)])
  }
  coords <- process$sample$coords
  layout <- process$prior$layout
  kernels <- Map(oracle_kernel, coords, asplit(layout, 2), list(next_numbers))
  by_term <- split(unname(kernels), (seq_along(kernels) - 1) %/% length(coords))
  terms <- lapply(by_term, function(term) Reduce(kronecker, rev(term)))
  white <- lapply(by_term[-1], function(term) c(Reduce(outer, lapply(term, attr, "own"))))
  list(noise = terms[[1]], signal = Reduce(`+`, terms[-1]), white = Reduce(`+`, white))
}

# Each observation's position in the sorted grid.
oracle_cells_seen <- function(sample) match(sample$cells, sample$sorted)

oracle_observed <- function(process, parameters = process$parameters) {
  seen <- oracle_cells_seen(process$sample)
  parts <- oracle_covariances(process, parameters)
  parts$signal[seen, seen] + diag(1e-8 + diag(parts$noise)[seen] / process$sample$weights)
}

# Minus twice the log of the exact marginal likelihood times the prior, up to a constant.
oracle_deviance <- function(parameters, process) {
  root <- chol(oracle_observed(process, parameters))
  innovations <- backsolve(root, process$sample$values, transpose = TRUE)
  2 * sum(log(diag(root))) + sum(innovations^2) + sum((parameters / process$prior$sd)^2)
}

oracle_gradient <- function(parameters, process, step = 1e-5) {
  vapply(seq_along(parameters), function(i) {
    moved <- function(by) oracle_deviance(replace(parameters, i, parameters[i] + by), process)
    (moved(step) - moved(-step)) / (2 * step)
  }, 0)
}
