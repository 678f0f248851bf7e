#' Coefficients, fitted values and residuals
#'
#' @param object A result of [std_fit()] or [std_cv()].
#' @param ... Must be empty, except for `nobs()`, which ignores it.
#' @return `coef()` gives the coefficient array W, which belongs to the matrices of [std_bases()].
#'   `fitted()` and `residuals()` give an array like the data, or a number per row of a table;
#'   residuals are `NA` where nothing was observed. `nobs()` counts the observed cells or rows.
#' @examples
#' fit <- std_fit(volcano, lambda = 0.01, basis = basis_cosine(12))
#' dim(coef(fit))
#' sd(residuals(fit))
#' nobs(fit)
#' @name std_fit-methods
NULL

#' @rdname std_fit-methods
#' @importFrom stats coef fitted nobs predict residuals
#' @export
coef.std_fit <- function(object, ...) {
  check_dots_empty(...)
  as_fit(object)$coefficients
}

#' @rdname std_fit-methods
#' @export
fitted.std_fit <- function(object, ...) {
  check_dots_empty(...)
  predict(object)
}

#' @rdname std_fit-methods
#' @export
residuals.std_fit <- function(object, ...) {
  check_dots_empty(...)
  fit <- as_fit(object)
  observed <- observed_output(fit$data)
  observed - shape_output(fit$data, fitted_grid(fit, quiet = TRUE))
}

# At each of the piece's values: the `scale`, and in units of it the `signal` about the centre and
# the `residuals`.
scaled_parts <- function(fit) {
  piece <- holding(fit$data)$piece(fitted_data(fit))
  sites <- own_sites(fit$data)
  at_values <- function(x) {
    if (piece$crossed) {
      return(array(on_levels(x, dim(piece$values)), dim(piece$values)))
    }
    by_observation(fit$data, rep_len(x, length(sites$at[[1]])))
  }
  units <- lapply(lapply(fit[c("center", "scale")], interpolate_levels, fit, sites), at_values)
  fitted <- at_values(fitted_grid(fit, quiet = TRUE))
  list(
    scale = units$scale, signal = (fitted - units$center) / units$scale,
    residuals = (piece$values - fitted) / units$scale
  )
}

#' @rdname std_fit-methods
#' @export
nobs.std_fit <- function(object, ...) {
  data <- as_fit(object)$data
  count <- if (is_long(data)) sum(!is.na(data$source$observed)) else observed_count(data)
  if (count <= .Machine$integer.max) as.integer(count) else count
}

#' @export
coef.std_cv <- coef.std_fit

#' @export
fitted.std_cv <- fitted.std_fit

#' @export
residuals.std_cv <- residuals.std_fit

#' @export
nobs.std_cv <- nobs.std_fit
