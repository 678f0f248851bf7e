# Colours and axes that base graphics and ggplot2 share.

gap_colour <- "grey62"
band_colour <- "grey88"

# Okabe and Ito's colours, which stay distinct with colour blindness.
line_colours <- function(n) {
  rep_len(unname(grDevices::palette.colors(9)[c(6, 7, 4, 8, 2, 3, 1, 9)]), n)
}

# By panel. Data and fit share a scale. Residuals have their own, centred on zero, and standard
# errors one that starts there.
colour_scales <- function(picture) {
  gather <- function(panel) {
    unlist(lapply(picture$slices, function(x) c(x[[panel]], x$points[[panel]])), use.names = FALSE)
  }
  scale <- function(values, ...) {
    list(limits = finite_range(values), colours = grDevices::hcl.colors(127, ...))
  }
  values <- scale(c(gather("Data"), gather("Fit")))
  third <- gather(picture$third)
  third <- if (picture$third == "Residual") {
    scale(c(third, -third), "Blue-Red 3")
  } else {
    scale(c(0, third), "YlOrBr", rev = TRUE)
  }
  stats::setNames(list(values, values, third), c("Data", "Fit", picture$third))
}

# Gaps are marked where a panel has nothing else to show there.
marks_gaps <- function(panel) panel %in% c("Data", "Residual")

colour_index <- function(values, scale) {
  share <- (values - scale$limits[1]) / diff(scale$limits)
  1 + round(share * (length(scale$colours) - 1))
}

# A range that can be drawn, even if the values are all equal or all missing.
finite_range <- function(x) {
  limits <- if (any(is.finite(x))) range(x, finite = TRUE) else c(0, 0)
  size <- max(abs(limits))
  if (diff(limits) > 1e-14 * size) limits else limits + c(-0.1, 0.1) * (size + (size == 0))
}

# The borders of the cells along a sorted axis: halfway between neighbours.
cell_edges <- function(axis) {
  x <- axis$coords
  steps <- if (length(x) > 1) diff(x) else 1
  c(x[1] - steps[1] / 2, x + c(steps, steps[length(steps)])[seq_along(x)] / 2)
}

axis_ticks <- function(axis) {
  if (axis$kind == "label" || length(axis$coords) == 1) {
    shown <- seq(1, length(axis$coords), by = ceiling(length(axis$coords) / 12))
    return(list(at = axis$coords[shown], labels = label_text(axis$values[shown])))
  }
  ticks <- pretty(range(axis$values))
  labels <- attr(ticks, "labels") %||% format(ticks, trim = TRUE)
  list(at = coordinate_number(ticks), labels = labels)
}

is_curve <- function(axis) is_ordered(axis) && length(axis$coords) > 1

percent <- function(share) paste0(signif(100 * share, 3), "%")
