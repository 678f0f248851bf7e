# terra's rasters. It stores a layer row by row, so x runs fastest, as in stars.

read_raster <- function(x) {
  check_installed("terra", "to read a SpatRaster")
  if (any(terra::is.factor(x))) {
    abort("`x` has categorical layers. Keep only those that hold measurements.")
  }
  if (!terra::hasValues(x)) abort("`x` is a raster without values: it has no observed value.")
  times <- if (!anyNA(terra::time(x))) terra::time(x)
  levels <- list(
    x = terra::xFromCol(x, seq_len(terra::ncol(x))), y = terra::yFromRow(x, seq_len(terra::nrow(x)))
  )
  if (terra::nlyr(x) > 1) {
    levels <- c(levels, if (is.null(times)) list(layer = names(x)) else list(time = times))
  }
  units <- unique(terra::units(x))
  new_layout(terra::values(x, mat = FALSE), levels,
    template = raster_template(x), time = if (terra::nlyr(x) == 1) times,
    crs = if (nzchar(terra::crs(x))) terra::crs(x),
    unit = if (length(units) == 1 && nzchar(units)) units
  )
}

# A SpatRaster is a pointer, which saveRDS() cannot keep, so it is described in plain values.
raster_template <- function(x) {
  geometry <- c(
    list(nrows = terra::nrow(x), ncols = terra::ncol(x), nlyrs = terra::nlyr(x)),
    as.list(as.vector(terra::ext(x))),
    crs = terra::crs(x)
  )
  properties <- lapply(stats::setNames(nm = known_properties()), function(name) {
    getExportedValue("terra", name)(x)
  })
  list(
    geometry = geometry, names = names(x), units = terra::units(x),
    times = terra::time(x), step = terra::timeInfo(x)$step,
    sources = terra::sources(x, nlyr = TRUE)$nlyr, properties = Filter(is_stated, properties)
  )
}

# Each has a function that gets it and one that sets it. The last three came with terra 1.8.
known_properties <- function() {
  properties <- c("varnames", "longnames", "depth", "depthName", "depthUnit", "metags")
  intersect(properties, getNamespaceExports("terra"))
}

is_stated <- function(property) !all(unlist(property) %in% c("", "0", NA))

write_raster <- function(template, values) {
  check_installed("terra", "to rebuild a SpatRaster")
  x <- terra::setValues(do.call(terra::rast, template$geometry), as.vector(values))
  # Variables have a name for each source, and so need their sources again.
  if (length(template$sources) > 1) {
    layers <- split_by_count(seq_len(terra::nlyr(x)), template$sources)
    x <- do.call(c, lapply(layers, function(own) terra::subset(x, own)))
  }
  for (name in intersect(names(template$properties), known_properties())) {
    x <- getExportedValue("terra", paste0(name, "<-"))(x, value = template$properties[[name]])
  }
  names(x) <- template$names
  terra::units(x) <- template$units
  if (anyNA(template$times)) x else set_raster_times(x, template$times, template$step)
}

# terra gives year-months as fractions of a year, but takes them as dates.
set_raster_times <- function(x, times, step) {
  if (step == "yearmonths") {
    months <- round(12 * as.double(times))
    times <- as.Date(ISOdate(months %/% 12, months %% 12 + 1, 15))
  } else if (is.object(times)) {
    step <- ""
  }
  terra::time(x, tstep = step) <- times
  x
}
