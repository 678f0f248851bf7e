# Places at which a mode of stations has none. Their coordinates along it count on from its last
# level, and carry the attribute `elsewhere`: their rows in its frame.

# The coordinates of the places in `columns`, a list that has one for each of the axis's.
locate_places <- function(axis, columns, arg) {
  places <- do.call(cbind, lapply(colnames(axis$places), function(name) {
    if (is.null(columns[[name]])) {
      abort("`", arg, "` must have all of ", quote_names(colnames(axis$places)), ".")
    }
    axis_coords(ordered_axis(name, 0), columns[[name]], arg)
  }))
  key <- function(places) do.call(paste, lapply(asplit(places, 2), function(x) label_text(c(x))))
  keys <- key(places)
  known <- key(axis$places)
  is_new <- !duplicated(keys) & !keys %in% known
  structure(
    as.double(match(keys, c(known, keys[is_new]))),
    elsewhere = if (any(is_new)) in_frame(axis, places[is_new, , drop = FALSE])
  )
}

asks_for_places <- function(axis, names) {
  is_stations(axis) && any(colnames(axis$places) %in% names) && !axis$name %in% names
}

# A target of prediction_target() for a `grid` that crosses the columns of the places of mode k.
map_target <- function(data, grid, k) {
  axis <- data$axes[[k]]
  sides <- grid[intersect(colnames(axis$places), names(grid))]
  axes <- locate_grid(data, grid[!names(grid) %in% names(sides)])
  at <- replace(grid_coords(axes), k, list(locate_places(axis, expand.grid(sides), "grid")))
  axes <- visible_axes(axes)
  spliced <- function(x, middle) append(x[-k], middle, k - 1)
  levels <- lapply(spliced(lapply(axes, `[[`, "values"), sides), label_text)
  list(at = at, crossed = TRUE, shape = function(x) array(x, unname(lengths(levels)), levels))
}

# The coordinates `at`, with the nearest station's for each that is elsewhere. In blocks, so that
# memory does not grow with the places times the stations.
nearest_stations <- function(axis, at, block = 2^20) {
  stations <- in_frame(axis, axis$places)
  elsewhere <- attr(at, "elsewhere")
  rows <- seq_len(NROW(elsewhere))
  nearest <- lapply(split(rows, rows %/% ceiling(block / nrow(stations))), function(i) {
    products <- tcrossprod(elsewhere[i, , drop = FALSE], stations)
    max.col(sweep(products, 2, rowSums(stations^2) / 2), ties.method = "first")
  })
  c(axis$coords, unlist(nearest, use.names = FALSE))[at]
}
