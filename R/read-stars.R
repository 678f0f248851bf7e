# The rasters and data cubes of stars.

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
  # For a model's calendar stars gives offsets, without the origin that they count from.
  own <- stars::st_dimensions(x)[[name]]$values
  values <- if (inherits(own, "CFTime")) own else stars::st_get_dimension_values(x, name)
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
