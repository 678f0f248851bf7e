# Which modes a picture is drawn along, and where it cuts the others.

most_slices <- 6

# A mode of labels that `slices` cuts is not drawn. Nor is one of variables, whose units differ, or
# one so short that each of its levels can have a panel.
default_plot_modes <- function(fit, slices) {
  axes <- fit$data$axes
  ordered <- vapply(axes, is_ordered, NA)
  extent <- axis_extents(axes)
  is_cut <- !ordered & lengths(per_mode(slices, axes, "slices")) > 0
  stations <- setdiff(station_mode(axes), which(is_cut))
  if (length(stations) > 0) {
    return(stations)
  }
  in_panels <- seq_along(axes) %in% variable_modes(fit) | !ordered & extent <= most_slices
  aside <- extent == 1 | is_cut | in_panels & any(ordered & !in_panels & extent > 1)
  utils::head(order(aside, !ordered), min(2, max(1, sum(!aside))))
}

# Subjects and sensors may be scaled one by one too, but there are more of those.
most_variables <- 12

variable_modes <- function(fit) {
  axes <- fit$data$axes
  few <- which(axis_extents(axes) <= most_variables)
  intersect(intersect(label_modes(axes), few), varying_modes(fit$scale))
}

# For each slice, its positions along each mode: all of them, in ascending order, along `modes`.
# Unless `slices` says where, the modes in `spread` are cut at their first levels, and others in the
# middle.
slice_cuts <- function(axes, modes, slices, spread = NULL) {
  chosen <- per_mode(slices, axes, "slices")
  levels <- Map(slice_levels, axes, chosen, seq_along(axes) %in% modes)
  for (k in setdiff(spread, c(modes, which(lengths(chosen) > 0)))) {
    room <- max(most_slices %/% prod(lengths(levels[-modes])), 1)
    levels[[k]] <- utils::head(seq_along(axes[[k]]$coords), room)
  }
  cuts <- expand.grid(replace(levels, modes, list(0)))
  if (nrow(cuts) > most_slices) {
    abort("`slices` asks for ", nrow(cuts), " slices. Draw at most ", most_slices, " at a time.")
  }
  lapply(seq_len(nrow(cuts)), function(i) replace(as.list(cuts[i, ]), modes, levels[modes]))
}

slice_levels <- function(axis, chosen, drawn) {
  ascending <- order(axis$coords)
  if (length(chosen) == 0) {
    return(if (drawn) ascending else ascending[ceiling(length(ascending) / 2)])
  }
  if (drawn) {
    abort("`slices` cuts mode ", quote_names(axis$name), ", which is drawn. Change `modes`.")
  }
  at <- axis_coords(axis, chosen, "slices")
  position <- if (is_fine(axis) && all(within_range(at, range(axis$coords)))) {
    nearest_level(axis, at)
  } else {
    grid_position(axis, at)
  }
  if (anyNA(position)) {
    abort(
      "`slices` has ", quote_names(chosen[is.na(position)]), ", which is not a level of mode ",
      quote_names(axis$name), ". Its levels are ", quote_names(axis$values), "."
    )
  }
  position
}

# So many uneven levels are each observation's own coordinate, which nobody could name.
is_fine <- function(axis) {
  is_continuous(axis) || is_ordered(axis) && length(axis$coords) > coarse_points && !is_even(axis)
}

# Enough significant digits to tell a hundredth of the axis's span.
span_digits <- function(axis) {
  min(3 + max(ceiling(log10(max(abs(axis$coords)) / diff(range(axis$coords)))) - 1, 0), 15)
}

label_modes <- function(axes) unname(which(!vapply(axes, is_ordered, NA)))

# A line such as "day = 12" for each of the modes `cut`.
cut_title <- function(axes, index, cut) {
  cut <- intersect(cut, seq_along(visible_axes(axes)))
  where <- Map(function(axis, i) {
    digits <- if (is_fine(axis) && !is.object(axis$values)) span_digits(axis)
    paste(axis$name, "=", format(axis$values[i], digits = digits))
  }, axes[cut], index[cut])
  if (length(cut) > 0) paste(where, collapse = "\n")
}

# The values of a slice of this `extent`, as a matrix with a row for each level of the first mode.
slice_matrix <- function(x, extent, modes) {
  matrix(aperm(array(x, extent), c(modes, seq_along(extent)[-modes])), extent[modes[1]])
}

# Observations have coordinates `at` by mode, and `values` in a data frame. Those that lie at
# `index` along the modes `cut` get an `x`, and a `y` if two `modes` are drawn.
points_in_slice <- function(observed, axes, index, modes, cut = seq_along(axes)[-modes]) {
  inside <- !is.na(observed$values$Data)
  for (k in cut) inside <- inside & observed$at[[k]] %in% axes[[k]]$coords[index[[k]]]
  places <- stats::setNames(lapply(observed$at[modes], `[`, inside), c("x", "y")[seq_along(modes)])
  data.frame(places, observed$values[inside, , drop = FALSE])
}

# With a row for each of a table's, since repeats are pooled in their cell.
single_observations <- function(data) {
  piece <- holding(data)$piece(data)
  values <- c(single_values(data))
  at <- piece_sites(piece, by_single_value(data, seq_along(piece$values)))$at
  list(at = lapply(at, c), values = data.frame(Data = values))
}
