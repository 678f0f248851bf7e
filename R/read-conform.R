# The elements of a list, and chunks, must measure alike before their numbers can be joined.

# What a layout's numbers are measured against.
layout_frame <- function(layout) {
  list(
    unit = layout$unit, level_units = lapply(layout$levels, unit_of), crs = layout$crs,
    stations = layout$stations
  )
}

# The layout with its coordinates in the units of `frame`, which is that of the first part.
conform_levels <- function(layout, frame) {
  check_same_places(layout, frame)
  for (name in intersect(names(layout$levels), names(frame$level_units))) {
    what <- paste("Mode", quote_names(name))
    unit <- frame$level_units[[name]]
    if (is.null(layout$levels[[name]])) next
    layout$levels[[name]] <- in_unit(layout$levels[[name]], unit, what)
    if (!is.null(unit) && is.null(unit_of(layout$levels[[name]]))) {
      abort(what, " has no unit, but is in ", quote_names(unit), " in the first. Give it one.")
    }
  }
  layout
}

check_same_places <- function(layout, frame) {
  if (!identical(layout$stations, frame$stations)) {
    abort("Its points are not those of the first. Join them all in one long table.")
  }
  systems <- unique(c(layout$crs, frame$crs))
  if (length(systems) < 2) {
    return(invisible())
  }
  check_installed("sf", "to compare coordinate reference systems")
  if (sf::st_crs(systems[1]) != sf::st_crs(systems[2])) {
    abort("Its coordinate reference system is not that of the first. Project all to one.")
  }
}

# Chunks are parts of one variable, which never come back, so their values are converted.
conform_values <- function(layout, frame) {
  layout$observed <- in_unit(layout$observed, frame$unit, "It")
  if (!identical(unit_of(layout$observed) %||% layout$unit, frame$unit)) {
    abort_mixed_units(layout$unit, frame$unit)
  }
  layout
}

# The elements of a list come back as they were, so one quantity must not be in two units. Units
# that do not convert are those of different variables.
check_same_unit <- function(layout, frame) {
  units <- unique(c(layout$unit, frame$unit))
  if (length(units) == 2 && inherits(layout$observed, "units")) {
    if (units::ud_are_convertible(units[1], units[2])) abort_mixed_units(units[1], units[2])
  }
}

abort_mixed_units <- function(own, first) {
  describe <- function(unit) if (is.null(unit)) "no unit" else quote_names(unit)
  abort(
    "Its values are in ", describe(own), ", but those of the first are in ", describe(first),
    ". Convert all to one unit."
  )
}
