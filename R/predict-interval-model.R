# How large an error to expect in each cell: a regression of held-out errors on their surroundings.

# `sizes`: the expected absolute error of every cell, in the units of x once scaled. `scores`: each
# held-out error over the size that was expected of it.
error_model <- function(scene) {
  # More errors than this would cost time and change nothing.
  rows <- order(scene$held_out$fold)
  held_out <- scene$held_out[rows[seq(1, length(rows), length.out = min(length(rows), 1e5))], ]
  unit <- mean(held_out$error)
  if (unit == 0) {
    return(list(sizes = 0 * scene$fitted, scores = held_out$error))
  }
  features <- error_features(scene)
  design <- lapply(unique(held_out$fold), function(fold) {
    view <- scene_view(scene, fold)
    cells <- held_out$cell[held_out$fold == fold]
    do.call(cbind, lapply(features, function(feature) feature(view, cells)))
  })
  regression <- regress_sizes(do.call(rbind, design), held_out$error / unit)

  view <- scene_view(scene)
  logs <- regression$intercept
  for (j in seq_along(features)) logs <- logs + regression$slopes[j] * features[[j]](view, NULL)
  sizes <- array(unit * exp(logs), dim(scene$fitted))
  list(sizes = take(sizes, lapply(scene$ascending, order)), scores = regression$scores)
}

# Gamma regression with a log link, by Fisher scoring, whose information matrix never changes. The
# ridge leaves a small sample with a nearly constant size, and the cap limits the pull of outliers.
regress_sizes <- function(design, errors, cap = 6) {
  means <- colMeans(design)
  x <- cbind(1, design - rep(means, each = nrow(design)))
  ridge <- c(0, rep(30 + 0.003 * nrow(x), length(means)))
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
    intercept = beta[1] - sum(means * beta[-1]), slopes = beta[-1],
    scores = errors * c(exp(-left_out))
  )
}
