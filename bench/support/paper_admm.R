# The published algorithm in plain R, as the speed baseline. It is given every advantage that leaves
# the iteration unchanged: Gamma is applied mode by mode, and scaled to unit norm so that one step
# size suits both constraints.

unfold <- function(w, modes) {
  matrix(aperm(w, c(modes, seq_along(dim(w))[-modes])), prod(dim(w)[modes]))
}

fold <- function(z, modes, extent) {
  perm <- c(modes, seq_along(extent)[-modes])
  aperm(array(z, extent[perm]), order(perm))
}

# w multiplied by matrices[[k]] along every mode k.
expand <- function(w, matrices) {
  for (a in matrices) w <- crossprod(matrix(w, ncol(a)), t(a))
  array(w, vapply(matrices, nrow, 0L))
}

singular_values <- function(w, mode) svd(unfold(w, mode), 0, 0)$d

# (1 / 2n) |observed(x - expand(w))|^2 + (lambda / K) sum_k |unfold(w, k)|_* + mu |w|^2
paper_objective <- function(problem, w) {
  nuclear <- vapply(seq_along(problem$bases), function(k) sum(singular_values(w, k)), 0)
  loss <- mean((problem$x - expand(w, problem$bases))^2, na.rm = TRUE) / 2
  loss + problem$lambda * mean(nuclear) + problem$mu * sum(w^2)
}

shrink_singular_values <- function(z, by) {
  s <- svd(z)
  s$u %*% (pmax(s$d - by, 0) * t(s$v))
}

# Iterates until the objective is at most `target` or `limit` seconds have passed, which it checks
# every 25 steps, and returns the objective. `problem` holds x, bases, lambda and mu. `step` is
# relative to the loss's curvature.
paper_admm <- function(problem, step, target, limit) {
  deadline <- now() + limit
  modes <- seq_along(problem$bases)
  seen <- !is.na(problem$x)
  parts <- lapply(problem$bases, svd)
  norm <- prod(vapply(parts, function(p) p$d[1], 0))
  gamma <- lapply(parts, function(p) p$u %*% diag(p$d / p$d[1], length(p$d)))
  gram <- Reduce(outer, lapply(parts, function(p) (p$d / p$d[1])^2))
  y <- replace(problem$x, !seen, 0) / norm
  curvature <- norm^2 / sum(seen)
  eta <- step * curvature
  threshold <- problem$lambda / length(modes) / eta

  w <- 0 * gram
  z <- alpha <- rep(list(w), length(modes))
  fit <- beta <- 0 * y
  repeat {
    for (iteration in 1:25) {
      split <- (curvature * y + eta * (fit - beta)) / (curvature * seen + eta)
      pull <- Reduce(`+`, Map(`-`, z, alpha)) + expand(split + beta, lapply(gamma, t))
      w <- eta * pull / (2 * problem$mu + eta * (length(modes) + gram))
      fit <- expand(w, gamma)
      for (k in modes) {
        z[[k]] <- fold(shrink_singular_values(unfold(w + alpha[[k]], k), threshold), k, dim(w))
        alpha[[k]] <- alpha[[k]] + w - z[[k]]
      }
      beta <- beta + split - fit
    }
    objective <- paper_objective(problem, expand(w, lapply(parts, `[[`, "v")))
    if (objective <= target || now() > deadline) break
  }
  objective
}
