#' Bases for the modes of an array
#'
#' A basis says which functions of a mode's coordinate the fit is built from, and so what "smooth"
#' means along that mode. Pass one as the `basis` of [std_fit()] or [std_cv()] to use it for every
#' ordered mode, or pass a list by mode. [std_cv()] tunes the arguments left `NULL`, and
#' [std_fit()] gives them the defaults below.
#'
#' * `basis_cosine()` suits most smooth modes.
#' * `basis_fourier()` is the paper's trigonometric basis: a constant, then a sine and a cosine of
#'   each frequency. It suits periodic modes, and can be evaluated outside the observed range.
#' * `basis_bspline()` spans cubic splines, combined into orthonormal functions that run from
#'   smooth to rough.
#' * `basis_wavelet()` gives Haar's or Daubechies' wavelets, from coarse to fine. Daubechies' are
#'   periodised: widen `range` to keep the two ends of a mode apart. Each factor of two in `size`
#'   gives one level of wavelets, and the scaling functions that are left are combined as cosines.
#' * `basis_identity()` assumes no smoothness. It is the default for a mode of labels.
#'
#' Before any decay, each is orthonormal over its range rescaled to \eqn{[0, 1]}, so that `lambda`
#' is in the units of the data whatever the number of grid points. For the same reason the identity
#' on \eqn{n} levels is multiplied by \eqn{\sqrt{n}}{sqrt(n)}.
#'
#' @section Your own basis:
#' A numeric matrix with a row per level of the mode is used exactly as given, and says nothing
#' between the levels. A function that takes a vector of coordinates (in days since 1970, for dates
#' and times) and returns such a matrix can be evaluated anywhere in the mode's range. For
#' derivatives, it needs an argument `deriv` that takes their order.
#'
#' @param size Whole number: how many functions. The default is as many as the grid resolves, up to
#'   64 (65 for Fourier), or fewer for sparse data (see [std_large]). With `decay` below 1 a size
#'   that the grid cannot resolve is lowered, since the surplus functions would oscillate unseen
#'   between its points.
#' @param decay Non-negative number \eqn{q}. The function of frequency \eqn{m} is multiplied by
#'   \eqn{(1 + m^2)^{-q/2}}, so that rough functions cost more. The default, 0, is the paper's
#'   method. A mode given no basis at all gets cosines with a decay of 1.5.
#' @param range Two numbers, dates or times: the interval that the functions cover, and within which
#'   they have derivatives. The default is the span of the coordinates and half a step on each side.
#' @param period Positive number in the mode's units (days for dates and times), or a [difftime].
#'   The default is the length of `range`, which is the span plus one step: December is not January.
#' @param moments Whole number from 1 to 10: the wavelet's vanishing moments. 1 is Haar's wavelet.
#'   Derivatives exist up to order `moments %/% 3`.
#' @return A list of class `"std_basis"`: a recipe, which [std_bases()] evaluates for a fit.
#' @examples
#' basis_fourier(7, period = 12)
#'
#' # Splines down the rows, and a straight line across the columns
#' fit <- std_fit(volcano, 0.01, basis = list(basis_bspline(20), function(t) cbind(1, t / 61)))
#' dim(coef(fit))
#' @name bases
NULL

# `knee`, `margin`, `level`, `warp`, `confined` and `transform` are fields that only tuning sets.
new_basis <- function(family, ...) {
  structure(list(family = family, ...), class = "std_basis")
}

new_series <- function(family, size, decay, range, ...) {
  check_number(size, "size", min = 1, whole = TRUE, null = TRUE)
  check_number(decay, "decay", min = 0, null = TRUE)
  check_range(range)
  new_basis(family, size = size, decay = decay, range = range, ...)
}

check_range <- function(range) {
  if (is.null(range)) {
    return(invisible())
  }
  ends <- if (is.numeric(range) || inherits(range, c("Date", "POSIXt"))) as.numeric(range)
  if (length(ends) != 2 || !all(is.finite(ends)) || ends[1] == ends[2]) {
    abort("`range` must be two different numbers, dates or times, such as `c(250, 450)`.")
  }
}

# A family is a list of
# * `name(basis)`, for people;
# * `complete(basis, axis)`, which fills in defaults and checks the recipe against the mode;
# * `evaluate(basis, axis, at, deriv)`, which gives the functions, transformed if need be;
# * `reach`, where they are defined: on the "grid", within their "range", or "everywhere";
# * `derivatives(basis)`, the highest order that they have;
# * `series`, whether the core evaluates them, so that their size and decay can be learned.
basis_family <- function(basis) {
  switch(basis$family,
    fourier = fourier_family(),
    "function" = function_family(),
    identity = identity_family(),
    matrix = matrix_family(),
    series_family()
  )
}

