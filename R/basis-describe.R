# One line on how a mode was read: its levels, and what the fit assumes about them.
describe_reading <- function(basis, axis) {
  paste0(describe_axis(axis), if (is_curve(axis) && basis$family == "identity") ", not smoothed")
}

describe_axis <- function(axis) {
  n <- length(axis$coords)
  if (is_stations(axis)) {
    return(paste(n, ngettext(n, "place in", "places in"), toString(colnames(axis$places))))
  }
  if (axis$kind == "label") {
    return(paste(n, ngettext(n, "label", "labels")))
  }
  ends <- unique(range(axis$coords))
  # Digits far below the mode's span say nothing.
  if (is_curve(axis) && !is.object(axis$values)) ends <- round(ends, 4 - floor(log10(diff(ends))))
  ends <- format_coords(axis, ends)
  points <- paste(n, ngettext(n, "point at", "points from"))
  paste(if (is_continuous(axis)) "anywhere from" else points, paste(ends, collapse = " to "))
}

describe_recipe <- function(basis) {
  setting <- function(name) {
    if (!is.null(basis[[name]])) paste(name, format(basis[[name]], digits = 4))
  }
  head <- paste(basis_family(basis)$name(basis), "basis")
  parts <- if (basis$family == "identity") {
    paste(head, "(not smoothed)")
  } else {
    c(head, unlist(lapply(c("size", "moments", "period", "decay"), setting)))
  }
  # Adaptation is not the only source of a transform, so it is not named.
  changes <- c(warp = "spacing evened", transform = "transformed")
  paste(c(parts, changes[lengths(basis[names(changes)]) > 0]), collapse = ", ")
}

#' @export
print.std_basis <- function(x, ...) {
  cat("<", describe_recipe(x), ">\n", sep = "")
  invisible(x)
}
