# The pictures of slices (see R/plot-slice-data.R). The `third` thing shown, after the data and the
# fit, is the "Residual" or the "Standard error". `name` is what the values are called.

as_caption <- function(...) if (length(c(...)) > 0) paste(c(...), collapse = " ")

slice_title <- function(slice, panel) {
  where <- if (panel %in% c("Data", "Residual")) slice$data_title %||% slice$title else slice$title
  two_lines(panel, where)
}

images_picture <- function(slices, axes, third, name, caption = NULL, contours = 0) {
  gather <- function(panel) {
    unlist(lapply(slices, function(x) c(x[[panel]], x$points[[panel]])), use.names = FALSE)
  }
  scales <- list(
    colour_scale(name, c(gather("Data"), gather("Fit"))),
    colour_scale(third, gather(third), if (third == "Residual") "signed" else "size")
  )
  panels <- lapply(slices, function(slice) {
    Map(function(panel, scale) {
      lines <- if (panel == "Fit") contour_layer(axes, slice$Fit, scales[[1]]$limits, contours)
      layers <- c(image_layers(slice, panel, axes, scale), list(lines))
      image_panel(slice_title(slice, panel), axes, layers)
    }, c("Data", "Fit", third), c(1, 1, 2))
  })
  caption <- as_caption(if (any(gather("gaps"))) "Gaps are grey.", caption)
  new_picture(unlist(panels, recursive = FALSE), 3, scales, caption = caption)
}

image_panel <- function(title, axes, layers) {
  new_panel(title, axis_ruler(axes[[1]]), axis_ruler(axes[[2]]), layers, map_aspect(axes))
}

image_layers <- function(slice, panel, axes, scale) {
  is_observed <- panel %in% c("Data", "Residual")
  points <- slice$points
  stations <- slice$stations
  if (is_observed && !is.null(points)) {
    return(list(
      point_layer(stations$x, stations$y, shape = 1, size = 0.6, colour = gap_colour),
      point_layer(points$x, points$y, values = points[[panel]], scale = scale)
    ))
  }
  has_gaps <- is_observed && any(slice$gaps)
  list(
    if (has_gaps) cell_layer(axes, ifelse(slice$gaps, 1, NA), colour = gap_colour),
    cell_layer(axes, slice[[panel]], scale = scale),
    point_layer(stations$x, stations$y, size = 0.35, colour = "black")
  )
}

# A standard error is shown as the band of an `interval`, and residuals in a panel of their own.
curves_picture <- function(slices, axis, third, name, caption = NULL,
                           interval = paste(percent(band_level), "prediction")) {
  panels <- lapply(slices, function(slice) {
    points <- slice$points
    has_residuals <- third == "Residual"
    title <- if (has_residuals) slice_title(slice, "Data and fit") else slice$title
    fitted <- new_panel(title, axis_ruler(axis), ruler(name, slice$units), list(
      if (!has_residuals) interval_layer(axis, slice$lwr, slice$upr),
      point_layer(points$x, points$Data), series_layer(axis, slice$Fit, hue = 1)
    ))
    if (has_residuals) list(fitted, residual_panel(slice, axis, name)) else list(fitted)
  })
  band <- if (third != "Residual") paste0("Bands are ", interval, " intervals.")
  columns <- if (third == "Residual") 2
  new_picture(unlist(panels, recursive = FALSE), columns, caption = as_caption(band, caption))
}

interval_layer <- function(axis, lower, upper) {
  if (is_curve(axis)) {
    return(band_layer(axis$coords, lower, upper, hue = 1))
  }
  segment_layer(axis$coords, c(lower), axis$coords, c(upper), hue = 1, width = 4, opacity = 0.25)
}

residual_panel <- function(slice, axis, name) {
  new_panel(
    slice_title(slice, "Residual"), axis_ruler(axis), ruler(name, c("residual", slice$units)),
    list(rule_layer(0), point_layer(slice$points$x, slice$points$Residual))
  )
}

# Many subjects' curves over the first of the `axes`, on top of each other.
bundles_picture <- function(slices, axes, third, name, caption = NULL) {
  x <- axes[[1]]$coords
  opacity <- min(max(4 / sqrt(length(axes[[2]]$coords)), 0.1), 1)
  panels <- lapply(slices, function(slice) {
    panel <- function(what, group, ...) {
      y <- ruler(name, c(group, slice$units))
      new_panel(slice_title(slice, what), axis_ruler(axes[[1]]), y, list(...))
    }
    points <- slice$points
    list(
      panel("Data", "value", visit_layer(points, opacity), point_layer(points$x, points$Data)),
      panel("Fit", "value", line_layer(x, slice$Fit, hue = 1, opacity = opacity)),
      if (third == "Residual") {
        residual_panel(slice, axes[[1]], name)
      } else {
        errors <- line_layer(x, slice[[third]], hue = 2, opacity = opacity)
        panel(third, "error", rule_layer(0), errors)
      }
    )
  })
  caption <- as_caption(paste0("A line for each ", axes[[2]]$name, "."), caption)
  new_picture(unlist(panels, recursive = FALSE), 3, caption = caption)
}

# Joins each subject's observations in their order.
visit_layer <- function(points, opacity) {
  points <- points[order(points$x), ]
  path <- function(x) unlist(lapply(split(x, points$y), c, NA), use.names = FALSE)
  new_layer("lines", path(points$x), path(points$Data), colour = gap_colour, opacity = opacity)
}
