#' Evaluate a fit on a grid or at points
#'
#' A fit is a function of the coordinates. `predict()` evaluates it, or its derivatives, on the grid
#' of the data, on another grid, or at scattered points.
#'
#' Beyond the range of a mode that is not periodic (see `range` in [bases]), a value goes on from
#' the edge as the process of [std_intervals] expects, and its interval widens. Where the data say
#' nothing, the result is `NA` with a warning: for a derivative beyond that range, between the
#' levels of a mode that is not smoothed, and at a level of such a mode that has no observation.
#' Excluded cells, and points whose nearest cell is excluded, are `NA` too.
#'
#' Values are clamped to the fit's `lower` and `upper`, and derivatives are those of the clamped
#' function. A centre or scale that varies along an ordered mode is interpolated between its levels
#' by a cubic spline, and a bound linearly.
#'
#' @param object A result of [std_fit()] or [std_cv()].
#' @param newdata A data frame or matrix with a column per mode and a row per point. Its columns are
#'   never crossed: use `grid` for that. A row that lacks a coordinate gives `NA`. It may also
#'   supply the covariates and the offset (see [std_families]).
#' @param ... Must be empty.
#' @param grid A list, by mode name or position, of coordinates or labels. Modes that it leaves out
#'   keep their own.
#' @param deriv Whole numbers by mode: the order of the derivative along each, as in
#'   `c(emission = 1)`. Derivatives are per unit of the coordinate, and per day for dates and times.
#' @param interval `"none"`, `"prediction"` for an interval that should hold a new observation, or
#'   `"confidence"` for one that should hold the underlying function or its derivative.
#' @param level Number between 0 and 1: the interval's coverage.
#' @param se.fit `TRUE` to add the standard error of the underlying function or its derivative.
#' @param type `"response"` for the scale of the data, or `"link"` for that of a family's linear
#'   predictor, or of the logarithm that [std_cv()] chose.
#' @return With `newdata`, a number per row. With `grid`, an array. With neither, the fit in the
#'   shape of the data: an array with their dimnames, or a number per row of a table. With an
#'   interval or `se.fit`, a list of such arrays, or a data frame: `fit`, `lwr`, `upr` and `se.fit`.
#' @seealso [std_intervals], [simulate()][simulate.std_fit()]
#' @examples
#' metres <- list(north = 10 * (1:87), east = 10 * (1:61))
#' fit <- std_fit(volcano, lambda = 0.001, modes = names(metres), coords = metres)
#' dim(predict(fit, grid = list(east = seq(10, 610, by = 2))))
#'
#' points <- data.frame(north = c(205, 433), east = c(301, 98))
#' predict(fit, points)
#' predict(fit, points, deriv = c(east = 1))
#' @export
predict.std_fit <- function(object, newdata = NULL, ..., grid = NULL, deriv = NULL,
                            interval = c("none", "prediction", "confidence"), level = 0.95,
                            se.fit = FALSE, # nolint: object_name_linter. As in predict.lm().
                            type = c("response", "link")) {
  check_dots_empty(...)
  fit <- as_fit(object)
  orders <- derivative_orders(deriv, fit)
  wanted <- wanted_errors(interval, level, se.fit)
  wanted$link <- check_choice(type, c("response", "link"), "type") == "link"
  if (wanted$interval == "prediction" && (any(orders > 0) || wanted$link && !is.null(fit$family))) {
    what <- if (any(orders > 0)) "A derivative" else "The linear predictor"
    abort(what, " is never observed. Ask for `interval = \"confidence\"`.")
  }
  target <- prediction_target(fit$data, newdata, grid)
  sites <- (if (any(orders > 0)) locate_sites else reach_sites)(fit, target$at, target$crossed)
  if (all(orders == 0) || !is.null(fit$family)) sites <- with_terms(sites, fit, target)
  warn_unknown(fit, sites)
  found <- lapply(fit_with_errors(object, sites, orders, wanted), target$shape)
  if (length(found) == 1) found$fit else if (is.null(dim(found$fit))) data.frame(found) else found
}

#' @rdname predict.std_fit
#' @export
predict.std_cv <- predict.std_fit

# The coordinates that are asked for, and a function that gives values there their final shape.
prediction_target <- function(data, newdata, grid) {
  if (!is.null(newdata) && !is.null(grid)) {
    abort("Give `newdata` (scattered points) or `grid` (coordinates to cross), not both.")
  }
  if (!is.null(newdata)) {
    return(points_target(data, newdata))
  }
  if (is.null(grid)) {
    return(c(own_sites(data), list(shape = function(x) shape_output(data, x))))
  }
  mapped <- which(vapply(data$axes, asks_for_places, NA, names(grid)))
  if (length(mapped) > 0) {
    return(map_target(data, grid, mapped))
  }
  axes <- locate_grid(data, grid)
  list(at = grid_coords(axes), crossed = TRUE, shape = function(x) shape_grid(data, axes, x))
}

# Modes that keep their coordinates keep the dimnames of the data.
shape_grid <- function(data, axes, values) {
  axes <- visible_axes(axes)
  dimnames <- Map(function(axis, k) {
    kept <- identical(axis, data$axes[[k]])
    if (kept) holding(data)$dimnames(data, k) else label_text(axis$values)
  }, axes, seq_along(axes))
  attributes(values) <- if (length(axes) == 1) {
    list(names = dimnames[[1]])
  } else {
    list(dim = axis_extents(axes), dimnames = dimnames)
  }
  values
}

grid_coords <- function(axes) lapply(axes, `[[`, "coords")

# The fit on the whole grid of the data, or at their scattered points, in their units.
fitted_grid <- function(fit, quiet = FALSE) {
  own <- own_sites(fit$data)
  sites <- locate_sites(fit, own$at, own$crossed)
  if (!quiet) warn_unknown(fit, sites)
  evaluate_fit(fit, sites)
}

# The order of the derivative along each mode.
derivative_orders <- function(deriv, fit) {
  axes <- fit$data$axes
  if (is.null(deriv)) {
    return(integer(length(axes)))
  }
  for (axis in Filter(function(axis) asks_for_places(axis, names(deriv)), axes)) {
    abort(
      quote_names(colnames(axis$places)), " were fitted as the places of stations, which have no ",
      "derivatives. Fit with `basis = basis_cosine()` to keep them apart."
    )
  }
  orders <- lapply(per_mode(deriv, axes, "deriv"), `%||%`, 0)
  for (k in seq_along(axes)) {
    check_number(orders[[k]], "deriv", min = 0, whole = TRUE)
    check_differentiable(fit$basis[[k]], axes[[k]], orders[[k]])
  }
  as.integer(orders)
}

check_differentiable <- function(basis, axis, order) {
  if (order > 0 && axis$kind == "label") {
    abort("Mode ", quote_names(axis$name), " has labels, so `deriv` cannot be taken along it.")
  }
  family <- basis_family(basis)
  if (order > family$derivatives(basis)) {
    abort(
      "`deriv` asks for order ", order, " along mode ", quote_names(axis$name), ", which its ",
      family$name(basis), " basis does not have. Fit with a smoother one, such as `basis_cosine()`."
    )
  }
}
