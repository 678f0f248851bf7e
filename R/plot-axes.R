# Where the levels of a mode, and the ticks of a ruler, lie in a picture.

is_curve <- function(axis) is_ordered(axis) && length(axis$coords) > 1

axis_subset <- function(axis, positions) {
  axis[c("values", "coords")] <- lapply(axis[c("values", "coords")], `[`, positions)
  axis
}

sort_axis <- function(axis) axis_subset(axis, order(axis$coords))

# The axis at so many even coordinates and those `kept`, if the fit is known between its levels.
even_axis <- function(axis, basis, points, kept = NULL) {
  if (!is_curve(axis) || basis_family(basis)$reach == "grid") {
    return(axis)
  }
  coords <- sort(union(seq(min(axis$coords), max(axis$coords), length.out = points), kept))
  replace(axis, c("values", "coords"), list(axis_values(axis, coords), coords))
}

# Enough coordinates to draw a smooth mode's curves as the functions that they are.
refine_axis <- function(axis, basis, points = 200) {
  if (length(axis$coords) >= points) axis else even_axis(axis, basis, points, axis$coords)
}

# The borders of the cells along a sorted axis: halfway between neighbours.
cell_edges <- function(axis) {
  x <- axis$coords
  steps <- if (length(x) > 1) diff(x) else 1
  c(x[1] - steps[1] / 2, x + c(steps, steps[length(steps)])[seq_along(x)] / 2)
}

# Without an `axis` they are plain numbers.
axis_ticks <- function(axis, limits) {
  if (!is.null(axis) && !is_curve(axis)) {
    shown <- seq(1, length(axis$coords), by = ceiling(length(axis$coords) / 12))
    return(list(at = axis$coords[shown], labels = label_text(axis$values[shown])))
  }
  ticks <- pretty(if (is.null(axis)) limits else axis_values(axis, limits))
  labels <- attr(ticks, "labels") %||% format(ticks, trim = TRUE)
  list(at = coordinate_number(ticks), labels = labels)
}

count_scale <- function(x) {
  at <- unique(round(pretty(x)))
  list(position = x, ticks = list(at = at, labels = format(at, trim = TRUE)))
}

# Zero gets a place of its own, to the left of the smallest positive value.
log_scale_with_zero <- function(x) {
  if (all(x == 0)) {
    return(list(position = x, ticks = list(at = 0, labels = "0")))
  }
  span <- range(log10(x[x > 0]))
  values <- if (diff(span) > 0) grDevices::axisTicks(span, log = TRUE) else 10^span[1]
  zero <- span[1] - max(0.15 * diff(span), 0.3)
  if (any(x == 0)) values <- c(0, values)
  place <- function(x) pmax(log10(x), zero)
  list(position = place(x), ticks = list(at = place(values), labels = sprintf("%.3g", values)))
}
