# Builds the ggplot of a picture (see R/plot-picture.R). Each panel is a facet.

utils::globalVariables(".data")

gg_picture <- function(picture) {
  panels <- distinct_limits(picture$panels)
  layers <- lapply(seq_along(panels), function(i) {
    facet <- factor(i, seq_along(panels))
    corners <- data.frame(x = panels[[i]]$x$limits, y = panels[[i]]$y$limits, facet)
    c(lapply(panels[[i]]$layers, gg_layer, facet, picture), ggplot2::geom_blank(data = corners))
  })
  ggplot2::ggplot(mapping = ggplot2::aes(.data$x, .data$y)) +
    unlist(layers) +
    gg_frame(panels, picture$columns) +
    gg_colours(picture) +
    ggplot2::labs(title = picture$title, caption = picture$caption)
}

panel_rulers <- function(panels, side) unique(lapply(panels, `[[`, side))

# Facets share one scale, which knows a panel's ruler only by its limits. So those of different
# rulers are made to differ, by far less than can be seen.
distinct_limits <- function(panels) {
  for (side in c("x", "y")) {
    rulers <- panel_rulers(panels, side)
    for (i in seq_along(panels)) {
      own <- panels[[i]][[side]]
      number <- which(vapply(rulers, identical, NA, own))
      panels[[i]][[side]]$limits <- own$limits + c(-1e-6, 1e-6) * number * diff(own$limits)
    }
  }
  panels
}

gg_frame <- function(panels, columns) {
  x <- panel_rulers(panels, "x")
  y <- panel_rulers(panels, "y")
  strips <- stats::setNames(strip_titles(panels), seq_along(panels))
  labeller <- ggplot2::as_labeller(strips)
  free <- c("fixed", "free_x", "free_y", "free")[1 + (length(x) > 1) + 2 * (length(y) > 1)]
  shape <- panels[[1]]$aspect * abs(diff(y[[1]]$limits) / diff(x[[1]]$limits))
  list(
    gg_ruler(ggplot2::scale_x_continuous, x), gg_ruler(ggplot2::scale_y_continuous, y),
    ggplot2::coord_cartesian(common_limits(x), common_limits(y), expand = FALSE),
    ggplot2::facet_wrap("facet", ncol = columns, scales = free, labeller = labeller),
    ggplot2::theme_bw(),
    ggplot2::theme(
      panel.grid.minor = ggplot2::element_blank(), panel.spacing = ggplot2::unit(1.5, "lines"),
      aspect.ratio = if (!is.na(shape)) shape, plot.margin = ggplot2::margin(6, 14, 6, 6)
    ),
    if (!any(nzchar(strips))) ggplot2::theme(strip.text = ggplot2::element_blank())
  )
}

common_limits <- function(rulers) {
  limits <- rulers[[1]]$limits
  off <- vapply(rulers, function(ruler) max(abs(ruler$limits - limits)), 0)
  if (all(off < 1e-3 * abs(diff(limits)))) limits
}

common_name <- function(rulers) {
  names <- unique(lapply(rulers, `[[`, "name"))
  if (length(names) == 1) names[[1]]
}

# A plot has one name for each side, so those that differ go into the strips.
strip_titles <- function(panels) {
  own <- Filter(function(side) is.null(common_name(panel_rulers(panels, side))), c("y", "x"))
  vapply(panels, function(panel) {
    names <- unlist(lapply(panel[own], `[[`, "name"))
    two_lines(if (length(names) > 0) paste(names, collapse = " against "), panel$title)
  }, "")
}

gg_ruler <- function(scale, rulers) {
  breaks <- function(limits) {
    off <- vapply(rulers, function(ruler) sum(abs(range(ruler$limits) - range(limits))), 0)
    ticks <- rulers[[which.min(off)]]$ticks
    stats::setNames(ticks$at, ticks$labels)
  }
  scale(common_name(rulers), breaks, guide = ggplot2::guide_axis(check.overlap = TRUE))
}