# The user's `basis` as a list by mode, with NULL for an ordered mode that it leaves out.
resolve_bases <- function(basis, data) {
  ordered <- vapply(data$axes, is_ordered, NA)
  if (is.list(basis) && !inherits(basis, "std_basis") && !is.data.frame(basis)) {
    recipes <- lapply(per_mode(basis, data$axes, "basis"), as_basis)
  } else {
    recipes <- share_basis(as_basis(basis), ordered)
  }
  recipes[!ordered & vapply(recipes, is.null, NA)] <- list(basis_identity())
  stats::setNames(recipes, names(data$axes))
}

share_basis <- function(basis, ordered) {
  if (!any(ordered) && !is.null(basis) && basis$family != "identity") {
    abort(
      "A single `basis` applies to ordered modes, but every mode of `x` has labels. ",
      "Give `coords`, or give `basis` as a list by mode."
    )
  }
  lapply(ordered, function(is_ordered) if (is_ordered) basis)
}

as_basis <- function(x) {
  if (is.null(x) || inherits(x, "std_basis")) {
    x
  } else if (is.matrix(x)) {
    basis_from_matrix(x)
  } else if (is.function(x)) {
    basis_from_function(x)
  } else {
    abort(
      "`basis` must be a basis such as `basis_cosine()`, a numeric matrix, a function of the ",
      "coordinates, or a list of these by mode."
    )
  }
}

# Fills what was left out with the defaults of std_fit(). Completing twice changes nothing.
complete_basis <- function(basis, axis) {
  basis <- basis %||% basis_cosine(decay = 1.5)
  family <- basis_family(basis)
  if (family$reach == "grid" && is_continuous(axis)) {
    abort(
      "Mode ", quote_names(axis$name), " has scattered coordinates, so it has no levels for the ",
      family$name(basis), " basis. Use `basis_cosine()`, or list the mode in `labels`."
    )
  }
  family$complete(basis, axis)
}

# A recipe as the core reads it (src/core/basis/recipe.h). Of a user's matrix or function it needs
# only the values at the coordinates `at`, which make a transform of the identity.
core_recipe <- function(basis, axis, at = axis$coords) {
  if (basis_family(basis)$series) {
    if (!is.null(basis$warp)) basis$knots <- warp_knots(basis)
    return(c(basis, series_domain(basis)))
  }
  if (basis$family == "identity") {
    return(basis)
  }
  values <- basis_matrix(basis, axis, at)
  new_basis("identity", size = length(at), transform = values / sqrt(length(at)))
}

# By mode, whether the size is the package's to choose.
open_sizes <- function(given) {
  is_open <- function(basis) is.null(basis) || basis_family(basis)$series && is.null(basis$size)
  vapply(given, is_open, NA)
}

basis_matrix <- function(basis, axis, at = axis$coords, deriv = 0) {
  basis_family(basis)$evaluate(basis, axis, at, deriv)
}

# The combinations of the columns of `values` that `transform` holds. NULL is the identity.
combine <- function(values, transform) {
  if (is.null(transform)) values else multiply_mode(values, 2, t(transform))
}

# The basis whose functions are the combinations in the columns of `transform`.
transform_basis <- function(basis, transform) {
  basis$transform <- if (is.null(basis$transform)) transform else basis$transform %*% transform
  basis
}

is_plain_identity <- function(basis) {
  basis$family == "identity" && is.null(basis$transform)
}

#' The basis matrices of a fit
#'
#' @param fit A result of [std_fit()] or [std_cv()].
#' @return A list by mode of matrices, with a row per level and a column per function, including any
#'   decay and adaptation. Multiplying `coef(fit)` by them along every mode, then by `fit$scale`,
#'   and adding `fit$center`, gives the fitted array, on the log scale if [std_cv()] chose that. An
#'   identity basis is returned in full, so it is large for a long mode.
#' @seealso [bases]
#' @examples
#' fit <- std_fit(volcano, lambda = 0.01, basis = basis_cosine(12))
#' phi <- std_bases(fit)
#' all.equal(fit$center + phi[[1]] %*% coef(fit) %*% t(phi[[2]]), fitted(fit))
#' @export
std_bases <- function(fit) {
  fit <- as_fit(fit)
  Map(basis_matrix, fit$basis, fit$data$axes)
}
