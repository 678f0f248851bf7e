# The rows of `newdata`, as points.

# A list of coordinates by mode, each with one entry per row of `newdata`.
locate_points <- function(data, newdata) {
  columns <- point_columns(newdata, data$axes)
  lapply(data$axes, function(axis) {
    if (asks_for_places(axis, names(columns))) {
      return(locate_places(axis, in_place_units(columns, axis$place_units), "newdata"))
    }
    found <- which(names(columns) == axis$name)
    if (length(found) == 1) {
      return(axis_coords(axis, columns[[found]], "newdata"))
    }
    if (length(found) == 0 && !is.null(axis$hidden)) {
      return(rep(axis$coords, nrow(columns)))
    }
    abort(
      "`newdata` must have one column called ", quote_names(axis$name), ", but its columns are ",
      quote_names(names(columns)), "."
    )
  })
}

in_place_units <- function(columns, units) {
  for (name in intersect(names(units), names(columns))) {
    what <- paste("Column", quote_names(name), "of `newdata`")
    columns[[name]] <- as.vector(in_unit(columns[[name]], units[[name]], what))
  }
  columns
}

# The columns of a table that may say where its rows lie, or those that do if it has these `names`.
locating_columns <- function(axes, names = NULL) {
  unlist(lapply(axes, function(axis) {
    by_place <- asks_for_places(axis, names %||% colnames(axis$places))
    c(if (by_place) colnames(axis$places), if (!by_place || is.null(names)) axis$name)
  }), use.names = FALSE)
}

# A target of prediction_target() for `newdata`. A row that lacks a coordinate gives NA.
points_target <- function(data, newdata) {
  columns <- point_columns(newdata, data$axes)
  used <- names(columns) %in% locating_columns(data$axes, names(columns))
  lacking <- Reduce(`|`, lapply(columns[used], is.na), FALSE)
  if (any(lacking)) columns <- columns[!lacking, , drop = FALSE]
  shape <- function(x) if (any(lacking)) replace(rep(NA_real_, length(lacking)), !lacking, x) else x
  list(at = locate_points(data, columns), crossed = FALSE, shape = shape, columns = columns)
}

point_columns <- function(newdata, axes) {
  if (inherits(newdata, "sfc")) newdata <- sf::st_sf(newdata)
  if (inherits(newdata, "sf")) newdata <- with_point_columns(newdata, axes)
  named_columns(newdata, names(visible_axes(axes)))
}

# Columns go by position only when nobody has named them.
named_columns <- function(newdata, modes) {
  if (length(modes) == 1 && is.atomic(newdata) && is.null(dim(newdata))) {
    newdata <- data.frame(V1 = newdata)
  }
  if (!is.data.frame(newdata) && !is.matrix(newdata)) {
    abort(
      "`newdata` must be a data frame or matrix with a column for each mode, not ",
      describe_value(newdata), ". To cross coordinates, use `grid`."
    )
  }
  columns <- as.data.frame(newdata)
  automatic <- identical(erase("^(V|Var|X)", names(columns)), as.character(seq_along(modes)))
  if (automatic && !any(names(columns) %in% modes)) names(columns) <- modes
  columns
}
