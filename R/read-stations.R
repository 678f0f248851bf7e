# A mode of stations: labels that each have a place, with two or three coordinates. Its axis has
# their `places` as they were given, and the `frame` that takes any place to where the local part
# measures its distances. Like the two axes of a raster, it may know their reference system, `crs`.

is_stations <- function(axis) !is.null(axis$places)

station_mode <- function(axes) unname(which(vapply(axes, is_stations, NA)))

place_patterns <- list(
  sphere = c("^(lon|long|lng|longitude)$", "^(lat|latitude)$"),
  plane = c("^(x|east|easting)$", "^(y|north|northing)$")
)

is_place_name <- function(names) {
  grepl(paste(unlist(place_patterns), collapse = "|"), names, ignore.case = TRUE)
}

# The positions of the two `names` that are a place's, or NULL.
place_names <- function(names, patterns = place_patterns) {
  for (pair in patterns) {
    found <- lapply(pair, grep, names, ignore.case = TRUE)
    if (all(lengths(found) == 1)) {
      return(unlist(found))
    }
  }
}

station_axis <- function(name, labels, places, crs = NULL) {
  if (!all(is.finite(places))) {
    abort("The coordinates of mode ", quote_names(name), " must be finite and not NA.")
  }
  degrees <- place_names(colnames(places), place_patterns["sphere"])
  axis <- c(label_axis(name, labels), list(places = places, frame = list(degrees = degrees)))
  if (!is.null(degrees)) axis$frame$turn <- turn_to_pole(colMeans(in_frame(axis, places)))
  axis$frame$middle <- colMeans(in_frame(axis, places))
  # Stations that fill a square with this mean square distance from its middle are 1 apart.
  spread <- sqrt(mean(rowSums(in_frame(axis, places)^2)))
  axis$frame$unit <- if (spread > 0) spread * sqrt(6 / nrow(places))
  axis$crs <- crs
  axis
}

# Longitude and latitude become points on a ball, whose distances rise with those on great circles.
in_frame <- function(axis, places) {
  frame <- axis$frame
  if (!is.null(frame$degrees)) {
    turns <- places[, frame$degrees, drop = FALSE] / 180
    if (any(abs(turns[, 2]) > 1 / 2)) {
      abort("A latitude must be from -90 to 90. Call the columns x and y if they are not degrees.")
    }
    on_equator <- cbind(cospi(turns[, 1]), sinpi(turns[, 1]))
    places <- cbind(cospi(turns[, 2]) * on_equator, sinpi(turns[, 2]))
  }
  if (!is.null(frame$turn)) places <- places %*% frame$turn
  unname(sweep(places, 2, frame$middle %||% 0) / frame$unit %||% 1)
}

# The rotation that takes the `direction` to the third coordinate, and east there to the first.
turn_to_pole <- function(direction) {
  qr.Q(qr(cbind(direction, c(-direction[2], direction[1], 0), diag(3))))[, c(2, 3, 1)]
}

# Whether one of the user's `coords` gives places.
are_places <- function(x) is.data.frame(x) || inherits(x, "sfc") || (is.matrix(x) && ncol(x) > 1)

# The axis of stations that those put in place of `axis`. Row names, if any, say which is which.
placed_axis <- function(axis, x, by_name) {
  rows <- if (inherits(x, "sfc")) names(x) else rownames(x)
  is_sf <- inherits(x, c("sf", "sfc"))
  places <- if (is_sf) point_coordinates(x, "`coords`") else as.matrix(x)
  if (!is.numeric(places) || !ncol(places) %in% 2:3) {
    abort("`coords` for mode ", quote_names(axis$name), " must have 2 or 3 columns of numbers.")
  }
  colnames(places) <- colnames(places) %||% c("x", "y", "z")[seq_len(ncol(places))]
  order <- replace_axis(axis, stats::setNames(seq_len(nrow(places)), rows), by_name)$coords
  places <- `rownames<-`(1 * places[order, , drop = FALSE], NULL)
  station_axis(axis$name, axis$values, places, if (is_sf) crs_text(x))
}
