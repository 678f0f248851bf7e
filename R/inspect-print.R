#' Print and summarise a fit
#'
#' `print()` says how each mode was read, what was set aside, which problem was solved, and whether
#' the solver reached its optimum. `summary()` adds the residuals and the share of variance per
#' component.
#'
#' @param x,object A result of [std_fit()], or for `summary()` also of [std_cv()].
#' @param ... Ignored.
#' @return `print()` returns `x` invisibly. `summary()` returns a list with the printed
#'   `description`, the `statistics` of [glance()][tidy.std_fit()], the quartiles of the
#'   `residuals`, and the `variance` of [std_tucker()].
#' @examples
#' fit <- std_fit(volcano, lambda = 0.05)
#' fit
#' summary(fit)
#' @export
print.std_fit <- function(x, ...) {
  writeLines(describe_fit(as_fit(x)))
  invisible(x)
}

#' @export
print.std_cv <- function(x, ...) {
  writeLines(describe_fit(as_fit(x), describe_validation(x)))
  invisible(x)
}

describe_validation <- function(cv) {
  if (is.na(cv$error)) {
    return("Too few observations to hold any out: the error in the gaps is unknown.")
  }
  folds <- max(cv$folds)
  overall <- paste0(
    "Bases adapted ", cv$adapt, ngettext(cv$adapt, " time", " times"), ". Expected error in the ",
    "gaps: RMSE ", format(cv$error, digits = 3), error_caveat(cv$fit$loss), " (", folds,
    ngettext(folds, " fold", " folds"), ")."
  )
  c(overall, describe_variable_errors(cv$error_by_variable))
}

describe_variable_errors <- function(errors, most = 12) {
  shown <- utils::head(errors, most)
  if (length(shown) > 0) {
    c(
      paste0("  ", format(names(shown)), "  ", vapply(shown, format, "", digits = 3)),
      if (length(errors) > most) "  and more, in `error_by_variable`"
    )
  }
}

error_caveat <- function(loss) if (loss == "huber") ", outliers aside"

describe_levels <- function(fit) {
  fit$center <- learned_parts(fit)$local$center %||% fit$center
  unlist(Map(function(levels, verb) {
    modes <- names(fit$data$axes)[dim(levels) > 1]
    if (length(modes) > 0) paste0("  ", verb, " by ", paste(modes, collapse = " and "))
  }, fit[c("center", "scale")], c("Centred", "Scaled")))
}

describe_fit <- function(fit, validation = NULL) {
  c(
    paste("Smoothed Tucker fit to", describe_observations(fit$data)), describe_modes(fit),
    describe_scale(fit), describe_levels(fit), describe_local_part(fit), describe_outliers(fit),
    describe_floor(fit), describe_effects(fit),
    describe_problem(fit), validation, describe_convergence(fit)
  )
}

describe_modes <- function(fit) {
  axes <- visible_axes(fit$data$axes)
  shown <- seq_along(axes)
  readings <- unlist(Map(describe_basis, fit$basis[shown], axes))
  paste0("  ", format(names(axes)), "  ", readings, "; rank ", fit$ranks[shown])
}

describe_problem <- function(fit) {
  bound <- function(name) {
    value <- unique(c(fit[[name]]))
    shown <- if (length(value) == 1) format(value) else "by cell"
    if (any(is.finite(value))) paste(name, "bound", shown)
  }
  settings <- c(
    paste("lambda =", format(fit$lambda, digits = 3)), paste("mu =", format(fit$mu, digits = 3)),
    paste(fit$penalty, "penalty"), paste(fit$loss, "loss"), bound("lower"), bound("upper")
  )
  paste(settings, collapse = ", ")
}

describe_convergence <- function(fit) {
  progress <- paste0(
    fit$iterations, ngettext(fit$iterations, " iteration", " iterations"),
    " (relative duality gap ", format(fit$gap, digits = 2), ")."
  )
  if (fit$converged) {
    return(paste("Converged in", progress))
  }
  paste("Did not converge in", progress, "Raise `max_iter` in std_control().")
}

#' @rdname print.std_fit
#' @export
summary.std_fit <- function(object, ...) {
  fit <- as_fit(object)
  residuals <- residuals(fit)
  quartiles <- stats::quantile(residuals, na.rm = TRUE, names = FALSE)
  structure(class = "summary.std_fit", list(
    description = describe_fit(fit),
    statistics = fit_statistics(object, residuals),
    residuals = stats::setNames(quartiles, c("Min", "1Q", "Median", "3Q", "Max")),
    variance = tucker_on(fit)$variance[names(visible_axes(fit$data$axes))]
  ))
}

#' @export
summary.std_cv <- summary.std_fit

#' @export
print.summary.std_fit <- function(x, ...) {
  number <- function(name) format(x$statistics[[name]], digits = 4)
  writeLines(c(x$description, "", "Residuals:"))
  print(x$residuals, digits = 4)
  writeLines(c(
    paste0("On the observed cells: RMSE ", number("rmse"), ", R-squared ", number("r.squared")),
    if (!is.na(x$statistics$cv.error)) {
      paste0("Expected in the gaps: RMSE ", number("cv.error"), error_caveat(x$statistics$loss))
    },
    "", describe_variance(x$variance)
  ))
  invisible(x)
}

# One row of figures on the whole fit.
fit_statistics <- function(object, residuals = stats::residuals(object)) {
  fit <- as_fit(object)
  observed <- observed_output(fit$data)[!is.na(residuals)]
  unexplained <- mean(residuals^2, na.rm = TRUE)
  total <- mean((observed - mean(observed))^2)
  data.frame(
    nobs = nobs(fit), rmse = sqrt(unexplained),
    r.squared = if (total > 0) 1 - unexplained / total else NA_real_,
    cv.error = if (inherits(object, "std_cv")) object$error else NA_real_,
    fit[c("lambda", "mu", "penalty", "loss", "objective", "gap", "iterations", "converged")]
  )
}
