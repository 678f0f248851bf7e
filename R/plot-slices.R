draw_images <- function(picture) {
  scales <- colour_scales(picture)
  with_panels(c(length(picture$slices), 3), c(3.2, 3.2, 3, 4), {
    for (slice in picture$slices) {
      for (panel in names(scales)) {
        open_panel(picture$axes[[1]], picture$axes[[2]], panel_title(panel, slice))
        draw_cells(picture$axes, slice[[panel]], slice$gaps & marks_gaps(panel), scales[[panel]])
        if (!is.null(slice$points)) {
          marks <- station_marks(slice, panel, scales[[panel]])
          graphics::points(marks, pch = 21, bg = marks$colour, cex = marks$size, lwd = 0.5)
        }
        draw_key(scales[[panel]])
      }
    }
  })
}

panel_title <- function(panel, slice) {
  if (panel == "Data" && any(slice$gaps)) panel <- "Data (gaps in grey)"
  paste(c(panel, slice$title), collapse = "\n")
}

draw_cells <- function(axes, values, gaps, scale) {
  shade <- colour_index(values, scale)
  shade[gaps] <- length(scale$colours) + 1
  edges <- lapply(axes, cell_edges)
  # A raster is faster than rectangles and has no seams. Instruments' steps are only nearly even.
  even <- lapply(edges, function(e) seq(e[1], e[length(e)], length.out = length(e)))
  close <- mapply(function(e, ideal) all(abs(e - ideal) < 0.1 * diff(ideal[1:2])), edges, even)
  raster <- all(close) && identical(grDevices::dev.capabilities()$rasterImage, "yes")
  if (raster) edges <- even
  graphics::image(
    edges[[1]], edges[[2]], shade,
    col = c(scale$colours, gap_colour), breaks = 0.5 + 0:(length(scale$colours) + 1), add = TRUE,
    useRaster = raster
  )
  graphics::box()
}

# A colour bar in the right margin of the current panel.
draw_key <- function(scale) {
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

draw_curves <- function(picture) {
  axis <- picture$axes[[1]]
  edges <- cell_edges(axis)
  open_with_gaps <- function(slice, y, title, ylab) {
    open_panel(axis, y, paste(c(title, slice$title), collapse = "\n"), ylab)
    gaps <- which(slice$gaps)
    if (length(gaps) == 0) {
      return()
    }
    usr <- graphics::par("usr")
    graphics::rect(edges[gaps], usr[3], edges[gaps + 1], usr[4], col = band_colour, border = NA)
    graphics::box()
  }
  with_panels(c(length(picture$slices), 2), c(3.2, 3.2, 3, 1), {
    for (slice in picture$slices) {
      title <- paste0("Data and fit", if (any(slice$gaps)) " (gaps in grey)")
      open_with_gaps(slice, c(slice$Data, slice$Fit), title, "Value")
      graphics::points(axis$coords, slice$Data, pch = 20, col = "grey25")
      graphics::lines(axis$coords, slice$Fit, lwd = 2, col = line_colours(2)[2])
      third <- slice[[picture$third]]
      open_with_gaps(slice, c(0, third), picture$third, picture$third)
      graphics::abline(h = 0, col = "grey60")
      graphics::points(axis$coords, third, pch = 20, col = "grey25")
    }
  })
}
