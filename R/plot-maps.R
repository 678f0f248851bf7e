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

# The two axes of a map around a mode of stations.
map_axes <- function(axis) {
  sides <- lapply(asplit(axis$places, 2), function(x) {
    ends <- grDevices::extendrange(finite_range(x), f = map_margin)
    seq(ends[1], ends[2], length.out = map_pixels)
  })
  for (j in axis$frame$degrees[2]) sides[[j]] <- unique(pmin(pmax(sides[[j]], -90), 90))
  Map(ordered_axis, names(sides), sides)
}

# The `points`, whose `x` numbers their station, moved to its place, and all the `stations`.
station_points <- function(points, axis) {
  stations <- data.frame(x = axis$places[, 1], y = axis$places[, 2])
  points[c("x", "y")] <- stations[points$x, ]
  list(points = points, stations = stations)
}
