# Draws a picture (see R/plot-picture.R) with base graphics.

# A lone panel takes its place in the user's layout, and can be added to.
draw_picture <- function(picture) {
  grDevices::dev.hold()
  on.exit(grDevices::dev.flush())
  panels <- picture$panels
  if (length(panels) == 1 && is.null(picture$scales)) {
    panels[[1]]$title <- picture$title %||% panels[[1]]$title
    draw_panel(panels[[1]], picture)
    last_line <- min(graphics::par("mar")[1] - 1, 4)
    graphics::mtext(picture$caption %||% "", 1, last_line, adj = 1, cex = note_size())
    return(draw_key(picture, "npc", 1, 0))
  }
  # Setting mfrow resets cex and mex, so it is restored first.
  before <- graphics::par(c("mfrow", "cex", "mex", "mar", "oma", "mgp", "tcl"))
  on.exit(graphics::par(before), add = TRUE)
  lay_out(picture)
  for (panel in panels) draw_panel(panel, picture)
  graphics::title(picture$title, outer = TRUE)
  graphics::mtext(picture$caption %||% "", 1, 0.1, outer = TRUE, adj = 0.99, cex = note_size())
  draw_key(picture, "nic", 0, 1)
}

note_size <- function() 0.85 * graphics::par("cex")

lay_out <- function(picture) {
  titles <- unlist(lapply(picture$panels, `[[`, "title"))
  title_lines <- max(0, lengths(strsplit(as.character(titles), "\n", fixed = TRUE)))
  notes <- 1.4 * (length(picture$key) > 0 || length(picture$caption) > 0)
  graphics::par(mfrow = c(ceiling(length(picture$panels) / picture$columns), picture$columns))
  graphics::par(
    mar = c(3.2, 3.2, 0.8 + 1.1 * title_lines, if (is.null(picture$scales)) 1 else 4.2),
    oma = c(notes + 0.6 * !is.null(picture$key), 0, 2 * !is.null(picture$title), 0),
    mgp = c(2, 0.6, 0), tcl = -0.3
  )
}

draw_panel <- function(panel, picture) {
  graphics::plot.new()
  graphics::plot.window(panel$x$limits, panel$y$limits, asp = panel$aspect, xaxs = "i", yaxs = "i")
  for (layer in panel$layers) draw_layer(layer, picture)
  graphics::axis(1, panel$x$ticks$at, panel$x$ticks$labels)
  graphics::axis(2, panel$y$ticks$at, panel$y$ticks$labels)
  graphics::title(panel$title, font.main = 1, cex.main = 1.05)
  graphics::title(xlab = panel$x$name, ylab = panel$y$name)
  graphics::box()
  for (scale in unique(unlist(lapply(panel$layers, `[[`, "scale")))) {
    draw_colour_bar(picture$scales[[scale]])
  }
}

draw_layer <- function(layer, picture) {
  scale <- if (!is.null(layer$scale)) picture$scales[[layer$scale]]
  colours <- scale$colours %||% see_through(layer_colour(layer, picture), layer$opacity)
  shade <- if (is.null(scale)) 1 else colour_index(layer$values, scale)
  line <- list(col = colours, lwd = layer$width, lty = 1 + layer$dashed)
  switch(layer$kind,
    cells = draw_cells(replace(layer, "values", list(shade + 0 * layer$values)), colours),
    points = graphics::points(
      layer$x, layer$y,
      pch = layer$shape, cex = layer$size, col = colours[shade]
    ),
    lines = do.call(graphics::lines, c(list(layer$x, layer$y), line)),
    rule = do.call(graphics::abline, c(list(v = layer$x, h = layer$y), line)),
    polygon = graphics::polygon(layer$x, layer$y, col = colours, border = NA),
    text = graphics::text(layer$x, layer$y, layer$labels, pos = 3, cex = 0.8 * layer$size, xpd = NA)
  )
}

# A device without transparency gets the colour as it would look on white.
see_through <- function(colour, opacity) {
  if (opacity == 1 || !isFALSE(grDevices::dev.capabilities()$semiTransparency)) {
    return(grDevices::adjustcolor(colour, opacity))
  }
  grDevices::rgb(grDevices::colorRamp(c("white", colour))(opacity), maxColorValue = 255)
}

colour_index <- function(values, scale) {
  share <- (values - scale$limits[1]) / diff(scale$limits)
  1 + round(share * (length(scale$colours) - 1))
}

# The layer's `values` number the `colours`.
draw_cells <- function(layer, colours) {
  edges <- layer[c("x", "y")]
  # A raster is faster than rectangles. Instruments' steps are only nearly even.
  even <- lapply(edges, function(e) seq(e[1], e[length(e)], length.out = length(e)))
  close <- mapply(function(e, ideal) all(abs(e - ideal) < 0.1 * diff(ideal[1:2])), edges, even)
  if (all(close) && identical(grDevices::dev.capabilities()$rasterImage, "yes")) {
    return(graphics::image(
      even$x, even$y, layer$values,
      col = colours, breaks = 0.5 + 0:length(colours), add = TRUE, useRaster = TRUE
    ))
  }
  cells <- cell_rectangles(layer)
  # A border closes the seams that rounding to pixels leaves.
  fill <- colours[cells$value]
  graphics::rect(cells$x, cells$y, cells$x_end, cells$y_end, col = fill, border = fill, lwd = 0.5)
}

# In the right margin of the current panel.
draw_colour_bar <- function(scale) {
  inches <- graphics::grconvertX(1, "npc", "inches") + graphics::par("csi") * c(0.4, 1.1)
  x <- graphics::grconvertX(inches, "inches")
  height <- function(share) graphics::grconvertY(share, "npc")
  edges <- height(seq(0, 1, length.out = length(scale$colours) + 1))
  graphics::rect(
    x[1], edges[-length(edges)], x[2], edges[-1],
    col = scale$colours, border = scale$colours, xpd = NA
  )
  ticks <- pretty(scale$limits)
  ticks <- ticks[within_range(ticks, scale$limits)]
  graphics::axis(
    4, height((ticks - scale$limits[1]) / diff(scale$limits)), format(ticks, trim = TRUE),
    pos = x[2], las = 1, lwd = 0, lwd.ticks = 1, cex.axis = 0.85
  )
}

# In one row, from the left of a `region` at this `height` in it.
draw_key <- function(picture, region, height, justification) {
  if (length(picture$key) > 0) {
    graphics::legend(
      graphics::grconvertX(0.02, region), graphics::grconvertY(height, region), picture$key,
      col = hue_colours(picture, seq_along(picture$key)), pch = 15, horiz = TRUE, text.width = NA,
      yjust = justification, bty = "n", xpd = NA, cex = 0.9
    )
  }
}
