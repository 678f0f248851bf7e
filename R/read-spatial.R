# The rasters and data cubes of stars and terra.

read_stars <- function(x, value = NULL) {
  check_installed("stars", "to read a stars object")
  if (inherits(x, "stars_proxy")) {
    abort("`x` is a proxy that holds no values yet. Read them with stars::st_as_stars().")
  }
  if (length(value %||% names(x)) != 1) {
    abort("`x` has the attributes ", quote_names(names(x)), ". Choose one with `value`.")
  }
  value <- mode_index(value %||% 1, lapply(x, function(a) list()), "value", noun = "attribute")
  check_numbers(x[[value]], paste("Attribute", quote_names(names(x)[value])))
  levels <- lapply(stats::setNames(nm = names(dim(x))), stars_levels, x)
  new_layout(x[[value]], levels, dim(x),
    template = list(cube = x, value = value), stations = stars_stations(x), crs = crs_text(x)
  )
}

# Flows from points to points have two such dimensions, which stay labels.
stars_stations <- function(x) {
  values <- lapply(stars::st_dimensions(x), `[[`, "values")
  mode <- unname(which(vapply(values, inherits, NA, "sfc_POINT")))
  if (length(mode) == 1) {
    points <- stars::st_get_dimension_values(x, mode)
    list(mode = mode, places = point_coordinates(points, "The geometries of `x`"))
  }
}

# Rotated and curvilinear grids have no coordinate per row or column, so their cells are counted.
stars_levels <- function(name, x) {
  raster <- attr(stars::st_dimensions(x), "raster")
  if (name %in% raster$dimensions && (isTRUE(raster$curvilinear) || any(raster$affine != 0))) {
    return(NULL)
  }
  values <- stars::st_get_dimension_values(x, name)
  if (inherits(values, "sfc")) {
    return(factor(seq_along(values)))
  }
  if (inherits(values, "intervals")) values$start + (values$end - values$start) / 2 else values
}

write_stars <- function(template, values) {
  cube <- unclass(template$cube)
  cube[[template$value]] <- write_array(attributes(cube[[template$value]]), values)
  structure(cube, class = class(template$cube))
}

# terra stores a layer row by row, so x runs fastest, as in stars.
read_raster <- function(x) {
  check_installed("terra", "to read a SpatRaster")
  if (any(terra::is.factor(x))) {
    abort("`x` has categorical layers. Keep only those that hold measurements.")
  }
  if (!terra::hasValues(x)) abort("`x` is a raster without values: it has no observed value.")
  times <- terra::time(x)
  levels <- list(
    x = terra::xFromCol(x, seq_len(terra::ncol(x))), y = terra::yFromRow(x, seq_len(terra::nrow(x)))
  )
  if (terra::nlyr(x) > 1) {
    levels <- c(levels, if (anyNA(times)) list(layer = names(x)) else list(time = times))
  }
  new_layout(terra::values(x, mat = FALSE), levels, template = raster_template(x))
}

# A SpatRaster is a pointer, which saveRDS() cannot keep, so it is described in plain values.
raster_template <- function(x) {
  geometry <- c(
    list(nrows = terra::nrow(x), ncols = terra::ncol(x), nlyrs = terra::nlyr(x)),
    as.list(as.vector(terra::ext(x))),
    crs = terra::crs(x)
  )
  list(
    geometry = geometry, names = names(x), units = terra::units(x),
    times = terra::time(x), step = terra::timeInfo(x)$step
  )
}

write_raster <- function(template, values) {
  check_installed("terra", "to rebuild a SpatRaster")
  x <- terra::setValues(do.call(terra::rast, template$geometry), as.vector(values))
  names(x) <- template$names
  terra::units(x) <- template$units
  if (!anyNA(template$times)) {
    terra::time(x, tstep = if (is.object(template$times)) "" else template$step) <- template$times
  }
  x
}
