#' Coefficients, fitted values and residuals
#'
#' @param object A result of [std_fit()] or [std_cv()].
#' @param ... Must be empty, except for `nobs()`, which ignores it.
#' @return `coef()` gives the coefficient array W, which belongs to the matrices of [std_bases()].
#'   `fitted()` and `residuals()` give an array like the data, or a number per row of a table;
#'   residuals are `NA` where nothing was observed. `nobs()` counts the observed cells or rows.
#'
#'   `sigma()` estimates the standard deviation of the noise, as the root mean square over the
#'   observations. It comes from held-out errors (see [std_intervals]), because residuals understate
#'   it. [update()] repeats the call that made a fit, with the changes that you give it.
#' @examples
#' fit <- std_fit(volcano, lambda = 0.01, basis = basis_cosine(12))
#' dim(coef(fit))
#' sd(residuals(fit))
#' nobs(fit)
#' @name std_fit-methods
NULL

#' @rdname std_fit-methods
#' @importFrom stats coef fitted getCall nobs predict residuals sigma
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

#' @rdname std_fit-methods
#' @export
sigma.std_fit <- function(object, ...) {
  check_dots_empty(...)
  fit <- as_fit(object)
  piece <- holding(fit$data)$piece(fitted_data(fit))
  seen <- which(!is.na(piece$values))
  if (length(seen) > most_noise_sites) seen <- with_seed(1, sample(seen, most_noise_sites))
  sites <- locate_sites(fit, lapply(piece_sites(piece, seen)$at, as.double), crossed = FALSE)
  wanted <- list(interval = "none", errors = c("se", "se.fit"))
  errors <- fit_with_errors(object, sites, integer(length(sites$at)), wanted)
  sqrt(mean(pmax(errors$se^2 - errors$se.fit^2, 0)))
}

# Enough to average the noise's variance over.
most_noise_sites <- 2000

# A fit has its `control` already, and results that differ only in that are otherwise identical.
kept_call <- function(call) {
  call$control <- NULL
  call
}

#' @export
getCall.std_fit <- function(x, ...) {
  call <- x[["call"]] %||% abort(
    "This fit does not know the call that made it: it was saved by an earlier version, or is the ",
    "`fit` inside a result of std_cv(). Call std_fit() or std_cv() again."
  )
  call$control <- as_fit(x)$control
  call
}

#' @export
getCall.std_cv <- getCall.std_fit

#' @export
sigma.std_cv <- sigma.std_fit

#' @export
coef.std_cv <- coef.std_fit

#' @export
fitted.std_cv <- fitted.std_fit

#' @export
residuals.std_cv <- residuals.std_fit

#' @export
nobs.std_cv <- nobs.std_fit
