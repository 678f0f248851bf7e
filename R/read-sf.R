# The point geometries of sf: in a table, along a dimension of a cube, in `coords` and in `newdata`.

are_points <- function(x) {
  check_installed("sf", "to read its geometries")
  all(sf::st_is(x, "POINT"))
}

# A row for each point, NA for an empty one. A height is kept only where it tells points apart.
point_coordinates <- function(x, what) {
  if (!are_points(x)) {
    abort(
      what, " must be points. Take `sf::st_centroid()` first, or leave the geometries out with ",
      "`sf::st_drop_geometry()`."
    )
  }
  places <- all_coordinates(x)
  flat <- places[, 1:2, drop = FALSE]
  if (ncol(places) == 2 || nrow(unique(places)) == nrow(unique(flat))) flat else places
}

all_coordinates <- function(x) {
  places <- sf::st_coordinates(x)
  places <- places[, colnames(places) != "M", drop = FALSE]
  names <- c(if (isTRUE(sf::st_is_longlat(x))) c("lon", "lat") else c("x", "y"), "z")
  matrix(as.double(places), nrow(places), dimnames = list(NULL, names[seq_len(ncol(places))]))
}

# A coordinate reference system as text, or NULL if there is none.
crs_text <- function(x) {
  crs <- sf::st_crs(x)
  if (!is.na(crs)) crs$wkt
}

# The sf table `newdata` as a plain one, with its points in the columns that name places in `axes`.
# Columns that it already has stand, unless the data too had a reference system.
with_point_columns <- function(newdata, axes) {
  check_installed("sf", "to read its geometries")
  columns <- as.data.frame(sf::st_drop_geometry(newdata))
  placed <- placed_modes(axes)
  stand <- all(placed$columns %in% names(columns)) && (is.null(placed$crs) || !are_points(newdata))
  if (stand || any(placed$stations$name %in% names(columns))) {
    return(columns)
  }
  if (!are_points(newdata)) abort("`newdata` must be points. Take `sf::st_centroid()` first.")
  places <- places_in_crs(sf::st_geometry(newdata), placed)
  given <- seq_len(min(ncol(places), length(placed$columns)))
  replace(columns, placed$columns[given], as.data.frame(places)[given])
}

# The `columns` that name a place, east first, with their `crs` and any axis of `stations`.
placed_modes <- function(axes) {
  stations <- Find(is_stations, axes)
  names <- colnames(stations$places) %||% names(axes)
  pair <- names[place_names(names) %||% if (!is.null(stations)) 1:2]
  columns <- c(pair, if (length(pair) > 0) intersect("z", c(names, names(axes))))
  list(columns = columns, stations = stations, crs = (stations %||% axes[pair][1][[1]])$crs)
}

places_in_crs <- function(points, placed) {
  in_degrees <- !is.null(place_names(placed$columns, place_patterns["sphere"]))
  crs <- placed$crs %||% if (in_degrees && !is.null(crs_text(points))) "OGC:CRS84"
  if (is.null(crs) != is.null(crs_text(points))) {
    abort(
      "Only one of `newdata` and the data has a coordinate reference system. Give `newdata` ",
      "plain columns ", quote_names(placed$columns), " in the units of the data, or give both ",
      "a system with `sf::st_set_crs()`."
    )
  }
  if (is.null(crs) || sf::st_crs(points) == sf::st_crs(crs)) {
    return(all_coordinates(points))
  }
  places <- all_coordinates(sf::st_transform(points, crs))
  if (is.null(placed$stations)) places else snap_to_stations(places, placed)
}

# A transformation leaves a station a hair from where it was, which would make it a new place.
snap_to_stations <- function(places, placed, hair = 1e-5) {
  axis <- placed$stations
  known <- axis$places[, placed$columns[1:2], drop = FALSE]
  flat <- station_axis(axis$name, axis$values, known)
  rows <- which(stats::complete.cases(places))
  elsewhere <- in_frame(flat, places[rows, 1:2, drop = FALSE])
  at <- structure(nrow(known) + seq_along(rows), elsewhere = elsewhere)
  nearest <- known[nearest_stations(flat, at), , drop = FALSE]
  same <- rowSums((in_frame(flat, nearest) - elsewhere)^2) < hair^2
  places[rows[same], 1:2] <- nearest[same, ]
  places
}
