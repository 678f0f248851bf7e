# The higher-order singular value decomposition of a fit.

# Relative to the largest. A Gram matrix loses smaller singular values in rounding.
least_singular_value <- 1e-7

# The core, and for each mode its singular values and the basis whose functions are the factors.
# The bases are first made orthonormal, so the work is on an array of their `extent`.
decompose_fit <- function(fit, ranks = NULL) {
  threads <- fit$control$threads
  center <- if (!identical(decomposed_about(fit), fit$center)) decompose_center(fit)
  frames <- lapply(seq_along(fit$basis), function(k) orthonormal_frame(fit, k, center$factors[[k]]))
  gain <- prod(vapply(frames, `[[`, 0, "gain"))
  tensor <- gain * cpp_expand(fit$coefficients, lapply(frames, `[[`, "to"), threads)
  if (!is.null(center)) {
    tensor <- tensor + cpp_expand(center$core, lapply(frames, `[[`, "center_to"), threads)
  }
  # One scale for all cells goes into the core, so that scores are in the units of the data.
  if (length(fit$scale) == 1) tensor <- fit$scale * tensor
  limits <- pmin(rank_limits(ranks, fit), fit$ranks + (dim(center$core) %||% 0))
  modes <- Map(function(axis, frame, k) {
    leading_components(mode_spectrum(tensor, k), limits[k], frame, axis)
  }, fit$data$axes, frames, seq_along(frames))
  directions <- lapply(modes, function(mode) t(mode$directions))
  kept <- vapply(directions, nrow, 0L, USE.NAMES = FALSE)
  core <- if (all(kept > 0)) cpp_expand(tensor, directions, threads)
  list(core = core %||% array(0, kept), modes = modes, total = sum(tensor^2), extent = dim(tensor))
}

# Zero, or the centre that the user asked for, without the local part.
decomposed_about <- function(fit) {
  if (fit$whole) 0 else learned_parts(fit)$local$center %||% fit$center
}

# The rest of the centre, in units of the scale, as a `core` and orthonormal `factors` with a row
# for each level or a single row for all.
decompose_center <- function(fit) {
  extent <- pmax(rep(1, length(fit$basis)), dim(fit$center) %||% 1, dim(fit$scale) %||% 1)
  rest <- on_levels(fit$center, extent) - on_levels(decomposed_about(fit), extent)
  levels <- array(rest / on_levels(fit$scale, extent), extent)
  factors <- lapply(seq_along(extent), function(k) mode_spectrum(levels, k)$vectors)
  list(core = cpp_expand(levels, lapply(factors, t), fit$control$threads), factors = factors)
}

# The columns of a centre's `factor` along mode k, as functions of the coordinates.
center_functions <- function(factor, fit, k, at, deriv = 0) {
  if (nrow(factor) == 1) {
    return(matrix(c(factor) * (deriv == 0), length(at), 1))
  }
  stencil <- level_stencil(fit, k, at, deriv, cubic = TRUE)
  apply_stencil(if (length(stencil) == 4) with_moments(factor, fit, k) else factor, 1, stencil)
}

# The `basis` of mode k is the fit's, followed by the functions of the centre's `factor`. With
# Phi = U D V' for it, D V' takes coefficients to the orthonormal basis U: the fit's by the columns
# `to`, and the centre's by `center_to`. `from` takes them back. A plain identity is orthonormal but
# for its `gain`, and needs no more functions.
orthonormal_frame <- function(fit, k, factor) {
  own <- fit$basis[[k]]
  axis <- fit$data$axes[[k]]
  added <- function(at, deriv = 0) if (!is.null(factor)) center_functions(factor, fit, k, at, deriv)
  if (is_plain_identity(own)) {
    return(list(basis = own, gain = sqrt(own$size), center_to = added(axis$coords)))
  }
  joined <- function(at, deriv = 0) cbind(basis_matrix(own, axis, at, deriv), added(at, deriv))
  basis <- if (is.null(factor)) own else basis_from_function(joined)
  parts <- svd(basis_matrix(basis, axis), nu = 0)
  kept <- seq_len(max(1, sum(parts$d > 1e-10 * parts$d[1])))
  v <- t(parts$v[, kept, drop = FALSE])
  to <- parts$d[kept] * v
  first <- seq_len(dim(fit$coefficients)[k])
  list(
    basis = basis, gain = 1, to = to[, first, drop = FALSE], center_to = to[, -first, drop = FALSE],
    from = t(v / parts$d[kept])
  )
}

rank_limits <- function(ranks, fit) {
  axes <- fit$data$axes
  if (length(ranks) == 1 && is.null(names(ranks))) ranks <- rep(ranks, length(axes))
  ranks <- per_mode(ranks, axes, "ranks")
  for (rank in ranks) check_number(rank, "ranks", min = 1, whole = TRUE, null = TRUE)
  vapply(ranks, function(rank) as.double(rank %||% Inf), 0)
}

leading_components <- function(spectrum, limit, frame, axis) {
  kept <- seq_len(min(limit, sum(spectrum$values > least_singular_value * spectrum$values[1])))
  directions <- spectrum$vectors[, kept, drop = FALSE]
  as_functions <- function(directions) {
    weights <- if (is.null(frame$from)) directions / frame$gain else frame$from %*% directions
    transform_basis(frame$basis, weights)
  }
  if (length(kept) > 0) {
    on_grid <- basis_matrix(as_functions(directions), axis, sort(axis$coords))
    directions <- directions * rep(apply(on_grid, 2, leading_sign), each = nrow(directions))
  }
  list(values = spectrum$values[kept], directions = directions, basis = as_functions(directions))
}

# The sign of the largest entry. Near ties, as in an odd function, go to the first.
leading_sign <- function(x) {
  if (x[which(abs(x) >= (1 - 1e-6) * max(abs(x)))[1]] < 0) -1 else 1
}
