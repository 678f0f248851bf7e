utils::globalVariables(".data")

#' @rdname plot.std_fit
#' @exportS3Method ggplot2::autoplot
autoplot.std_fit <- function(object, type = NULL, ..., # nolint: object_name_linter.
                             modes = NULL, slices = NULL, components = 4) {
  check_dots_empty(...)
  picture <- picture_data(object, type, modes, slices, components)
  build <- switch(picture$kind,
    images = gg_images,
    curves = gg_curves,
    factors = gg_factors,
    values = gg_values,
    validation = gg_validation
  )
  style <- ggplot2::theme(
    panel.grid.minor = ggplot2::element_blank(), panel.spacing = ggplot2::unit(1.5, "lines")
  )
  build(picture) + ggplot2::theme_bw() + style
}

#' @exportS3Method ggplot2::autoplot
autoplot.std_cv <- autoplot.std_fit # nolint: object_name_linter.

# A row per cell of each slice and panel, with the cell's centre and borders.
slice_frame <- function(picture, panels) {
  cells <- expand.grid(lapply(axis_extents(picture$axes), seq_len))
  place <- function(axis, index, prefix) {
    edges <- cell_edges(axis)
    columns <- data.frame(axis$coords[index], edges[index], edges[index + 1])
    stats::setNames(columns, paste0(prefix, c("", "min", "max")))
  }
  places <- do.call(cbind, unname(Map(place, picture$axes, cells, c("x", "y")[seq_along(cells)])))
  frame <- stack_rows(picture$slices, function(slice) {
    stack_rows(panels, function(panel) {
      data.frame(
        places, slice = slice$title %||% "", panel, value = c(slice[[panel]]),
        fit = c(slice$Fit), gap = c(slice$gaps) & marks_gaps(panel)
      )
    })
  })
  frame[c("slice", "panel")] <- lapply(frame[c("slice", "panel")], in_order)
  frame
}

in_order <- function(x) factor(x, unique(x))

gg_axis <- function(scale, axis, ...) {
  ticks <- axis_ticks(axis)
  scale(axis$name, breaks = ticks$at, labels = ticks$labels, ...)
}

gg_gap_caption <- function(frame) ggplot2::labs(caption = if (any(frame$gap)) "Gaps are grey.")

# A plot has one fill scale, so the third panel is filled through its colour scale.
gg_images <- function(picture) {
  scales <- colour_scales(picture)
  frame <- slice_frame(picture, names(scales))
  aspect <- map_aspect(picture$axes)
  known <- frame[!is.na(frame$value), ]
  residual <- known$panel == picture$third
  rows <- if (!is.null(picture$slices[[1]]$title)) ggplot2::vars(.data$slice)
  borders <- ggplot2::aes(
    xmin = .data$xmin, xmax = .data$xmax, ymin = .data$ymin, ymax = .data$ymax
  )
  by_value <- ggplot2::aes(fill = .data$value, colour = ggplot2::after_scale(.data$fill))
  by_residual <- ggplot2::aes(colour = .data$value, fill = ggplot2::after_scale(.data$colour))
  ggplot2::ggplot(frame, borders) +
    ggplot2::geom_rect(data = frame[frame$gap, ], fill = gap_colour, colour = gap_colour) +
    ggplot2::geom_rect(by_value, known[!residual, ], linewidth = 0.1) +
    ggplot2::geom_rect(by_residual, known[residual, ], linewidth = 0.1) +
    gg_gradient(ggplot2::scale_fill_gradientn, "Value", scales$Data, 1) +
    gg_gradient(ggplot2::scale_colour_gradientn, picture$third, scales[[3]], 2) +
    gg_stations(picture, scales) +
    (if (!is.na(aspect)) ggplot2::coord_fixed(aspect)) +
    gg_axis(ggplot2::scale_x_continuous, picture$axes[[1]], expand = c(0, 0)) +
    gg_axis(ggplot2::scale_y_continuous, picture$axes[[2]], expand = c(0, 0)) +
    ggplot2::facet_grid(rows, ggplot2::vars(.data$panel), drop = FALSE) +
    gg_gap_caption(frame)
}

gg_stations <- function(picture, scales) {
  if (is.null(picture$slices[[1]]$points)) {
    return(NULL)
  }
  marks <- stack_rows(picture$slices, function(slice) {
    stack_rows(names(scales), function(panel) {
      data.frame(station_marks(slice, panel, scales[[panel]]), slice = slice$title %||% "", panel)
    })
  })
  marks[c("slice", "panel")] <- lapply(marks[c("slice", "panel")], in_order)
  ggplot2::geom_point(
    ggplot2::aes(.data$x, .data$y), marks,
    shape = 21, stroke = 0.2, fill = marks$colour, size = 1.5 * marks$size, inherit.aes = FALSE
  )
}

gg_gradient <- function(gradient, name, scale, order) {
  key <- ggplot2::guide_colourbar(order = order)
  gradient(name = name, colours = scale$colours, limits = scale$limits, guide = key)
}

