# Builds the grid of a layout, which is what each form of input is first read into:
#   observed  the values, in the input's own order
#   levels    per mode, its names or coordinates, or NULL if it has none
#   extent    per mode, the number of levels
#   unit      the name of the values' unit, if they have one
#   time      the date of an input that has no mode for it
#   template  what the form's writer needs to rebuild the input
#   labels    positions of the modes that are labels whatever their levels say
#   stations  the `mode` that is one of stations, if any, their `places` and their `units`
#   crs       the reference system of its places, as text
#   geometry  the column of a long table that holds its places as points
#   index     NULL if `observed` is the whole grid, else per mode the level of each value
#   pooled    positions of the modes whose levels were collected from rows or samples
#   unordered positions of the modes whose order of levels the user cannot know
#   shape     the dim and dimnames of results, if the input has its own

new_layout <- function(observed, levels, extent = lengths(levels), ..., unit = unit_of(observed)) {
  if (any(extent == 0)) abort("`x` is empty: it has no observed value.")
  list(
    observed = plain_numbers(observed), levels = lapply(levels, plain_levels),
    extent = unname(extent), unit = unit, ...
  )
}

grid_data <- function(layout, form, labels, coords) {
  axes <- layout_axes(layout, form == "long", labels, coords)
  source <- list(form = form, template = layout$template, unordered = layout$unordered)
  source$unit <- layout$unit
  if (!is.null(layout$index)) {
    pooled <- pool_axes(axes, layout$index, layout$pooled)
    axes <- pooled$axes
    if (form == "long" && lie_on_no_grid(axes, length(layout$observed))) {
      return(place_observed(new_data(axes, c(source, pooled["index"])), layout$observed))
    }
    check_grid_size(axes, length(layout$observed), form)
    source$cell <- cell_positions(pooled$index, axis_extents(axes))
  }
  source[c("dim", "dimnames")] <- layout[["shape"]] %||% axes_shape(axes, layout)
  place_observed(new_data(axes, source), layout$observed)
}

new_data <- function(axes, source) {
  if (length(axes) == 1) {
    hidden <- hidden_axis(names(axes))
    axes[[hidden$name]] <- hidden
  }
  structure(class = "std_data", list(
    values = NULL, weights = NULL, scatter = NULL, exclude = NULL, axes = axes, source = source
  ))
}

# Modes that the user has spoken for are not interpreted, so their names cannot be refused.
layout_axes <- function(layout, column, labels, coords) {
  stubs <- lapply(layout$levels, function(levels) list())
  settled <- c(layout$labels, settled_modes(stubs, labels, coords))
  Map(function(name, levels, extent, mode) {
    if (mode %in% layout$stations$mode) {
      axis <- station_axis(name, levels, layout$stations$places, layout$crs)
      axis$place_units <- unlist(layout$stations$units)
      return(axis)
    }
    if (mode %in% settled) {
      return(label_axis(name, levels %||% seq_len(extent)))
    }
    if (is.null(levels)) {
      return(ordered_axis(name, seq_len(extent)))
    }
    axis <- read_axis(name, levels, column)
    axis$crs <- if (is_place_name(name)) layout$crs
    axis
  }, names(stubs), layout$levels, layout$extent, seq_along(stubs))
}

settled_modes <- function(axes, labels, coords) {
  labelled <- mode_index(labels, axes, "labels")
  located <- which(lengths(per_mode(coords, axes, "coords")) > 0)
  both <- intersect(labelled, located)
  if (length(both) > 0) {
    abort("Mode ", quote_names(names(axes)[both]), " is in both `labels` and `coords`. Drop one.")
  }
  c(labelled, located)
}

axes_shape <- function(axes, layout) {
  dimnames <- lapply(axes, function(axis) label_text(axis$values))
  dimnames[vapply(layout$levels, is.null, NA)] <- list(NULL)
  list(axis_extents(axes), dimnames)
}

# Sorts collected coordinates, and merges those that differ only by rounding or spelling.
pool_axes <- function(axes, index, pooled) {
  for (mode in pooled) {
    axis <- axes[[mode]]
    if (axis$kind == "label") {
      check_spelling(axis)
      next
    }
    sorting <- order(axis$coords)
    sorted <- axis$coords[sorting]
    distinct <- c(TRUE, diff(sorted) > 1e-14 * abs(sorted[-1]))
    axes[[mode]]$values <- axis$values[sorting[distinct]]
    axes[[mode]]$coords <- sorted[distinct]
    index[[mode]] <- cumsum(distinct)[order(sorting)][index[[mode]]]
  }
  list(axes = axes, index = index)
}

check_spelling <- function(axis) {
  spelt <- gsub(" +", " ", trim(axis$values), useBytes = TRUE)
  twins <- axis$values[spelt %in% spelt[duplicated(spelt)]]
  if (length(twins) > 0) {
    abort(
      "In mode ", quote_names(axis$name), ", the labels ", quote_names(twins), " differ only by ",
      "spaces, which may be no-break or invisible ones. Spell them alike, or remove all spaces ",
      r"(with `gsub("[\\s\\p{Z}\\p{Cf}]", "", labels, perl = TRUE)`.)"
    )
  }
}

is_sparse_grid <- function(cells, count) cells > max(5e6, 200 * count)

check_grid_size <- function(axes, count, form) {
  cells <- prod(axis_extents(axes))
  if (!is_sparse_grid(cells, count)) {
    return(invisible())
  }
  cure <- if (form == "long") {
    paste(
      "A mode of labels needs several values at each. Leave columns that are not modes out of",
      "`modes`, keep only the labels that recur, or make a column numeric if it has an order."
    )
  } else {
    "Pass points that lie on no common grid as a long table."
  }
  abort(
    "The ", count, " values of `x` would need a grid of ", format(cells, digits = 3), " cells: ",
    describe_extents(axes), ". ", cure
  )
}

cell_positions <- function(index, extent) {
  strides <- cumprod(c(1, extent))[seq_along(index)]
  1 + Reduce(`+`, Map(function(level, stride) (level - 1) * stride, index, strides))
}

place_observed <- function(data, observed) {
  extent <- axis_extents(data$axes)
  cell <- data$source$cell
  if (is_long(data)) {
    data$source$observed <- as.double(observed)
  } else if (is.null(cell)) {
    data$values <- bare_array(if (is.double(observed)) observed else as.double(observed), extent)
  } else if (anyDuplicated(cell)) {
    abort(
      "One sample of `x` has two values at ", describe_cell(data, cell[anyDuplicated(cell)]), ". ",
      "Pass repeated measurements as a long table."
    )
  } else {
    data$values <- fill_cells(observed, cell, extent)
  }
  data
}
