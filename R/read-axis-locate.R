# Turns the user's points and grids into coordinates.

axis_coords <- function(axis, values, arg) {
  where <- paste0("`", arg, "` for mode ", quote_names(axis$name))
  values <- plain_levels(values)
  if (is_ordered(axis)) values <- in_unit(values, axis$units, where)
  if (!is.atomic(values)) {
    abort(where, " must be a vector, not ", describe_value(values), ".")
  }
  if (anyNA(values)) {
    abort(where, " has a missing value, at position ", which(is.na(values))[1], ".")
  }
  coords <- find_coords(axis, values)
  lost <- !is.finite(coords)
  if (any(lost)) {
    abort(where, " has ", quote_names(unique(values[lost])), ", ", describe_expected(axis), ".")
  }
  if (axis$kind == "label") check_unshared(axis, coords, where)
  coords
}

describe_expected <- function(axis) {
  if (axis$kind == "label") {
    return(paste("which the data do not have. The labels are", quote_names(axis$values)))
  }
  paste("but the mode takes", if (is.object(axis$values)) "dates or times" else "finite numbers")
}

check_unshared <- function(axis, coords, where) {
  shared <- intersect(which(duplicated(axis$values, fromLast = TRUE)), coords)
  if (length(shared) > 0) {
    abort(
      where, " has ", quote_names(axis$values[shared]), ", which labels more than one level. ",
      "Make the labels in the data distinct, as make.unique() does."
    )
  }
}

# NA where a value does not belong on the axis.
find_coords <- function(axis, values) {
  if (axis$kind == "label") {
    return(as.double(label_positions(axis$values, values)))
  }
  if (is.character(values) || is.factor(values)) {
    text <- as.character(values)
    distinct <- unique(text)
    return(text_coords(axis, trim(distinct))[match(text, distinct)])
  }
  if (inherits(values, c("Date", "POSIXt"))) {
    return(time_coords(axis, values))
  }
  if (is_coordinate(values)) as.double(values) else rep(NA_real_, length(values))
}

# Numbers match labels that are numbers, and otherwise count the levels. Text need not have
# the spaces that a file left around a label.
label_positions <- function(labels, values) {
  if (!is.numeric(values)) {
    position <- match(as.character(values), labels)
    lost <- which(is.na(position))
    if (length(lost) > 0) position[lost] <- match(trim(values[lost]), trim(labels))
    return(position)
  }
  numbers <- text_numbers(drop_name_prefix(labels))
  if (all(is.na(numbers))) match(values, seq_along(labels)) else match(signif(values, 15), numbers)
}

text_coords <- function(axis, text) {
  if (!is.object(axis$values)) {
    return(text_numbers(drop_unit(erase("^X", replace(text, matches("^X[.]", text), NA)))))
  }
  zone <- if (inherits(axis$values, "Date")) "UTC" else attr(axis$values, "tzone") %||% ""
  coordinate_number(text_times(text, zone))
}

time_coords <- function(axis, values) {
  if (!is.object(axis$values)) {
    return(rep(NA_real_, length(values)))
  }
  by_clock <- inherits(axis$values, "Date") || isTRUE(axis$clock)
  if (inherits(values, "Date")) {
    return(if (by_clock) as.double(values) else find_coords(axis, format(values)))
  }
  coordinate_number(if (by_clock) as.POSIXct(as.POSIXlt(values), tz = "UTC") else values)
}

# The inverse of axis_coords().
axis_values <- function(axis, coords) {
  if (axis$kind == "label") {
    return(axis$values[coords])
  }
  if (inherits(axis$values, "POSIXct")) {
    return(.POSIXct(round(coords * seconds_per_day, 5), attr(axis$values, "tzone")))
  }
  if (inherits(axis$values, "Date")) .Date(coords) else coords
}

# The axes of `data`, with those that `grid` mentions moved to its coordinates.
locate_grid <- function(data, grid) {
  check_list_by_mode(grid, "grid")
  Map(move_axis, data$axes, per_mode(grid, data$axes, "grid"))
}

move_axis <- function(axis, values) {
  if (is.null(values)) {
    return(axis)
  }
  if (length(values) == 0) {
    abort("`grid` for mode ", quote_names(axis$name), " is empty. Give at least one value.")
  }
  coords <- axis_coords(axis, values, "grid")
  axis$values <- axis_values(axis, coords)
  axis$coords <- coords
  axis
}

check_list_by_mode <- function(x, arg) {
  if (!is.null(x) && !is.list(x)) {
    abort(
      "`", arg, "` must be a list by mode, such as list(time = 1:10), not ", describe_value(x), "."
    )
  }
}
