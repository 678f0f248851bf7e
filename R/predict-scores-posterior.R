# With loadings = mean + root z and z standard normal, the cells are a ridge regression on z. This
# gives the loadings' posterior `mean`, a `root` of their covariance, and the noise's `inflation`.
posterior_loadings <- function(model, observed, weights) {
  mean <- model$prior_mean
  seen <- which(!is.na(observed - model$mean))
  if (length(seen) == 0 || length(mean) == 0) {
    known <- if (length(seen) == 0) NA_real_ else 1
    return(list(mean = known * mean, root = diag(known, length(mean)), inflation = known))
  }
  precision <- (sqrt(weights) / model$noise)[seen]
  components <- precision * model$components[seen, , drop = FALSE]
  residual <- precision * (observed - model$mean)[seen] - components %*% mean
  design <- svd(components %*% model$root)
  along <- c(crossprod(design$u, residual))
  across <- sum((residual - design$u %*% along)^2)
  inflation <- noise_inflation(design$d, along, across, length(seen))
  turned <- model$root %*% design$v
  narrowing <- 1 - sqrt(inflation / (design$d^2 + inflation))
  list(
    mean = c(mean + turned %*% (design$d * along / (design$d^2 + inflation))),
    root = model$root - turned %*% (narrowing * t(design$v)), inflation = inflation
  )
}

# The `fitted` cells, and the limits and errors that are `wanted`, each with a row for each sample.
sample_cells <- function(posteriors, model, shift, wanted) {
  by_sample <- function(part) do.call(rbind, lapply(posteriors, part))
  mean <- by_sample(function(x) model$mean + c(model$components %*% x$mean))
  if (is.null(shift) && wanted$interval == "none" && is.null(wanted$errors)) {
    return(list(fitted = mean))
  }
  signal <- by_sample(function(x) sqrt(rowSums((model$components %*% x$root)^2)))
  noise <- by_sample(function(x) rep_len(model$noise * sqrt(x$inflation), ncol(mean)))
  total <- hypot(signal, noise)
  center <- if (is.null(shift)) mean else mean + total^2 / 2
  cells <- list(fitted = from_log_scale(center, shift))
  if (wanted$interval != "none") {
    predicts <- wanted$interval == "prediction"
    width <- stats::qt((1 + wanted$level) / 2, model$samples) * if (predicts) total else signal
    cells[c("lwr", "upr")] <- lapply(list(-width, width), function(step) {
      from_log_scale(step + if (predicts) mean else center, shift)
    })
  }
  if (!is.null(wanted$errors)) cells$se.fit <- signal * if (is.null(shift)) 1 else exp(center)
  cells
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
