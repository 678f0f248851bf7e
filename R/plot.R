#' Draw a fit
#'
#' `plot()` draws with base graphics. `ggplot2::autoplot()` returns the same pictures as ggplots.
#'
#' Slices along two modes are images, and along one mode curves. A mode of stations is drawn as a
#' map, with the stations as points. Observations that are scattered, or fill under a tenth of their
#' grid, are drawn as points too. If they are subjects' visits, each subject is a line. Scattered
#' points lie in no one slice, so all of them are shown beside the fit's slice.
#'
#' Slices are on the scale of the data, with the covariates and the offset included. Where the data
#' do not give one of those, it is held at its mean.
#'
#' @param x,object A result of [std_fit()] or [std_cv()].
#' @param type What to draw:
#' * `"errors"`: the data, the fit and its standard error side by side, with gaps in grey. Curves
#'   have a band instead, the 95% prediction interval. The default for a result of [std_cv()].
#' * `"slices"`: the data, the fit and the residuals. The default for a result of [std_fit()].
#' * `"factors"`: the leading factors of [std_tucker()] along each mode, under their shares of the
#'   variance. The default for data in chunks.
#' * `"values"`: the singular values of the fitted array along each mode.
#' * `"leverage"`: for each sample, the root mean square that the leading components leave of it,
#'   against its leverage: the sum of its squared factors. Dashed lines mark three times the mean
#'   leverage, and three robust standard deviations above the median residual. Samples beyond either
#'   are named, and are worth a look.
#' * `"validation"`: the held-out error, plus and minus one standard error, against the number of
#'   adaptations and against each penalty that [std_cv()] tuned, with its choice circled.
#' @param ... Any of these, by name:
#' * `main`, `xlab`, `ylab`: strings.
#' * `xlim`, `ylim`: two numbers, dates or times, for every panel. `zlim`: two numbers, the ends of
#'   the colour scale of the values.
#' * `col`: the colours of that scale, from low to high, or else those of the lines.
#' * `pch`: a whole number, the symbol for points. `cex`, `lwd`: numbers that multiply the size of
#'   points and the width of lines.
#' @param modes Names or positions of modes. For slices, the two to put on the axes, or one for
#'   curves; by default the stations, or the first two ordered modes. For factors and values, the
#'   modes to draw. For leverage, the mode of the samples; by default the longest mode of labels.
#' @param slices A list, by mode name or position, of the levels at which to cut the other modes.
#'   Each combination, of at most six, is drawn. The default is the middle level, or for curves the
#'   first few labels.
#' @param components Whole number: how many factors to draw along each mode. Leverage uses at most
#'   so many, and none that is lost in the noise.
#' @param contours `TRUE`, or roughly how many as a whole number, to draw contours on fitted images.
#' @return `plot()` returns `x` invisibly, and `autoplot()` a ggplot.
#' @seealso [plot.std_tucker()], [plot.std_fpca()]
#' @examples
#' x <- volcano
#' x[30:45, 20:35] <- NA
#' fit <- std_fit(x, lambda = 0.01)
#' plot(fit, main = "Maunga Whau", col = terrain.colors(9), contours = TRUE)
#' plot(fit, modes = 1, slices = list(mode2 = c(10, 30)))
#' plot(fit, "factors")
#' plot(fit, "values")
#' if (requireNamespace("ggplot2", quietly = TRUE)) ggplot2::autoplot(fit)
#' @export
plot.std_fit <- function(x, type = NULL, ..., modes = NULL, slices = NULL, components = 4,
                         contours = FALSE) {
  style <- check_style(...)
  draw_picture(style_picture(fit_picture(x, type, modes, slices, components, contours), style))
  invisible(x)
}

#' @rdname plot.std_fit
#' @export
plot.std_cv <- plot.std_fit

#' @rdname plot.std_fit
#' @exportS3Method ggplot2::autoplot
autoplot.std_fit <- function(object, type = NULL, ..., # nolint: object_name_linter.
                             modes = NULL, slices = NULL, components = 4, contours = FALSE) {
  style <- check_style(...)
  gg_picture(style_picture(fit_picture(object, type, modes, slices, components, contours), style))
}

#' @exportS3Method ggplot2::autoplot
autoplot.std_cv <- autoplot.std_fit # nolint: object_name_linter.

#' Draw a Tucker decomposition
#'
#' @param x,object A result of [std_tucker()]. Its factors are drawn as they were evaluated, on its
#'   `grid` and with its `deriv`.
#' @param type `"factors"` for the leading factors along each mode, under their shares of the
#'   variance, or `"variance"` for the shares of all components.
#' @param modes Names or positions of the modes to draw.
#' @param components Whole number: how many factors to draw along each mode.
#' @inheritParams plot.std_fit
#' @inherit plot.std_fit return
#' @examples
#' tucker <- std_tucker(std_fit(volcano, lambda = 0.01))
#' plot(tucker, components = 3)
#' plot(tucker, "variance")
#' @export
plot.std_tucker <- function(x, type = c("factors", "variance"), ..., modes = NULL, components = 4) {
  style <- check_style(...)
  draw_picture(style_picture(tucker_picture(x, type, modes, components), style))
  invisible(x)
}

#' @rdname plot.std_tucker
#' @exportS3Method ggplot2::autoplot
autoplot.std_tucker <- function(object, # nolint: object_name_linter.
                                type = c("factors", "variance"), ..., modes = NULL,
                                components = 4) {
  style <- check_style(...)
  gg_picture(style_picture(tucker_picture(object, type, modes, components), style))
}

fit_picture <- function(object, type = NULL, modes = NULL, slices = NULL, components = 4,
                        contours = FALSE) {
  fit <- as_fit(object)
  types <- c("errors", "slices", "factors", "values", "leverage", "validation")
  type <- check_choice(type %||% first_picture(object, slices), types, "type")
  check_number(components, "components", min = 1, whole = TRUE)
  contours <- contour_count(contours)
  if (type == "validation" && !inherits(object, "std_cv")) {
    abort("`type = \"validation\"` needs a result of std_cv(): std_fit() validates nothing.")
  }
  modes <- if (!is.null(modes)) unname(mode_index(modes, fit$data$axes, "modes"))
  switch(type,
    errors = slices_picture(object, modes, slices, "Standard error", contours),
    slices = slices_picture(object, modes, slices, "Residual", contours),
    leverage = leverage_picture(fit, modes, components),
    validation = validation_picture(object$path),
    fit_components_picture(fit, type, modes, components)
  )
}

# Standard errors come from held-out cells, which only std_cv() has at hand.
first_picture <- function(object, slices) {
  if (is_chunked(as_fit(object)$data) && is.null(slices)) {
    return("factors")
  }
  if (inherits(object, "std_cv") && length(object$misses) > 0) "errors" else "slices"
}
