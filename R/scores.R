#' Score and complete new samples without a refit
#'
#' Expresses each new sample in the components of a fit, from whichever of its cells were observed,
#' and fills the rest from those components.
#'
#' The scores are the posterior mean under a normal prior with the mean and covariance of the
#' fitted samples' scores. The noise variance is estimated for each new sample, and is never below
#' that of the fit's residuals. A well observed sample thus gets its least-squares scores, and one
#' with few cells stays near the average sample. Where the fit has a centre for each sample, a new
#' sample's is estimated along with its scores.
#'
#' @inheritParams std_bases
#' @param x New samples, in any form that [std_data()] reads, with the fit's modes. One sample may
#'   leave out `mode`. Along smooth modes the coordinates may differ from the fit's; a mode without
#'   any is taken to be on the fit's grid.
#' @param mode Name or position of the mode that runs over samples. By default it is the fit's only
#'   mode of labels.
#' @param ... Passed to [std_data()], such as `value` and `modes` for a table.
#' @return A list:
#' * `scores`: a matrix with a row per new sample, comparable to `std_tucker(fit)$scores[[mode]]`.
#' * `fitted`: the samples as their scores describe them, shaped as [fitted()] would be.
#' * `completed`: the same, but with the observed values left as they were.
#' @examples
#' months <- matrix(nottem, 12, dimnames = list(month = 1:12, year = 1920:1939))
#' fit <- std_fit(months[, -20], lambda = 0.2, center = "month", labels = "year")
#'
#' half_year <- replace(months[, 20], 7:12, NA)
#' std_scores(fit, half_year)$completed
#' @export
std_scores <- function(fit, x, mode = NULL, ...) {
  fit <- as_fit(fit)
  mode <- sample_mode(mode, fit)
  new <- std_data(x, ...)
  matched <- match_samples(new, fit, mode)
  sites <- locate_sites(fit, grid_coords(matched$axes), crossed = TRUE)
  warn_unknown(fit, sites)

  model <- sample_model(fit, mode, matched$axes, sites)
  arrange <- function(cells) unfold(aperm(array(cells, matched$extent), matched$order), mode)
  observed <- arrange(new$values)
  weights <- arrange(new$weights %||% 1)
  loadings <- do.call(rbind, lapply(seq_len(nrow(observed)), function(i) {
    posterior_loadings(model, observed[i, ], weights[i, ])
  }))
  list_scores(loadings, model, fit, mode, new, matched)
}

sample_mode <- function(mode, fit) {
  axes <- fit$data$axes
  labelled <- which(vapply(visible_axes(axes), function(axis) axis$kind == "label", NA))
  mode <- unname(if (is.null(mode)) labelled else mode_index(mode, axes, "mode"))
  if (length(mode) != 1) {
    abort("Say in `mode` which one of ", quote_names(names(axes)), " runs over the samples.")
  }
  if (mode %in% varying_modes(fit$scale) && length(varying_modes(fit$scale)) > 1) {
    abort(
      "The fit's `scale` varies along `mode` and other modes at once, so it is unknown for a new ",
      "sample. Fit with a scale along one or the other."
    )
  }
  mode
}

# How the modes of `new` line up with the fit's: their `order`, their `extent` with a mode of
# samples added if it was left out, and the fit's `axes` moved to their coordinates.
match_samples <- function(new, fit, mode) {
  axes <- fit$data$axes
  given <- visible_axes(new$axes)
  expected <- if (length(given) == length(axes)) names(axes) else names(axes)[-mode]
  automatic <- names(given) == paste0("mode", seq_along(given))
  if (length(given) == length(expected)) names(given)[automatic] <- expected[automatic]
  if (!setequal(names(given), expected) || length(given) != length(expected)) {
    abort(
      "`x` must have the fit's modes, ", quote_names(names(axes), most = Inf), ", but it has ",
      quote_names(names(given), most = Inf), "."
    )
  }
  for (name in names(axes)[-mode]) {
    j <- match(name, names(given))
    axes[[name]] <- follow_axis(axes[[name]], given[[j]], is.null(new$source$dimnames[[j]]))
  }
  list(
    axes = axes, order = match(names(axes), names(given), nomatch = length(axes)),
    extent = c(axis_extents(given), 1)[seq_along(axes)], samples = given[[names(axes)[mode]]]$values
  )
}

follow_axis <- function(axis, given, unnamed) {
  if (!unnamed || !identical(given$coords, as.double(seq_along(given$coords)))) {
    axis$coords <- axis_coords(axis, given$values, "x")
    axis$values <- axis_values(axis, axis$coords)
    return(axis)
  }
  if (length(given$coords) != length(axis$coords)) {
    abort(
      "Along mode ", quote_names(axis$name), ", `x` has ", length(given$coords), " levels and the ",
      "fit has ", length(axis$coords), ". Give `x` dimnames that say which they are."
    )
  }
  axis
}

