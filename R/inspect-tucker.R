#' The Tucker decomposition of a fit
#'
#' Writes the fitted array, less its centre, as a small core multiplied by an orthonormal factor
#' along each mode: its higher-order singular value decomposition. Along a smooth mode the factors
#' are functions, which can be evaluated and differentiated anywhere in the mode's range.
#'
#' Components come in order of importance. Each factor has unit length on the grid of the data, and
#' its largest entry there is positive. `grid` and `deriv` evaluate the same functions elsewhere,
#' and leave the core as it is. When the fit is centred by the mean over subjects, the factors are
#' functional principal components; divide them by the square root of the grid's step to give them
#' unit integral.
#'
#' @inheritParams std_bases
#' @param ranks Whole number, or whole numbers by mode: keep at most so many components. By default
#'   the ranks are those of `coef(fit)`.
#' @inheritParams predict.std_fit
#' @return A list of class `"std_tucker"`:
#' * `core`: an array of extent `ranks`.
#' * `factors`: by mode, a matrix with a row per level and a column per component. Rows at which
#'   nothing is known are `NA`, as in [predict()][predict.std_fit()].
#' * `ranks`: the number of components along each mode.
#' * `variance`: by mode, each component's share of the fitted array's sum of squares.
#' * `scores`: by mode, the factors times their singular values, and times the scale if that varies
#'   along this mode alone. The rows for a mode of samples are their principal component scores.
#' * `center`, `scale`: numbers, or arrays of extent 1 along the modes where they are constant.
#'
#' The fit, before any clamping to bounds, is `center + scale * (core multiplied by the factors)`.
#' With `deriv`, `center` is differentiated too, so the same expression gives the derivative unless
#' the scale varies along a differentiated mode.
#' @seealso [std_scores()] for new samples, and [plot()][plot.std_fit()] to draw the factors.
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
  new_tucker(decompose_fit(fit, ranks), fit, axes, sites, orders)
}

# The core, and for each mode its singular values and the basis whose functions are the factors.
# All the work is on arrays no larger than W, since its bases are first made orthonormal.
decompose_fit <- function(fit, ranks = NULL) {
  frames <- Map(orthonormal_frame, fit$basis, fit$data$axes)
  # One scale for all cells goes into the core, so that scores are in the units of the data.
  gain <- prod(vapply(frames, `[[`, 0, "gain"), if (length(fit$scale) == 1) fit$scale)
  tensor <- gain * cpp_expand(fit$coefficients, lapply(frames, `[[`, "to"), fit$control$threads)
  limits <- rank_limits(ranks, fit)
  modes <- lapply(seq_along(frames), function(k) {
    leading_components(mode_spectrum(tensor, k), limits[k], frames[[k]], fit, k)
  })
  names(modes) <- names(fit$data$axes)
  directions <- lapply(modes, function(mode) t(mode$directions))
  extent <- vapply(directions, nrow, 0L, USE.NAMES = FALSE)
  core <- if (all(extent > 0)) cpp_expand(tensor, directions, fit$control$threads)
  list(core = core %||% array(0, extent), modes = modes, total = sum(tensor^2))
}

# With Phi = U D V', the matrix `to` = D V' takes coefficients to the orthonormal basis U, and
# `from` takes them back. A plain identity is orthonormal but for its `gain`.
orthonormal_frame <- function(basis, axis) {
  if (is_plain_identity(basis)) {
    return(list(to = NULL, from = NULL, gain = sqrt(basis$size)))
  }
  parts <- svd(basis_matrix(basis, axis), nu = 0)
  kept <- seq_len(max(1, sum(parts$d > 1e-10 * parts$d[1])))
  v <- t(parts$v[, kept, drop = FALSE])
  list(to = parts$d[kept] * v, from = t(v / parts$d[kept]), gain = 1)
}

rank_limits <- function(ranks, fit) {
  axes <- fit$data$axes
  if (length(ranks) == 1 && is.null(names(ranks))) ranks <- rep(ranks, length(axes))
  ranks <- per_mode(ranks, axes, "ranks")
  for (rank in ranks) check_number(rank, "ranks", min = 1, whole = TRUE, null = TRUE)
  pmin(vapply(ranks, function(rank) as.double(rank %||% Inf), 0), fit$ranks)
}

leading_components <- function(spectrum, limit, frame, fit, k) {
  kept <- seq_len(min(limit, sum(spectrum$values > 0)))
  directions <- spectrum$vectors[, kept, drop = FALSE]
  as_functions <- function(directions) {
    weights <- if (is.null(frame$from)) directions / frame$gain else frame$from %*% directions
    transform_basis(fit$basis[[k]], weights)
  }
  if (length(kept) > 0) {
    axis <- fit$data$axes[[k]]
    on_grid <- basis_matrix(as_functions(directions), axis, sort(axis$coords))
    directions <- directions * rep(apply(on_grid, 2, leading_sign), each = nrow(directions))
  }
  list(values = spectrum$values[kept], directions = directions, basis = as_functions(directions))
}

# The sign of the largest entry. Near ties, as in an odd function, go to the first.
leading_sign <- function(x) {
  if (x[which(abs(x) >= (1 - 1e-6) * max(abs(x)))[1]] < 0) -1 else 1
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
    center = interpolate_levels(fit$center, fit, sites, orders), scale = scale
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
