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
    noise = scale * residual_sd(fit, mode), rank = tucker$ranks[[mode]],
    samples = length(known)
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
  piece <- holding(fit$data)$piece(fit$data)
  parts <- scaled_parts(fit)
  own_units <- length(fit$scale) == 1 || mode %in% varying_modes(fit$scale)
  residuals <- parts$residuals * if (own_units) parts$scale else 1
  rounding <- 1e-8 * max(diff(range(piece$values, na.rm = TRUE)), 1e-100)
  max(sqrt(mean((piece$weights %||% 1) * residuals^2, na.rm = TRUE)), rounding)
}

# The bounds that hold for a new sample: the widest of any fitted one.
sample_bounds <- function(fit, sites, mode) {
  widest <- function(bound, extreme) {
    if (!mode %in% varying_modes(bound)) {
      return(bound)
    }
    array(apply(unfold(bound, mode), 2, extreme), replace(dim(bound), mode, 1))
  }
  units <- lapply(clamping_bounds(fit), interpolate_levels, fit, sites, cubic = FALSE)
  list(lower = widest(units$lower, min), upper = widest(units$upper, max))
}