# A sample's cells are `mean + components %*% loadings`, plus noise of standard deviation `noise`.
# The first `rank` loadings are its scores. Their prior comes from the fitted samples.
sample_model <- function(fit, mode, axes, sites) {
  parts <- decompose_fit(fit)
  tucker <- new_tucker(parts, fit, axes, sites)
  known <- setdiff(seq_along(sites$at[[mode]]), unlist(sites$unknown[[mode]]))
  one_slice <- replace(axis_extents(axes), mode, 1)
  per_cell <- function(x) c(broadcast(x, one_slice))
  scale <- if (mode %in% varying_modes(fit$scale)) 1 else per_cell(tucker$scale)
  offsets <- center_components(tucker$center, mode, known, per_cell)
  training <- cbind(tucker$scores[[mode]][known, , drop = FALSE], offsets$loadings)
  list(
    mean = replace(offsets$mean, blank_in_all(fit, sites, mode), NA),
    components = cbind(scale * principal_slices(parts, tucker, mode), offsets$components),
    prior_mean = colMeans(training), root = prior_root(training),
    bounds = sample_bounds(fit, sites, mode),
    noise = scale * residual_sd(fit, mode), rank = tucker$ranks[[mode]]
  )
}

# One column per component of `mode`: the slice of unit length that its score multiplies.
principal_slices <- function(parts, tucker, mode) {
  cells <- prod(vapply(tucker$factors[-mode], nrow, 0L))
  if (length(parts$core) == 0) {
    return(matrix(0, cells, tucker$ranks[[mode]]))
  }
  factors <- lapply(tucker$factors, function(factor) replace(factor, is.na(factor), 0))
  factors[[mode]] <- diag(1 / signed_values(parts, mode), tucker$ranks[[mode]])
  t(unfold(cpp_expand(parts$core, factors, 1L), mode))
}

# A centre that differs between samples, as its mean and the principal components about that.
center_components <- function(center, mode, known, per_cell) {
  if (!mode %in% varying_modes(center)) {
    return(list(mean = per_cell(center)))
  }
  spread <- function(x) per_cell(array(x, replace(dim(center), mode, 1)))
  by_sample <- unfold(center, mode)[known, , drop = FALSE]
  deviations <- sweep(by_sample, 2, colMeans(by_sample))
  directions <- svd(deviations, nu = 0)$v
  list(
    mean = spread(colMeans(by_sample)), loadings = deviations %*% directions,
    components = do.call(cbind, apply(directions, 2, spread, simplify = FALSE))
  )
}

# The cells of a slice that are unknown or excluded for every fitted sample.
blank_in_all <- function(fit, sites, mode) {
  usable <- array(TRUE, lengths(sites$at))
  usable[blank_cells(fit, sites)] <- FALSE
  which(colSums(unfold(usable, mode)) == 0)
}

# For an observation of weight 1, and in units of the scale if that varies within a sample.
residual_sd <- function(fit, mode) {
  residuals <- fit$data$values - fitted_grid(fit, quiet = TRUE)
  if (length(fit$scale) > 1 && !mode %in% varying_modes(fit$scale)) {
    residuals <- residuals / broadcast(fit$scale, dim(residuals))
  }
  rounding <- 1e-8 * max(diff(range(fit$data$values, na.rm = TRUE)), 1e-100)
  max(sqrt(mean((fit$data$weights %||% 1) * residuals^2, na.rm = TRUE)), rounding)
}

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

list_scores <- function(loadings, model, fit, mode, new, matched) {
  slices <- t(model$mean + tcrossprod(model$components, loadings))
  estimate <- restore_units(fit, fold(slices, mode, axis_extents(matched$axes)), model$bounds)
  estimate <- array(aperm(estimate, order(matched$order)), dim(new$values))
  estimate[which(new$exclude %||% FALSE)] <- NA
  fitted <- shape_output(new, estimate)
  observed <- observed_output(new)
  scores <- loadings[, seq_len(model$rank), drop = FALSE]
  if (!is.null(matched$samples)) rownames(scores) <- label_text(matched$samples)
  if (anyNA(loadings)) {
    empty <- rownames(scores)[is.na(loadings[, 1])] %||% 1
    warn("Sample ", quote_names(empty), " of `x` has no usable observation, so its result is NA.")
  }
  list(
    scores = scores, fitted = fitted,
    completed = replace(observed, is.na(observed), fitted[is.na(observed)])
  )
}

# The bounds that hold for a new sample: the widest of any fitted one.
sample_bounds <- function(fit, sites, mode) {
  widest <- function(bound, extreme) {
    if (!mode %in% varying_modes(bound)) {
      return(bound)
    }
    array(apply(unfold(bound, mode), 2, extreme), replace(dim(bound), mode, 1))
  }
  units <- units_at(fit, sites)
  list(lower = widest(units$lower, min), upper = widest(units$upper, max))
}
