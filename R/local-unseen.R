# A level's loadings are learned from its observations. Where there are none, in the data or in a
# fold, they are only what the other levels imply, and the doubt about them is variance of its own.

# By mode of the sample, the prior covariance of the loadings if they are smooth, or else NULL.
loading_covariances <- function(sample) {
  lapply(sample$modes, function(mode) if (mode$short && mode$ordered) tcrossprod(mode$loading_root))
}

# The saved `process` as if it had seen only the levels that `seen(k)` gives for its mode k.
blind_to_unseen <- function(process, seen) {
  layout <- process$layout
  mode <- rep_len(seq_along(process$extent), ncol(layout))
  kernels <- split_kernels(process)
  for (k in which(lengths(process$loading_covariances) > 0)) {
    levels <- seen(k)
    covariance <- process$loading_covariances[[k]]
    for (j in which(mode == k & layout[3, ] > 0 & length(levels) < process$extent[k])) {
      kernels[[j]] <- blind_kernel(kernels[[j]], layout[, j], covariance, levels)
      layout[2, j] <- process$extent[k]
    }
  }
  replace(process, c("layout", "numbers"), list(layout, unlist(kernels, use.names = FALSE)))
}

# A kernel's numbers end with its own variances and its loadings. Each column of those is kriged
# from the `seen` levels, at the amplitude that leaving each of those out suggests.
blind_kernel <- function(numbers, layout, covariance, seen) {
  extent <- nrow(covariance)
  last <- c(own = layout[2], loadings = layout[3] * extent)
  part <- rep(1:3, c(length(numbers) - sum(last), last))
  known <- matrix(numbers[part == 3], extent)[seen, , drop = FALSE]
  inverse <- solve(covariance[seen, seen] + diag(1e-8, length(seen)))
  weights <- covariance[, seen, drop = FALSE] %*% inverse
  amplitude <- sum((inverse %*% known)^2 / diag(inverse)) / length(seen)
  doubt <- amplitude * pmax(diag(covariance) - rowSums(weights * covariance[, seen]), 0)
  c(numbers[part == 1], numbers[part == 2] + doubt, weights %*% known)
}
