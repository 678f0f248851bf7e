# With loadings = mean + root z and z standard normal, the cells are a ridge regression on z.
posterior_loadings <- function(model, observed, weights) {
  mean <- model$prior_mean
  seen <- which(!is.na(observed - model$mean))
  if (length(seen) == 0 || length(mean) == 0) {
    return(matrix(if (length(seen) == 0) NA_real_ else 0, 1, length(mean)))
  }
  precision <- (sqrt(weights) / model$noise)[seen]
  components <- precision * model$components[seen, , drop = FALSE]
  residual <- precision * (observed - model$mean)[seen] - components %*% mean
  design <- svd(components %*% model$root)
  along <- c(crossprod(design$u, residual))
  across <- sum((residual - design$u %*% along)^2)
  inflation <- noise_inflation(design$d, along, across, length(seen))
  t(mean + model$root %*% (design$v %*% (design$d * along / (design$d^2 + inflation))))
}

# A square root of the covariance of a new sample's loadings. The diagonal term stands for the
# error in a mean and covariance taken from n samples, and keeps every direction possible.
prior_root <- function(training) {
  if (ncol(training) == 0) {
    return(NULL)
  }
  n <- nrow(training)
  deviations <- sweep(training, 2, colMeans(training))
  covariance <- (crossprod(deviations) + diag(colMeans(training^2), ncol(training))) / n
  parts <- eigen(covariance, symmetric = TRUE)
  t(sqrt(pmax(parts$values, 0)) * t(parts$vectors))
}

# The factor, at least 1, on the noise variance that maximises the sample's marginal likelihood.
# A new sample is rarely described as well as those that chose the components.
noise_inflation <- function(d, along, across, n) {
  candidates <- exp(seq(0, log(1 + across + sum(along^2)), length.out = 200))
  variances <- outer(d^2, candidates, "+")
  deviance <- colSums(log(variances) + along^2 / variances) +
    (n - length(d)) * log(candidates) + across / candidates
  candidates[which.min(deviance)]
}
