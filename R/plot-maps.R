# Pictures over two spatial axes, on which a distance looks the same in either direction.

# The height of a unit of the second axis over the width of one of the first, or NA if they are no
# map. A degree of longitude is shorter away from the equator.
map_aspect <- function(axes) {
  names <- vapply(axes, `[[`, "", "name")
  if (length(axes) < 2 || is.null(place_names(names))) {
    return(NA)
  }
  degrees <- place_names(names, place_patterns["sphere"])
  latitude <- if (!is.null(degrees)) mean(range(axes[[degrees[2]]]$coords)) else 0
  if (abs(latitude) >= 90) NA else cospi(latitude / 180)^if (identical(degrees, 2:1)) 1 else -1
}

# Pixels along each side of a map of stations, which reaches this share of its side past them.
map_pixels <- 60
map_margin <- 0.04

# The picture of the stations of mode k, each of whose slices has a value for each station, as maps
# with the stations as `points`.
as_maps <- function(picture, object, k, cuts) {
  fit <- as_fit(object)
  axis <- fit$data$axes[[k]]
  if (ncol(axis$places) > 2) {
    return(picture)
  }
  sides <- lapply(asplit(axis$places, 2), function(x) {
    ends <- grDevices::extendrange(finite_range(x), f = map_margin)
    seq(ends[1], ends[2], length.out = map_pixels)
  })
  for (j in axis$frame$degrees[2]) sides[[j]] <- unique(pmin(pmax(sides[[j]], -90), 90))
  pixels <- locate_places(axis, expand.grid(sides), "grid")
  picture$slices <- Map(function(slice, index) {
    at <- replace(Map(`[`, grid_coords(fit$data$axes), index), k, list(pixels))
    found <- fit_panels(object, reach_sites(fit, at, crossed = TRUE), picture$third)
    blank <- array(NA_real_, unname(lengths(sides)))
    maps <- list(Data = blank, Residual = blank, gaps = !is.na(blank))
    maps[names(found)] <- lapply(found, array, dim(blank))
    points <- data.frame(x = axis$places[, 1], y = axis$places[, 2], slice[c("Data", "Residual")])
    c(maps, list(title = slice$title, points = points))
  }, picture$slices, cuts)
  replace(picture, c("kind", "axes"), list("images", Map(ordered_axis, names(sides), sides)))
}

# A slice's stations in one panel: their `x` and `y`, and a `colour` that is NA if they only mark
# it.
station_marks <- function(slice, panel, scale) {
  values <- slice$points[[panel]]
  colours <- if (is.null(values)) NA_character_ else scale$colours[colour_index(values, scale)]
  colours[is.na(values)] <- gap_colour
  data.frame(slice$points[c("x", "y")], colour = colours, size = if (is.null(values)) 0.4 else 1.3)
}