# A plot has one scale for fills and one for colours, and a picture's second scale takes the latter.
gg_colours <- function(picture) {
  if (!is.null(picture$key)) {
    colours <- stats::setNames(hue_colours(picture, seq_along(picture$key)), picture$key)
    return(list(
      ggplot2::scale_colour_manual(NULL, values = colours, limits = picture$key),
      ggplot2::theme(legend.position = "bottom")
    ))
  }
  gradients <- list(ggplot2::scale_fill_gradientn, ggplot2::scale_colour_gradientn)
  lapply(seq_along(picture$scales), function(i) {
    scale <- picture$scales[[i]]
    bar <- ggplot2::guide_colourbar(order = i, barheight = 4)
    gradients[[i]](name = scale$name, colours = scale$colours, limits = scale$limits, guide = bar)
  })
}

gg_layer <- function(layer, facet, picture) {
  rows <- layer_rows(layer)
  if (nrow(rows) == 0) {
    return(NULL)
  }
  paint <- gg_paint(layer, picture)
  rows$facet <- facet
  rows$key <- picture$key[layer$hue %||% NA_integer_]
  add <- function(geom, ..., places = NULL) {
    mapping <- do.call(ggplot2::aes, as.list(c(paint$mapping, places)))
    do.call(geom, c(list(mapping, rows, na.rm = TRUE, ...), paint$fixed))
  }
  line <- function(geom, ...) {
    width <- 0.35 * layer$width
    add(geom, linewidth = width, linetype = 1 + layer$dashed, alpha = layer$opacity, ...)
  }
  switch(layer$kind,
    cells = add(ggplot2::geom_rect, linewidth = 0.3, places = gg_columns(
      xmin = "x", xmax = "x_end", ymin = "y", ymax = "y_end"
    )),
    points = add(ggplot2::geom_point, shape = layer$shape, size = 2 * layer$size, stroke = 0.3),
    lines = line(ggplot2::geom_path, places = gg_columns(group = "piece")),
    rule = if (layer$upright) {
      line(ggplot2::geom_vline, places = gg_columns(xintercept = "x"))
    } else {
      line(ggplot2::geom_hline, places = gg_columns(yintercept = "y"))
    },
    polygon = add(ggplot2::geom_polygon, alpha = layer$opacity),
    text = add(
      ggplot2::geom_text,
      vjust = -0.7, size = 3 * layer$size, places = gg_columns(label = "label")
    )
  )
}

gg_columns <- function(...) lapply(list(...), as.name)

# The aesthetics that give a layer its colour: those in the `mapping`, and those that are `fixed`.
gg_paint <- function(layer, picture) {
  if (!is.null(layer$scale)) {
    by <- if (layer$scale == 1) c("fill", "colour") else c("colour", "fill")
    copy <- bquote(ggplot2::after_scale(.data[[.(by[1])]]))
    return(list(mapping = stats::setNames(list(quote(.data$value), copy), by)))
  }
  if (!is.null(picture$key) && !is.null(layer$hue) && layer$kind != "polygon") {
    return(list(mapping = gg_columns(colour = "key")))
  }
  painted <- switch(layer$kind, polygon = "fill", cells = c("fill", "colour"), "colour")
  list(fixed = lapply(stats::setNames(nm = painted), function(name) layer_colour(layer, picture)))
}

layer_rows <- function(layer) {
  if (layer$kind == "cells") {
    return(cell_rectangles(layer))
  }
  rows <- data.frame(x = as.double(layer$x), y = as.double(layer$y))
  rows$value <- layer$values
  rows$label <- layer$labels
  broken <- is.na(rows$x) | is.na(rows$y)
  rows$piece <- cumsum(broken)
  # A line through one point draws nothing, and makes ggplot2 say so.
  alone <- layer$kind == "lines" & tabulate(rows$piece[!broken] + 1)[rows$piece + 1] %in% 1
  rows[!broken & !alone | layer$kind == "rule", ]
}
