# Arguments that hold a value per cell, such as `exclude`, `weights` and `lower`.

# `x` as an array with a dimension for each mode, of extent 1 where `x` does not vary.
align_modes <- function(x, data, arg) {
  x <- like_input(x, arg)
  if (!is.numeric(x) && !is.logical(x)) {
    abort("`", arg, "` must be a numeric or logical array, not ", describe_value(x), ".")
  }
  if (is_per_row(x, data)) {
    check_by_cell(data, arg)
    return(rows_to_cells(x, data, arg))
  }
  extent <- axis_extents(data$axes)
  if (length(x) == 1) {
    return(array(x, rep(1L, length(extent))))
  }
  if (is.null(dim(x))) x <- if (length(x) %in% extent) as.array(x) else shape_vector(x, extent)
  modes <- match_modes(x, data$axes, arg)
  x <- match_levels(unclass(x), data, modes, arg)
  if (is.unsorted(modes)) x <- aperm(x, order(modes))
  bare_array(x, replace(rep(1L, length(extent)), sort(modes), dim(x)))
}

check_by_cell <- function(data, arg) {
  check_on_grid(data, paste0("`", arg, "` by cell"), "See ?std_large for what they take.")
}

as_cells <- function(x, data, arg) {
  check_by_cell(data, arg)
  broadcast(align_modes(x, data, arg), axis_extents(data$axes))
}

# Repeats `a` along its dimensions of extent 1.
broadcast <- function(a, extent) {
  if (length(a) == 1) {
    return(array(a, extent))
  }
  if (all(dim(a) == extent)) {
    return(a)
  }
  take(a, Map(function(have, want) rep_len(seq_len(have), want), dim(a), extent))
}

take <- function(a, index) {
  if (identical(unname(index), lapply(unname(dim(a)), seq_len))) {
    return(a)
  }
  do.call(`[`, c(list(quote(a)), unname(index), drop = FALSE))
}

bare_array <- function(x, extent) {
  wanted <- list(dim = as.integer(extent))
  if (!identical(attributes(x), wanted)) attributes(x) <- wanted
  x
}

shape_vector <- function(x, extent) if (length(x) == prod(extent)) array(x, extent) else as.array(x)

# An argument as plain numbers, also if it is a wide table, list, raster or series.
like_input <- function(x, arg) {
  if (!is.list(x) && !isS4(x) && !inherits(x, "zoo")) {
    return(plain_numbers(x))
  }
  tryCatch(observed_output(std_data(x)), error = function(error) {
    abort("`", arg, "` cannot be read as an array. ", conditionMessage(error))
  })
}

is_per_row <- function(x, data) {
  is_long(data) && length(dim(x)) <= 1 && length(x) == length(data$source$observed)
}

# Cells that no row mentions are NA.
rows_to_cells <- function(x, data, arg) {
  cell <- data$source$cell
  placed <- which(!is.na(cell))
  cells <- array(x[NA_integer_], axis_extents(data$axes))
  cells[cell[placed]] <- x[placed]
  kept <- cells[cell[placed]]
  clash <- placed[which(kept != x[placed] | is.na(kept) != is.na(x[placed]))]
  if (length(clash) > 0) {
    abort(
      "`", arg, "` differs between rows ", quote_names(which(cell == cell[clash[1]])),
      ", which are the same cell. Give them one value."
    )
  }
  cells
}

# The mode that each dimension of `x` runs along: by name, or else by the only extents that fit.
match_modes <- function(x, axes, arg) {
  extent <- axis_extents(axes)
  named <- match(names(dimnames(x)) %||% character(length(dim(x))), names(axes))
  fits <- function(modes) all(dim(x) == extent[modes] | dim(x) == 1, modes == named, na.rm = TRUE)
  choices <- if (!anyNA(named) && !anyDuplicated(named)) {
    list(named)
  } else if (length(dim(x)) <= length(axes)) {
    utils::combn(length(axes), length(dim(x)), simplify = FALSE)
  }
  choices <- Filter(fits, choices)
  if (length(choices) == 0) {
    abort(
      "`", arg, "` has extent ", paste(dim(x), collapse = " x "), ", which does not fit the ",
      "modes of the data: ", describe_extents(axes), "."
    )
  }
  if (length(unique(lapply(choices, `[`, dim(x) > 1))) > 1) {
    abort(
      "`", arg, "` could run along more than one choice of modes: ", describe_extents(axes), ". ",
      "Name its dimnames, or give it a dimension for every mode, of extent 1 where it is constant."
    )
  }
  choices[[1]]
}

describe_extents <- function(axes) {
  axes <- visible_axes(axes)
  paste0(names(axes), " (", axis_extents(axes), ")", collapse = " x ")
}

# Puts the levels of `x` in the order of the data, where both have names for them.
match_levels <- function(x, data, modes, arg) {
  index <- lapply(seq_along(modes), function(j) {
    given <- dimnames(x)[[j]]
    if (length(given) <= 1) seq_len(dim(x)[j]) else level_order(given, data, modes[j], arg)
  })
  if (any(vapply(index, is.unsorted, NA))) take(x, index) else x
}

level_order <- function(given, data, mode, arg) {
  own <- data$source$dimnames[[mode]]
  if (identical(unname(given), unname(own))) {
    return(seq_along(given))
  }
  axis <- data$axes[[mode]]
  position <- match(own, given)
  if (is.null(own) || anyNA(position)) position <- match(axis$coords, find_coords(axis, given))
  if (!anyNA(position) && !anyDuplicated(position)) {
    return(position)
  }
  if (!is.null(own)) {
    abort(
      "`", arg, "` calls the levels of mode ", quote_names(axis$name), " ", quote_names(given, 3),
      ", but the data call them ", quote_names(own, 3), ". Make the names agree, or remove them."
    )
  }
  seq_along(given)
}
