#' The Tucker decomposition of a fit
#'
#' Writes the fitted array as a core multiplied by an orthonormal factor along each mode: its
#' higher-order singular value decomposition. The array is taken about zero, or about the centre if
#' you gave `center` when fitting. Along a smooth mode the factors are functions, which can be
#' evaluated and differentiated anywhere in the mode's range.
#'
#' Components come in order of importance. Each factor has unit length on the grid of the data, and
#' its largest entry there is positive. `grid` and `deriv` evaluate the same functions elsewhere,
#' and leave the core as it is. When the fit is centred by the mean over subjects, the factors are
#' functional principal components; divide them by the square root of the grid's step to give them
#' unit integral.
#'
#' @inheritParams std_bases
#' @param ranks Whole number, or whole numbers by mode: keep at most so many components. By default
#'   all are kept, which for a fit with a local part may be as many as there are levels.
#' @inheritParams predict.std_fit
#' @return A list of class `"std_tucker"`:
#' * `core`: an array of extent `ranks`.
#' * `factors`: by mode, a matrix with a row per level and a column per component. Rows at which
#'   nothing is known are `NA`, as in [predict()][predict.std_fit()].
#' * `ranks`: the number of components along each mode.
#' * `signal_ranks`: by mode, how many components stand above the noise: those whose singular value
#'   exceeds the largest that noise alone would give, \eqn{\sigma (\sqrt{I} + \sqrt{J}) / \sqrt{p}}
#'   for an unfolding of \eqn{I} by \eqn{J} functions and a share \eqn{p} of observed cells.
#' * `variance`: by mode, each component's share of the fitted array's sum of squares.
#' * `scores`: by mode, the factors times their singular values, and times the scale if that varies
#'   along this mode alone. The rows for a mode of samples are their principal component scores.
#' * `center`, `scale`: numbers, or arrays of extent 1 along the modes where they are constant.
#' * `axes`: the levels of each mode, for [plot()][plot.std_tucker()].
#'
#' The fit, before any clamping to bounds, is `center + scale * (core multiplied by the factors)`.
#' With `deriv`, `center` is differentiated too, so the same expression gives the derivative unless
#' the scale varies along a differentiated mode. If [std_cv()] chose a log scale, all of this is on
#' that scale.
#' @seealso [std_scores()] for new samples, and [plot()][plot.std_tucker()] to draw the factors.
#' @examples
#' fit <- std_fit(volcano, lambda = 0.1)
#' tucker <- std_tucker(fit)
#' tucker
#' product <- tucker$factors[[1]] %*% tucker$core %*% t(tucker$factors[[2]])
#' all.equal(tucker$center + tucker$scale * product, fitted(fit), check.attributes = FALSE)
#'
#' slopes <- std_tucker(fit, ranks = 2, grid = list(mode1 = seq(1, 87, 0.5)), deriv = c(mode1 = 1))
#' matplot(seq(1, 87, 0.5), slopes$factors$mode1, type = "l")
#' @export
std_tucker <- function(fit, ranks = NULL, grid = NULL, deriv = NULL) {
  fit <- as_fit(fit)
  orders <- derivative_orders(deriv, fit)
  axes <- locate_grid(fit$data, grid)
  sites <- locate_sites(fit, grid_coords(axes), crossed = TRUE)
  warn_unknown(fit, sites)
  parts <- decompose_fit(fit, ranks)
  tucker <- new_tucker(parts, fit, axes, sites, orders)
  tucker$signal_ranks <- signal_ranks(parts, fit)
  tucker$axes <- axes
  tucker
}

signal_ranks <- function(parts, fit) {
  observed_share <- min(observed_count(fit$data) / prod(axis_extents(fit$data$axes)), 1)
  sides <- sqrt(parts$extent) + sqrt(prod(parts$extent) / parts$extent)
  edges <- noise_sd(fit) * sides / sqrt(observed_share)
  mapply(function(mode, edge) sum(mode$values > edge), parts$modes, edges)
}

# In the units of the decomposition. Residuals understate the noise by the factor by which held-out
# misses overstate it. Chunks are not read again: their objective bounds the residuals.
noise_sd <- function(fit) {
  residual <- sqrt(2 * fit$objective)
  if (!is_chunked(fit$data)) {
    residual <- root_mean_square(stats::na.omit(c(scaled_parts(on_fitted_scale(fit))$residuals)))
  }
  held_out <- learned_parts(fit)$error / root_mean_square(fit$scale)
  noise <- if (isTRUE(held_out > 0)) sqrt(residual) * sqrt(held_out) else residual
  if (length(fit$scale) == 1) fit$scale * noise else noise
}

new_tucker <- function(parts, fit, axes, sites, orders = integer(length(axes))) {
  by_mode <- function(f) stats::setNames(lapply(seq_along(axes), f), names(axes))
  factors <- by_mode(function(k) {
    factor <- evaluate_factor(parts$modes[[k]], fit$data$axes[[k]], sites$at[[k]], orders[k])
    factor[unlist(sites$unknown[[k]]), ] <- NA
    structure(factor, dimnames = list(label_text(axes[[k]]$values), NULL))
  })
  scale <- if (length(fit$scale) == 1) 1 else interpolate_levels(fit$scale, fit, sites)
  scores <- by_mode(function(k) {
    own_scale <- if (identical(varying_modes(fit$scale), k)) c(scale) else 1
    own_scale * factors[[k]] * rep(signed_values(parts, k), each = nrow(factors[[k]]))
  })
  structure(class = "std_tucker", list(
    core = parts$core, factors = factors, ranks = stats::setNames(dim(parts$core), names(axes)),
    variance = by_mode(function(k) parts$modes[[k]]$values^2 / parts$total), scores = scores,
    center = interpolate_levels(decomposed_about(fit), fit, sites, orders), scale = scale
  ))
}

evaluate_factor <- function(mode, axis, at, deriv) {
  if (length(mode$values) == 0) {
    return(matrix(0, length(at), 0))
  }
  basis_matrix(mode$basis, axis, at, deriv)
}

# Signed like the core, so that a matrix is one mode's scores times the other mode's factors.
signed_values <- function(parts, k) {
  if (length(parts$core) == 0) {
    return(parts$modes[[k]]$values)
  }
  parts$modes[[k]]$values * apply(unfold(parts$core, k), 1, leading_sign)
}

# The decomposition on a grid, without a warning for what is unknown there.
tucker_on <- function(fit, parts = decompose_fit(fit), axes = fit$data$axes) {
  new_tucker(parts, fit, axes, locate_sites(fit, grid_coords(axes), crossed = TRUE))
}

#' @export
print.std_tucker <- function(x, ...) {
  cat("Tucker decomposition with ranks ", paste(x$ranks, collapse = " x "), "\n", sep = "")
  cat("Above the noise: ", paste(x$signal_ranks, collapse = " x "), "\n", sep = "")
  writeLines(describe_variance(x$variance))
  invisible(x)
}

describe_variance <- function(variance) {
  shares <- vapply(variance, describe_shares, "")
  c("Share of variance by component:", paste0("  ", format(names(shares)), "  ", shares))
}

describe_shares <- function(shares, most = 6) {
  if (length(shares) == 0) {
    return("none")
  }
  paste(c(percent(utils::head(shares, most)), if (length(shares) > most) "..."), collapse = " ")
}
