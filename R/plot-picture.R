# A picture says what to draw, apart from how. R/plot-base.R and R/plot-ggplot.R draw any picture.
#
# A *picture* has `panels`, which fill its `columns` row by row, up to two colour `scales` for
# values or else a `key` that names the hues of its `palette`, and a `title` and a `caption`.
# A *panel* has a `title`, a ruler for each of `x` and `y`, an `aspect` if it is a map, and layers.
# A *layer* has a `kind`, and takes its colour from one of three: a `scale` for its `values`, the
# number of a `hue`, or a fixed `colour`.

new_picture <- function(panels, columns = NULL, scales = NULL, key = NULL, caption = NULL) {
  list(
    panels = unname(panels), columns = columns %||% grDevices::n2mfrow(length(panels))[1],
    scales = scales, key = key, caption = caption, palette = default_palette()
  )
}

new_panel <- function(title, x, y, layers, aspect = NA) {
  layers <- Filter(function(layer) length(layer$x) > 0, layers)
  list(title = title, x = x, y = y, layers = layers, aspect = aspect)
}

two_lines <- function(first, second) paste(c(first, second), collapse = "\n")

# Panels whose rulers are identical share their limits, and a `group` keeps rulers apart. Ticks are
# those given, or those of the `axis`, or round numbers.
ruler <- function(name, group = NULL, ticks = NULL, axis = NULL) {
  list(name = name, group = group, ticks = ticks, axis = axis)
}

axis_ruler <- function(axis) ruler(axis$name, axis = axis)

new_layer <- function(kind, x, y, ...) {
  usual <- list(size = 1, width = 1, dashed = FALSE, shape = 16, opacity = 1, colour = "grey20")
  utils::modifyList(c(list(kind = kind, x = c(x), y = c(y)), usual), list(...))
}

# Points shrink as they grow in number, so that all of them show.
point_layer <- function(x, y, ..., size = min(max(20 / sqrt(length(x)), 0.35), 1)) {
  new_layer("points", x, y, ..., size = size)
}

# A line for each column of `y`. NA breaks a line.
line_layer <- function(x, y, ...) {
  y <- rbind(as.matrix(y), NA)
  new_layer("lines", rep(c(x, NA), ncol(y)), y, ...)
}

segment_layer <- function(x0, y0, x1, y1, ...) {
  new_layer("lines", rbind(x0, x1, NA), rbind(y0, y1, NA), ...)
}

# A line across the panel, at a height or else `upright`.
rule_layer <- function(at, upright = FALSE, ...) {
  x <- if (upright) at else NA
  new_layer("rule", x, if (upright) NA else at, upright = upright, colour = "grey65", ...)
}

band_layer <- function(x, lower, upper, ...) {
  known <- is.finite(lower) & is.finite(upper)
  x <- x[known]
  new_layer("polygon", c(x, rev(x)), c(lower[known], rev(upper[known])), opacity = 0.25, ...)
}

# `x` and `y` are the borders of the cells. Those whose `values` are NA stay empty.
cell_layer <- function(axes, values, ...) {
  new_layer("cells", cell_edges(axes[[1]]), cell_edges(axes[[2]]), values = values, ...)
}

cell_rectangles <- function(layer) {
  cell <- which(!is.na(layer$values), arr.ind = TRUE)
  data.frame(
    x = layer$x[cell[, 1]], x_end = layer$x[cell[, 1] + 1],
    y = layer$y[cell[, 2]], y_end = layer$y[cell[, 2] + 1], value = layer$values[cell]
  )
}

# About `count` levels within the `limits`. One at zero or at an end would trace a baseline's noise.
contour_layer <- function(axes, values, limits, count) {
  levels <- pretty(limits, count)
  levels <- levels[levels != 0 & within_range(levels, grDevices::extendrange(limits, f = -0.03))]
  is_flat <- any(dim(values) < 2) || length(unique(values[is.finite(values)])) < 2
  if (count == 0 || length(levels) == 0 || is_flat) {
    return(NULL)
  }
  lines <- grDevices::contourLines(axes[[1]]$coords, axes[[2]]$coords, values, levels = levels)
  path <- function(side) unlist(lapply(lines, function(line) c(line[[side]], NA)))
  new_layer("lines", path("x"), path("y"), colour = "white", width = 0.7, opacity = 0.8)
}

# Labels have no neighbours, so values along them are not joined.
series_layer <- function(axis, y, ...) {
  if (is_curve(axis)) {
    return(line_layer(axis$coords, y, width = 2, ...))
  }
  point_layer(rep(axis$coords, NCOL(y)), y, ...)
}

# The picture with `limits` and `ticks` on each ruler, and values kept within their scales.
settle_picture <- function(picture) {
  for (side in c("x", "y")) {
    rulers <- lapply(picture$panels, `[[`, side)
    for (shared in unique(rulers)) {
      sharing <- which(vapply(rulers, identical, NA, shared))
      settled <- settle_ruler(shared, picture$panels[sharing], side)
      for (i in sharing) picture$panels[[i]][[side]] <- settled
    }
  }
  map_layers(picture, function(layer) {
    limits <- if (!is.null(layer$scale)) picture$scales[[layer$scale]]$limits
    if (!is.null(limits)) layer$values <- pmin(pmax(layer$values, limits[1]), limits[2])
    layer
  })
}

settle_ruler <- function(ruler, panels, side) {
  layers <- unlist(lapply(panels, `[[`, "layers"), recursive = FALSE)
  span <- finite_range(unlist(lapply(layers, `[[`, side), use.names = FALSE))
  kinds <- vapply(layers, `[[`, "", "kind")
  room <- if ("cells" %in% kinds) 0 else if ("text" %in% kinds) 0.12 else 0.05
  limits <- ruler$limits %||% grDevices::extendrange(span, f = room)
  ticks <- ruler$ticks %||% axis_ticks(ruler$axis, range(limits))
  inside <- within_range(ticks$at, range(limits))
  list(name = ruler$name, limits = limits, ticks = lapply(ticks, `[`, inside))
}

map_layers <- function(picture, change) {
  picture$panels <- lapply(picture$panels, function(panel) {
    replace(panel, "layers", list(lapply(panel$layers, change)))
  })
  picture
}

# The colour of a layer that has no scale.
layer_colour <- function(layer, picture) {
  if (is.null(layer$hue)) layer$colour else hue_colours(picture, layer$hue)
}

hue_colours <- function(picture, hues) picture$palette[(hues - 1) %% length(picture$palette) + 1]

# A range that can be drawn, even if the values are all equal or all missing.
finite_range <- function(x) {
  limits <- if (any(is.finite(x))) range(x, finite = TRUE) else c(0, 0)
  size <- max(abs(limits))
  if (diff(limits) > 1e-14 * size) limits else limits + c(-0.1, 0.1) * (size + (size == 0))
}
