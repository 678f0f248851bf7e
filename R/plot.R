#' Draw a fit
#'
#' `plot()` draws with base graphics. `ggplot2::autoplot()` returns the same pictures as ggplots.
#'
#' @param x,object A result of [std_fit()] or [std_cv()].
#' @param type What to draw:
#' * `"slices"`: the data, the fit and the residuals side by side, with gaps in grey. The default
#'   for a fit, and whenever `modes` or `slices` is given. A mode of stations is drawn as a map,
#'   with the stations as points.
#' * `"errors"`: the same, with the standard error of the fit in place of the residuals.
#' * `"factors"`: the leading factors of [std_tucker()] along each mode.
#' * `"values"`: the singular values of the fitted array along each mode.
#' * `"validation"`: the held-out error, plus and minus one standard error, against the number of
#'   adaptations and against each penalty that [std_cv()] tuned, with its choice circled. The
#'   default for its result.
#' @param ... Must be empty.
#' @param modes Names or positions of modes. For slices, the two to put on the axes, or one for
#'   curves; by default the stations, or the first two ordered modes. For factors and values, the
#'   modes to draw.
#' @param slices A list, by mode name or position, of the levels at which to cut the other modes.
#'   Each combination, of at most six, gets a row of panels. The default is the middle level.
#' @param components Whole number: how many factors to draw along each mode.
#' @return `plot()` returns `x` invisibly, and `autoplot()` a ggplot.
#' @examples
#' x <- volcano
#' x[30:45, 20:35] <- NA
#' fit <- std_fit(x, lambda = 0.01)
#' plot(fit)
#' plot(fit, modes = 1, slices = list(mode2 = c(10, 30)))
#' plot(fit, "factors")
#' plot(fit, "values")
#' if (requireNamespace("ggplot2", quietly = TRUE)) ggplot2::autoplot(fit)
#' @export
plot.std_fit <- function(x, type = NULL, ..., modes = NULL, slices = NULL, components = 4) {
  check_dots_empty(...)
  picture <- picture_data(x, type, modes, slices, components)
  grDevices::dev.hold()
  on.exit(grDevices::dev.flush())
  switch(picture$kind,
    images = draw_images(picture),
    curves = draw_curves(picture),
    factors = draw_factors(picture),
    values = draw_values(picture),
    validation = draw_validation(picture)
  )
  invisible(x)
}

#' @rdname plot.std_fit
#' @export
plot.std_cv <- plot.std_fit

# Evaluates `code` on a grid of panels, and puts back the graphical parameters.
with_panels <- function(layout, margins, code) {
  # Setting mfrow resets cex and mex, so it is restored first.
  before <- graphics::par(c("mfrow", "cex", "mex", "mar", "mgp", "tcl"))
  on.exit(graphics::par(before))
  graphics::par(mfrow = layout)
  graphics::par(mar = margins, mgp = c(2, 0.6, 0), tcl = -0.3)
  code
}

side_by_side <- function(n) rev(grDevices::n2mfrow(n))

# `y` is an axis for a picture of two modes, and otherwise the values that must fit.
open_panel <- function(x, y, main, ylab = "", log = "") {
  of_cells <- is.list(y)
  style <- if (of_cells) "i" else "r"
  graphics::plot.new()
  graphics::plot.window(
    range(if (of_cells) cell_edges(x) else x$coords),
    if (of_cells) range(cell_edges(y)) else finite_range(y),
    log = log, asp = if (of_cells) map_aspect(list(x, y)) else NA, xaxs = style, yaxs = style
  )
  draw_axis(x, 1)
  if (of_cells) draw_axis(y, 2) else graphics::axis(2)
  if (of_cells) ylab <- y$name
  graphics::title(main, xlab = x$name, ylab = ylab, font.main = 1, cex.main = 1.05)
  graphics::box()
}

draw_axis <- function(axis, side) {
  ticks <- axis_ticks(axis)
  graphics::axis(side, ticks$at, ticks$labels)
}

draw_factors <- function(picture) {
  with_panels(side_by_side(length(picture$modes)), c(3.2, 3.2, 3.2, 1), {
    for (mode in picture$modes) {
      colours <- line_colours(ncol(mode$factors))
      open_panel(mode$axis, mode$factors, NULL, "Factor")
      graphics::abline(h = 0, col = "grey80")
      graphics::matlines(
        mode$axis$coords, mode$factors,
        type = if (is_curve(mode$axis)) "l" else "p", lty = 1, lwd = 2, pch = 16, col = colours
      )
      shares <- percent(mode$variance[seq_along(colours)])
      legend_above(paste0(seq_along(colours), ": ", shares), colours)
    }
  })
}

legend_above <- function(labels, colours) {
  graphics::legend(
    graphics::grconvertX(0.5, "npc"), graphics::grconvertY(1, "npc"), labels,
    col = colours, pch = 15, ncol = ceiling(length(labels) / 2), xjust = 0.5, yjust = 0,
    bty = "n", xpd = NA, cex = 0.9
  )
}

draw_values <- function(picture) {
  all_values <- unlist(lapply(picture$modes, `[[`, "values"))
  with_panels(side_by_side(length(picture$modes)), c(3.2, 3.2, 2, 1), {
    for (mode in picture$modes) {
      components <- label_axis("Component", seq_along(mode$values))
      open_panel(components, all_values, mode$axis$name, "Singular value", log = "y")
      graphics::lines(mode$values, type = "b", pch = 16, col = line_colours(1))
    }
  })
}

draw_validation <- function(picture) {
  panels <- picture$panels
  if (length(panels) == 1) {
    return(draw_validation_panel(panels[[1]]))
  }
  with_panels(c(1, length(panels)), c(3.2, 3.2, 1, 1), lapply(panels, draw_validation_panel))
}

draw_validation_panel <- function(panel) {
  curve <- panel$curve
  graphics::plot(
    finite_range(curve$position), finite_range(unlist(curve[c("error", "lower", "upper")])),
    type = "n", xaxt = "n", xlab = panel$name, ylab = "Held-out RMSE"
  )
  graphics::axis(1, panel$ticks$at, panel$ticks$labels)
  graphics::abline(v = curve$position[curve$chosen], lty = 3)
  graphics::segments(curve$position, curve$lower, y1 = curve$upper, col = gap_colour)
  graphics::lines(curve$position, curve$error, type = "o", pch = 16, col = line_colours(1))
  graphics::points(curve[curve$chosen, c("position", "error")], cex = 2.2)
}
