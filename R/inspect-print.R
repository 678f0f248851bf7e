#' Print and summarise a fit
#'
#' `print()` says in plain words how each mode was read, what was found or set aside, and what error
#' to expect in the gaps. It also says so if the solver did not reach its optimum. `summary()` adds
#' the bases, the penalties and the state of the solver, the residuals, and the share of variance
#' per component.
#'
#' A mode's *main patterns* are the leading components of [std_tucker()] that stand above the noise,
#' up to those that hold 99.9% of the fit's sum of squares. They are counted for data of up to half
#' a million cells. The *local part* is the share of the fit that is kriged (see [std_search]).
#'
#' @param x,object A result of [std_fit()] or [std_cv()].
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
  fit <- as_fit(x)
  writeLines(c(describe_findings(x), if (!fit$converged) describe_convergence(fit)))
  invisible(x)
}

#' @export
print.std_cv <- print.std_fit

describe_findings <- function(object) {
  fit <- as_fit(object)
  c(
    paste("Smoothed Tucker fit to", describe_observations(fit$data)), describe_modes(fit),
    describe_scale(fit), describe_levels(fit), describe_local_part(fit), describe_cycles(fit),
    describe_outliers(fit), describe_floor(fit), describe_bounds(fit), describe_effects(fit),
    if (inherits(object, "std_cv")) describe_expected_error(object)
  )
}

describe_modes <- function(fit) {
  axes <- visible_axes(fit$data$axes)
  readings <- unlist(Map(describe_reading, fit$basis[seq_along(axes)], axes))
  patterns <- if (length(axes) > 1) main_patterns(fit)
  counts <- if (any(patterns > 0)) paste0("; ", vapply(patterns, count_of, "", "main pattern"))
  paste0("  ", format(names(axes)), "  ", readings, counts)
}

main_share <- 0.999

# Printing must be quick, and the decomposition of more takes seconds.
most_cells_for_patterns <- 5e5

main_patterns <- function(fit) {
  sizes <- c(lengths(list(fit$center, fit$coefficients, fit$data$values)), observed_count(fit$data))
  if (max(sizes) > most_cells_for_patterns) {
    return(NULL)
  }
  parts <- decompose_fit(fit)
  enough <- vapply(parts$modes, function(mode) {
    1 + sum(cumsum(mode$values^2) < main_share * parts$total)
  }, 0)
  pmin(enough, signal_ranks(parts, fit))
}

describe_levels <- function(fit) {
  fit$center <- learned_parts(fit)$local$center %||% fit$center
  modes <- lapply(fit[c("center", "scale")], function(x) names(fit$data$axes)[varying_modes(x)])
  by <- vapply(modes, paste, "", collapse = " and ")
  verbs <- c("Centred", "Scaled")
  if (by[1] == by[2]) verbs <- "Centred and scaled"
  unique(paste0("  ", verbs, " separately for each level of ", by)[nzchar(by)])
}

describe_bounds <- function(fit) {
  bound <- function(value, side) {
    value <- unique(c(value))
    shown <- if (length(value) == 1) format(value) else "the bounds given by cell"
    if (any(is.finite(value))) paste("at or", side, shown)
  }
  bounds <- c(bound(fit$lower, "above"), bound(fit$upper, "below"))
  if (length(bounds) > 0) paste("  Kept", paste(bounds, collapse = " and "))
}

describe_expected_error <- function(cv) {
  if (is.na(cv$error)) {
    return("Too few observations to hold any out: the error in the gaps is unknown.")
  }
  errors <- cv$error_by_variable
  numbers <- vapply(errors, format, "", digits = 3)
  if (length(errors) %in% seq_len(most_variables)) {
    rows <- paste0("  ", format(names(errors)), "  ", numbers)
    return(c("Expected error in the gaps (RMSE):", rows))
  }
  ends <- numbers[c(which.min(errors), which.max(errors))]
  overall <- format(cv$error, digits = 3)
  c(
    paste0("Expected error in the gaps: RMSE ", overall, error_caveat(cv$fit$loss)),
    if (length(ends) > 0) {
      mode <- names(cv$fit$data$axes)[varying_modes(cv$fit$scale)]
      paste0("  From ", ends[1], " to ", ends[2], " by ", mode, ": see `error_by_variable`")
    }
  )
}

error_caveat <- function(loss) if (loss == "huber") ", outliers aside"

describe_solver <- function(object) {
  fit <- as_fit(object)
  shown <- seq_along(visible_axes(fit$data$axes))
  recipes <- vapply(fit$basis[shown], describe_recipe, "")
  c(
    "Tucker part:",
    paste0("  ", format(names(fit$data$axes)[shown]), "  ", recipes, "; rank ", fit$ranks[shown]),
    if (inherits(object, "std_cv") && !is.na(object$error)) {
      paste0(
        "Bases adapted ", count_of(object$adapt, "time"), ", and checked on ",
        count_of(max(object$folds), "fold"), "."
      )
    },
    describe_problem(fit), describe_convergence(fit)
  )
}

describe_problem <- function(fit) {
  settings <- c(
    paste("lambda =", format(fit$lambda, digits = 3)), paste("mu =", format(fit$mu, digits = 3)),
    paste(fit$penalty, "penalty"), paste(fit$loss, "loss")
  )
  paste(settings, collapse = ", ")
}

describe_convergence <- function(fit) {
  progress <- paste0(
    count_of(fit$iterations, "iteration"),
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
    description = c(describe_findings(object), "", describe_solver(object)),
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

percent <- function(share) paste0(signif(100 * share, 3), "%")

count_of <- function(n, noun) paste0(format_count(n), " ", noun, if (n != 1) "s")
