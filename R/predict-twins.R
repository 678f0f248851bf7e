# Draws of the Tucker part's error, from the Gaussian model that has the same optimum as the fit
# (src/core/model/draws.h). They are in units of the noise's standard deviation.

# A direction that the fit leaves empty counts as one whose singular value is this share of the
# threshold. Its doubt then stands for the shrinkage of the others, at ranks of a few per cent.
empty_direction_share <- 0.1

# The fit with the bases and the ridge of that model. The nuclear norm pulls on a direction whose
# singular value is s as a ridge of lambda / s would. Over the modes, these are averaged
# geometrically, which folds them into the bases. A mode longer than the rest tells nothing more.
ridge_equivalent <- function(fit) {
  fit[c("center", "scale", "lower", "upper", "loss")] <- list(0, 1, -Inf, Inf, "squared")
  attr(fit$basis, "learned") <- NULL
  if (fit$lambda == 0) {
    return(fit)
  }
  sizes <- dim(fit$coefficients)
  weights <- fit$mode_weights
  threshold <- fit$lambda * if (fit$penalty == "latent") min(weights[weights > 0]) else sum(weights)
  shares <- (sizes^2 <= prod(sizes)) * (weights + 1e-9 * max(weights))
  for (k in which(shares > 0)) {
    spectrum <- mode_spectrum(fit$coefficients, k)
    ridge <- 2 * fit$mu + 1 / (spectrum$values / threshold + empty_direction_share)
    gains <- ridge^(-shares[k] / sum(shares) / 2)
    fit$basis[[k]] <- transform_basis(fit$basis[[k]], t(gains * t(spectrum$vectors)))
  }
  replace(fit, c("lambda", "mu"), list(0, 1 / 2))
}

# The number of normals in a `size`, and `each(normals, visit)`, which calls visit(error, j) with
# the error of column j as a fit that has no centre or scale.
tucker_twins <- function(fit) {
  fit <- ridge_equivalent(fit)
  fit$ranks[] <- dim(fit$coefficients)
  store <- open_store(fit$data, stated_model(fit$data, fit_settings(fit), fit$control))
  problem <- pose_problem(0, store)
  model <- core_model(fit, problem, fit$data)
  list(size = length(fit$coefficients), each = function(normals, visit) {
    errors <- cpp_ridge_errors(problem, model, normals, fit$control$threads)
    for (j in seq_len(ncol(errors))) {
      fit$coefficients[] <- errors[, j]
      visit(fit, j)
    }
  })
}

# A batch of twins holds about this many numbers, however many there are in all.
twin_batch <- 2^21

in_batches <- function(count, size) {
  split(seq_len(count), (seq_len(count) - 1) %/% max(twin_batch %/% size, 1))
}

# With 200 twins a standard error is within 5%, and with 24 within 15%. Between those, they have
# about a million coefficients in all.
twin_count <- function(size) min(max(ceiling(1e6 / size), 24), 200)

# The variance of the error for each of the `requests`, which have `sites` and `orders`. The twins
# are probes with random signs or, if the coefficients are few, one for each, which is exact.
twin_variances <- function(twins, requests) {
  count <- min(twin_count(twins$size), twins$size)
  sums <- new.env()
  sums$squares <- lapply(requests, function(request) 0)
  add <- function(error, j) {
    sums$squares <- Map(function(sum, request) {
      sum + c(expand_coefficients(error, request$sites, request$orders))^2
    }, sums$squares, requests)
  }
  with_seed(1, for (batch in in_batches(count, twins$size)) {
    signs <- function() sample(c(-1, 1), twins$size * length(batch), TRUE) / sqrt(count)
    probes <- if (count == twins$size) diag(count)[, batch] else signs()
    twins$each(matrix(probes, twins$size), add)
  })
  sums$squares
}

# `count` draws of the error at `sites`, in a column each.
twin_errors <- function(twins, sites, count) {
  drawn <- new.env()
  drawn$errors <- vector("list", count)
  for (batch in in_batches(count, twins$size)) {
    twins$each(matrix(stats::rnorm(twins$size * length(batch)), twins$size), function(error, j) {
      drawn$errors[[batch[j]]] <- c(expand_coefficients(error, sites, integer(length(sites$at))))
    })
  }
  do.call(cbind, drawn$errors)
}
