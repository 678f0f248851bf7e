#' Functional principal components
#'
#' Writes each subject's curve as a smooth mean plus scores times eigenfunctions. It works for dense
#' curves, for a few visits at each subject's own times, for surfaces, and for several variables a
#' subject.
#'
#' Fitted curves are shrunk towards the mean where a subject has few visits, and so their own
#' covariance is too small. `std_fpca()` works in the functions that they span, and finds the
#' covariance under which posterior means would vary as those curves do. A few steps of EM on the
#' observations then refine it, the mean and the noise. For complete curves that comes to the sample
#' covariance of the smoothed curves, with divisor \eqn{n}. Scores are posterior means given a
#' subject's observations, with the mean and covariance taken as known.
#'
#' The eigenfunctions are orthonormal in \eqn{L^2} over the range of the data, per unit of the
#' coordinates (per day for dates). Several variables are summed, each divided by the fit's `scale`
#' for it, so that the functions are in the variables' own units.
#'
#' The analysis is of the linear predictor under a `family`, and otherwise on the scale of the data.
#' Covariates and the offset are taken out first.
#'
#' @inheritParams std_bases
#' @param mode Name or position of the mode that runs over the subjects. By default it is the only
#'   mode of labels, or the one with the most.
#' @param grid A list, by mode, of coordinates at which to give the functions. By default they are
#'   those of the data.
#' @param components Whole number: how many to return. By default, enough for 99% of the variance.
#' @return A list of class `"std_fpca"`:
#' * `grid`: a data frame with a column for each mode but the subjects', the first varying fastest.
#' * `mean`: a vector, and `functions`: a matrix with a column each. Both have a row for each of
#'   `grid`'s.
#' * `values`: the eigenvalues, and `share`: each over the sum of all, returned or not.
#' * `scores`, `scores_se`: matrices with a row for each subject.
#' * `noise`: the variance of the noise, by variable if the fit is scaled by variable.
#' * `model`: what [std_scores()] needs to score new subjects, and [plot()][plot.std_fpca()] to
#'   draw.
#' @seealso [plot.std_fpca()], [std_scores()], and `vignette("functional")`, which also hands the
#'   results to fda and funData.
#' @examples
#' cv <- std_cv(Orange, value = "circumference")
#' pca <- std_fpca(cv)
#' pca
#' tidy(pca, "scores")
#'
#' sapling <- data.frame(Tree = "new", age = 400, circumference = 55)
#' std_scores(pca, sapling, value = "circumference")$scores
#' @export
std_fpca <- function(fit, mode = NULL, grid = NULL, components = NULL) {
  fit <- as_fit(fit)
  check_number(components, "components", min = 1, whole = TRUE, null = TRUE)
  fit$data <- holding(fit$data)$loaded(fit$data)
  mode <- subject_mode(mode, fit)
  axes <- locate_grid(fit$data, grid)
  model <- curve_model(fit, mode)
  share <- model$values / sum(model$values)
  wanted <- components %||% (1 + sum(cumsum(share) < default_share))
  model$kept <- seq_len(min(wanted, length(share)))
  model$shown <- grid_coords(axes)[-mode]
  curves <- curves_at(model, model$shown, crossed = TRUE)
  scores <- score_subjects(model, fitted_data(fit))
  structure(class = "std_fpca", list(
    grid = expand.grid(lapply(visible_axes(axes[-mode]), `[[`, "values"), KEEP.OUT.ATTRS = FALSE),
    mean = curves[, 1], functions = curves[, 1 + model$kept, drop = FALSE],
    values = model$values[model$kept], share = share[model$kept], scores = scores$scores,
    scores_se = scores$scores_se, noise = c(model$noise * model$scale^2), model = model
  ))
}

default_share <- 0.99

subject_mode <- function(mode, fit) {
  axes <- fit$data$axes
  labels <- axis_extents(axes) * !vapply(axes, is_ordered, NA)
  if (is.null(mode) && sum(labels == max(labels)) == 1 && max(labels) > 1) mode <- which.max(labels)
  mode <- unname(mode_index(mode, axes, "mode"))
  if (length(mode) != 1) {
    abort("Say in `mode` which one of ", quote_names(names(axes)), " runs over the subjects.")
  }
  if (length(axes[[mode]]$coords) < 3 || is_continuous(axes[[mode]])) {
    abort("Mode ", quote_names(names(axes)[mode]), " must have at least three subjects.")
  }
  mode
}

#' @export
print.std_fpca <- function(x, ...) {
  axes <- x$model$axes
  shares <- paste(format(percent(x$share)), " variance", format(x$values, digits = 3))
  writeLines(c(
    paste(
      "Functional principal components of", nrow(x$scores), "subjects over",
      paste(names(visible_axes(axes)), collapse = " and ")
    ),
    paste0("  ", format(seq_along(shares)), "  ", shares),
    paste("Standard deviation of the noise:", toString(signif(sqrt(x$noise), 3)))
  ))
  invisible(x)
}

#' @rdname std_fpca
#' @param x A result of `std_fpca()`.
#' @param what For `tidy()`, the rows of its data frame: `"components"`, `"functions"` or
#'   `"scores"`.
#' @param ... Must be empty.
#' @export
tidy.std_fpca <- function(x, what = c("components", "functions", "scores"), ...) {
  check_dots_empty(...)
  switch(check_choice(what, c("components", "functions", "scores"), "what"),
    components = data.frame(
      component = seq_along(x$values), value = x$values, share = x$share,
      cumulative = cumsum(x$share)
    ),
    functions = data.frame(
      x$grid, component = c(col(x$functions)), mean = x$mean, value = c(x$functions),
      check.names = FALSE
    ),
    scores = data.frame(
      subject = rownames(x$scores), component = c(col(x$scores)), estimate = c(x$scores),
      std.error = c(x$scores_se)
    )
  )
}
