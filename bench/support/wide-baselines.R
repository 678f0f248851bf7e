# What a careful user would try by hand. They are told the units and which modes are ordered, and
# never see a bad reading.

additive_fill <- function(x, modes = seq_along(dim(x))) {
  fill <- array(mean(x, na.rm = TRUE), dim(x))
  for (k in rep(modes, 20)) {
    offsets <- apply(x - fill, k, mean, na.rm = TRUE)
    fill <- fill + replace(offsets, is.na(offsets), 0)[slice.index(x, k)]
  }
  fill
}

interpolated_fill <- function(x, modes) {
  for (k in modes) {
    line <- function(v) {
      if (sum(!is.na(v)) < 2) v else approx(seq_along(v), v, seq_along(v), rule = 2)$y
    }
    order <- c(k, seq_along(dim(x))[-k])
    lines <- apply(matrix(aperm(x, order), dim(x)[k]), 2, line)
    x <- aperm(array(lines, dim(x)[order]), order(order))
  }
  ifelse(is.na(x), additive_fill(x), x)
}

low_rank_fill <- function(x, share) {
  unfolded <- matrix(x, ncol = dim(x)[length(dim(x))])
  means <- colMeans(unfolded, na.rm = TRUE)
  means <- rep(replace(means, is.na(means), mean(x, na.rm = TRUE)), each = nrow(unfolded))
  centred <- unfolded - means
  lambda <- share * softImpute::lambda0(centred)
  rank <- min(dim(unfolded) - 1, 12)
  fit <- suppressWarnings(softImpute::softImpute(centred, rank, lambda, "als", maxit = 200))
  array(fit$u %*% (fit$d * t(fit$v)) + means, dim(x))
}

baseline_fills <- function(case) {
  centre <- if (case$variables) colMeans(case$clean, na.rm = TRUE)[col(case$y)] else 0
  x <- array((c(case$clean) - centre) / case$unit, dim(case$y))
  ordered <- which(case$ordered)
  fills <- list(mean = additive_fill(x, which(!case$ordered)))
  if (length(ordered) > 0) fills$linear <- interpolated_fill(x, ordered)
  if (length(ordered) > 1) fills$linear_across <- interpolated_fill(x, rev(ordered))
  if (length(dim(x)) > 1) {
    fills$additive <- additive_fill(x)
    for (share in c(0.2, 0.03)) fills[[paste("softImpute", share)]] <- low_rank_fill(x, share)
  }
  lapply(fills, function(fill) c(fill) * case$unit + centre)
}