gg_curves <- function(picture) {
  frame <- slice_frame(picture, c("Data", picture$third))
  levels(frame$panel)[1] <- "Data and fit"
  facets <- ggplot2::vars(.data$panel)
  if (!is.null(picture$slices[[1]]$title)) facets <- ggplot2::vars(.data$slice, .data$panel)
  ggplot2::ggplot(frame, ggplot2::aes(.data$x, .data$value)) +
    ggplot2::geom_rect(
      ggplot2::aes(xmin = .data$xmin, xmax = .data$xmax), frame[frame$gap, ],
      ymin = -Inf, ymax = Inf, fill = band_colour, inherit.aes = FALSE
    ) +
    ggplot2::geom_point(colour = "grey25", size = 1, na.rm = TRUE) +
    ggplot2::geom_line(
      ggplot2::aes(y = .data$fit), frame[frame$panel != picture$third, ],
      colour = line_colours(2)[2], na.rm = TRUE
    ) +
    gg_axis(ggplot2::scale_x_continuous, picture$axes[[1]]) +
    ggplot2::facet_wrap(facets, ncol = 2, scales = "free_y") +
    ggplot2::labs(y = NULL) +
    gg_gap_caption(frame)
}

# Facets share one x scale, but may run over numbers, dates or labels. So the `positions` of each
# are moved to a stretch of their own, along with its `ticks`.
shared_scale <- function(positions, ticks) {
  place <- function(k, at) {
    limits <- finite_range(positions[[k]])
    10 * k + (at - limits[1]) / diff(limits)
  }
  facets <- seq_along(positions)
  scale <- ggplot2::scale_x_continuous(
    NULL, unlist(Map(place, facets, lapply(ticks, `[[`, "at"))),
    labels = unlist(lapply(ticks, `[[`, "labels")),
    guide = ggplot2::guide_axis(check.overlap = TRUE)
  )
  list(x = Map(place, facets, positions), scale = scale)
}

gg_factors <- function(picture) {
  axes <- lapply(picture$modes, `[[`, "axis")
  shared <- shared_scale(grid_coords(axes), lapply(axes, axis_ticks))
  frame <- stack_rows(seq_along(axes), function(k) {
    factors <- picture$modes[[k]]$factors
    data.frame(
      mode = axes[[k]]$name, x = shared$x[[k]], curve = is_curve(axes[[k]]),
      component = factor(col(factors)), value = c(factors)
    )
  })
  frame$mode <- in_order(frame$mode)
  ggplot2::ggplot(frame, ggplot2::aes(.data$x, .data$value, colour = .data$component)) +
    ggplot2::geom_hline(yintercept = 0, colour = "grey70") +
    ggplot2::geom_line(data = frame[frame$curve, ], na.rm = TRUE) +
    ggplot2::geom_point(data = frame[!frame$curve, ], na.rm = TRUE) +
    shared$scale +
    ggplot2::scale_colour_manual("Component", values = line_colours(nlevels(frame$component))) +
    ggplot2::facet_wrap(ggplot2::vars(.data$mode), scales = "free") +
    ggplot2::labs(y = "Factor")
}

gg_values <- function(picture) {
  frame <- stack_rows(picture$modes, function(mode) {
    data.frame(mode = mode$axis$name, component = seq_along(mode$values), value = mode$values)
  })
  frame$mode <- in_order(frame$mode)
  ggplot2::ggplot(frame, ggplot2::aes(.data$component, .data$value)) +
    ggplot2::geom_point(colour = line_colours(1)) +
    ggplot2::scale_x_continuous("Component", function(limits) unique(round(pretty(limits)))) +
    ggplot2::scale_y_log10("Singular value") +
    ggplot2::facet_wrap(ggplot2::vars(.data$mode), scales = "free_x")
}

gg_validation <- function(picture) {
  panels <- picture$panels
  shared <- shared_scale(
    lapply(panels, function(panel) panel$curve$position), lapply(panels, `[[`, "ticks")
  )
  frame <- stack_rows(panels, function(panel) data.frame(setting = panel$name, panel$curve))
  frame$setting <- in_order(frame$setting)
  frame$x <- unlist(shared$x)
  chosen <- frame[frame$chosen, ]
  spread <- ggplot2::aes(ymin = .data$lower, ymax = .data$upper)
  ggplot2::ggplot(frame, ggplot2::aes(.data$x, .data$error)) +
    ggplot2::geom_vline(ggplot2::aes(xintercept = .data$x), chosen, linetype = 3) +
    ggplot2::geom_linerange(spread, colour = gap_colour, na.rm = TRUE) +
    (if (nrow(frame) > 1) ggplot2::geom_line(colour = line_colours(1))) +
    ggplot2::geom_point(colour = line_colours(1)) +
    ggplot2::geom_point(data = chosen, shape = 1, size = 5) +
    shared$scale +
    ggplot2::facet_wrap(ggplot2::vars(.data$setting), scales = "free") +
    ggplot2::labs(y = "Held-out RMSE")
}
