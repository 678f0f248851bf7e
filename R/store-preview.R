# A store of cells that shows the data at a bounded size: all of them if they are few, and else
# every so many levels along the longest modes. std_cv() reads the modes from it. It says by mode
# whether levels were `thinned`, and whether points were then `binned` to the nearest that is left.

# 16 MB, and a length at which a few dozen cosines along a mode take no more.
most_preview_cells <- 2^21
most_preview_levels <- 2^16

preview_store <- function(data) {
  held <- holding(data)
  # Points fill a few cells each, so that those that share a coarse level can be compared.
  most <- if (held$crossed(data)) Inf else max(most_preview_levels, 16 * observed_count(data))
  axes <- thin_axes(data$axes, min(most, most_preview_cells))
  thinned <- axis_extents(axes) < distinct_levels(data) | vapply(axes, is_continuous, NA)
  if (is.null(data$values) || any(thinned)) {
    values <- held$over_groups(data, preview_pieces, fill_gaps, list(preview = axes))
    preview <- list(values = values, axes = axes)
  } else {
    preview <- data
  }
  c(cell_store(preview), list(thinned = thinned, binned = thinned & is.finite(most)))
}

# Ordered modes go first, until they are as short as a smooth one can be told from a rough one by.
thin_axes <- function(axes, most) {
  enough_levels <- 32
  ordered <- vapply(axes, is_ordered, NA)
  full <- axis_extents(axes)
  strides <- 2^pmax(0, ceiling(log2(full / most_preview_levels)))
  while (prod(extent <- ceiling(full / strides)) > most) {
    longest <- order(ordered & extent > enough_levels, extent, decreasing = TRUE)[1]
    strides[longest] <- 2 * strides[longest]
  }
  axes[strides > 1] <- Map(function(axis, stride) {
    kept <- sort(order(axis$coords)[seq(1, length(axis$coords), by = stride)])
    if (is_stations(axis)) axis$places <- axis$places[kept, , drop = FALSE]
    replace(axis, c("values", "coords"), list(axis$values[kept], axis$coords[kept]))
  }, axes[strides > 1], strides[strides > 1])
  axes
}

fill_gaps <- function(a, b) replace(a, is.na(a), b[is.na(a)])

preview_pieces <- function(pieces, group, job) {
  values <- array(NA_real_, axis_extents(job$preview))
  for (piece in pieces) {
    # A point moves to the nearest ordered level. Whatever else lies off the levels is dropped.
    levels <- Map(function(axis, at) {
      if (is_ordered(axis) && !piece$crossed) nearest_level(axis, at) else match(at, axis$coords)
    }, job$preview, piece$at)
    found <- piece$values
    if (piece$crossed) {
      found <- take(found, lapply(levels, function(level) which(!is.na(level))))
      levels <- lapply(levels, function(level) level[!is.na(level)])
    }
    cells <- flat_index(levels, dim(values), piece$crossed)
    seen <- which(!is.na(found) & !is.na(cells))
    values[cells[seen]] <- found[seen]
  }
  values
}
