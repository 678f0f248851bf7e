#' @importFrom generics tidy
#' @export
generics::tidy

#' @importFrom generics glance
#' @export
generics::glance

#' @importFrom generics augment
#' @export
generics::augment

#' A fit as data frames
#'
#' @param x A result of [std_fit()] or [std_cv()].
#' @param what `"components"` for a row per component of each mode, or `"factors"` for a row per
#'   entry of each factor. Both describe [std_tucker()]. `"effects"`, the default for a fit with
#'   `covariates`, gives a row for each effect.
#' @param ... For `augment()`, `interval`, `level` and `se.fit`, as in
#'   [predict()][predict.std_fit()].
#'   Otherwise must be empty.
#' @param newdata A data frame or matrix with a column per mode. By default, the table that was
#'   fitted, or a row for each cell of the array.
#' @param data A data frame of the rows that were fitted, in their order and with any further
#'   columns, to add the results to. `newdata` takes its place.
#' @param conf.int,conf.level `TRUE` to add confidence limits to effects, and their level, a number
#'   between 0 and 1. Components have none.
#' @return A data frame.
#' * `tidy()`: `mode`, `component`, and then either `singular.value`, `variance` and `cumulative`,
#'   or `level` (as text), `coordinate` (days for dates and times, `NA` for labels), `value` and
#'   `score`. Effects have `term`, `estimate`, `std.error`, `statistic` and `p.value` instead.
#' * `glance()`: one row, with `nobs`, the `rmse` and `r.squared` on the observed cells, the
#'   `cv.error` expected in the gaps, and the settings and state of the solver.
#' * `augment()`: the rows with `.fitted`, with `.resid` unless they are `newdata`, and with
#'   `.lower`, `.upper` and `.se.fit` if those are asked for.
#' @examples
#' fit <- std_fit(volcano, lambda = 0.1)
#' head(tidy(fit))
#' glance(fit)
#' head(augment(fit))
#' @export
tidy.std_fit <- function(x, what = NULL, ...,
                         conf.int = FALSE, conf.level = 0.95) { # nolint: object_name_linter.
  check_dots_empty(...)
  check_number(conf.level, "conf.level", min = 0, max = 1)
  fit <- as_fit(x)
  what <- what %||% if (is.null(fit[["effects"]])) "components" else "effects"
  what <- check_choice(what, c("components", "factors", "effects"), "what")
  if (what == "effects") {
    return(effect_rows(fit, if (check_flag(conf.int, "conf.int")) conf.level))
  }
  if (check_flag(conf.int, "conf.int")) {
    abort("Components have no intervals. Fitted values do: `augment(interval = \"confidence\")`.")
  }
  parts <- decompose_fit(fit)
  tucker <- tucker_on(fit, parts)
  stack_rows(visible_axes(fit$data$axes), function(axis) {
    rows <- if (what == "factors") {
      factor_rows(tucker, axis)
    } else {
      component_rows(parts$modes[[axis$name]]$values, tucker$variance[[axis$name]])
    }
    data.frame(mode = rep(axis$name, nrow(rows)), rows)
  })
}

effect_rows <- function(fit, level) {
  estimate <- fit[["effects"]] %||% abort("The fit has no effects. Give `covariates` when fitting.")
  error <- sqrt(diag(fit$effects_covariance))
  rows <- data.frame(
    term = names(estimate), estimate, std.error = error, statistic = estimate / error,
    p.value = 2 * stats::pnorm(-abs(estimate / error)), row.names = NULL
  )
  if (!is.null(level)) {
    reach <- stats::qnorm((1 + level) / 2) * error
    rows[c("conf.low", "conf.high")] <- list(estimate - reach, estimate + reach)
  }
  rows
}

stack_rows <- function(x, rows_for) do.call(rbind, unname(lapply(x, rows_for)))

component_rows <- function(values, variance) {
  data.frame(
    component = seq_along(values), singular.value = values, variance, cumulative = cumsum(variance)
  )
}

factor_rows <- function(tucker, axis) {
  factor <- tucker$factors[[axis$name]]
  coordinate <- if (is_ordered(axis)) axis$coords else NA_real_
  data.frame(
    component = c(col(factor)), level = rownames(factor)[row(factor)],
    coordinate = rep_len(coordinate, length(factor)), value = c(factor),
    score = c(tucker$scores[[axis$name]])
  )
}

#' @rdname tidy.std_fit
#' @export
glance.std_fit <- function(x, ...) {
  check_dots_empty(...)
  fit_statistics(x)
}

#' @rdname tidy.std_fit
#' @export
augment.std_fit <- function(x, newdata = NULL, ..., data = NULL) {
  own <- as_fit(x)$data
  unwanted <- intersect(...names(), c("grid", "deriv"))
  if (length(unwanted) > 0) abort("augment() takes no `", unwanted[1], "`. Use predict() for that.")
  estimate <- predict(x, newdata, ...)
  if (!is.list(estimate)) estimate <- list(fit = estimate)
  names <- c(fit = ".fitted", lwr = ".lower", upr = ".upper", se.fit = ".se.fit")
  columns <- stats::setNames(lapply(estimate, as.vector), names[names(estimate)])
  if (is.null(newdata)) columns$.resid <- as.vector(observed_output(own)) - columns$.fitted
  rows <- newdata %||% fitted_rows(own, data)
  if (!is.data.frame(rows)) rows <- point_columns(rows, own$axes)
  set_columns(rows, names(columns), columns)
}

# The user's, if they are `given`. Rows that were sorted since would get the results of others.
fitted_rows <- function(data, given) {
  rows <- observation_rows(data)
  if (is.null(given)) {
    return(rows)
  }
  if (!is.data.frame(given) || nrow(given) != nrow(rows)) {
    abort("`data` must be a data frame of the ", nrow(rows), " rows that were fitted.")
  }
  for (name in intersect(intersect(names(given), names(rows)), locating_columns(data$axes))) {
    if (!identical(as.character(given[[name]]), as.character(rows[[name]]))) {
      abort(
        "Column ", quote_names(name), " of `data` is not as it was fitted. Pass other rows, or ",
        "rows in another order, as `newdata`."
      )
    }
  }
  given
}

observation_rows <- function(data) {
  if (is_long(data)) {
    return(data$source$template$table)
  }
  levels <- lapply(visible_axes(data$axes), `[[`, "values")
  rows <- expand.grid(levels, KEEP.OUT.ATTRS = FALSE)
  rows[[make.unique(c(names(rows), "value"))[ncol(rows) + 1]]] <- c(data$values)
  rows
}

#' @export
tidy.std_cv <- tidy.std_fit

#' @export
glance.std_cv <- glance.std_fit

#' @export
augment.std_cv <- augment.std_fit
