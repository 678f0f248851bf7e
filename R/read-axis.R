# An axis describes one mode: its `name`, its `kind`, its `values` as the user knows them and
# the `coords` at which bases are evaluated (days for dates and times, positions for labels).

seconds_per_day <- 86400

label_axis <- function(name, values) {
  list(
    name = name, kind = "label", values = label_text(values), coords = as.double(seq_along(values))
  )
}

ordered_axis <- function(name, values) {
  values <- plain_levels(values)
  if (!is_coordinate(values)) {
    abort(
      "The coordinates of mode ", quote_names(name), " must be numbers, dates or times, not ",
      describe_value(values), ". Give them in `coords`, or list the mode in `labels`."
    )
  }
  axis <- list(name = name, kind = "ordered", values = plain_coordinate(values))
  axis$coords <- coordinate_number(axis$values)
  if (!all(is.finite(axis$coords))) {
    abort("The coordinates of mode ", quote_names(name), " must be finite and not NA.")
  }
  axis$units <- unit_of(values)
  axis
}

# The second mode of a plain vector, which the user never sees.
hidden_axis <- function(taken) {
  name <- make.unique(c(taken, "mode2"))[length(taken) + 1]
  c(label_axis(name, 1), hidden = TRUE)
}

visible_axes <- function(axes) Filter(function(axis) is.null(axis$hidden), axes)

axis_extents <- function(axes) lengths(lapply(axes, `[[`, "coords"), use.names = FALSE)

is_coordinate <- function(x) inherits(x, c("Date", "POSIXt", "difftime")) || is.numeric(x)

plain_coordinate <- function(x) {
  if (inherits(x, "POSIXt")) {
    x <- as.POSIXct(x)
    return(.POSIXct(as.double(x), attr(x, "tzone")[1]))
  }
  if (inherits(x, "Date")) .Date(as.double(x)) else as.double(x)
}

coordinate_number <- function(x) {
  if (inherits(x, "POSIXt")) as.double(x) / seconds_per_day else as.double(x)
}

# Numbers are written in full, since as.character() turns subject 100000 into "1e+05".
label_text <- function(x) {
  if (is.double(x) && !is.object(x)) sprintf("%.15g", x) else as.character(x)
}

# The axis for one mode's dimnames, or for the distinct entries of a table's `column`.
read_axis <- function(name, levels, column = FALSE) {
  values <- if (is.character(levels)) read_text(levels, name) else levels
  if (is.factor(levels) || is.logical(levels)) values <- NULL
  if (is.null(values) || are_identifiers(values, name, column)) {
    return(label_axis(name, levels))
  }
  check_not_codes(values, name)
  if (is.character(levels)) check_exact(values, levels, name)
  axis <- ordered_axis(name, values)
  # Times written without a zone are readings of a clock, whatever zone the user works in.
  if (is.character(levels) && inherits(values, "POSIXct")) axis$clock <- !any(has_zone(levels))
  axis
}

# The axis that the user's `coords` put in place of `axis`. Names, if any, say which level is which.
replace_axis <- function(axis, values, by_name = FALSE) {
  values <- stats::setNames(plain_levels(values), if (is.atomic(values)) names(values))
  position <- match(as.character(axis$values), names(values))
  if (!anyNA(position) && !anyDuplicated(position)) {
    values <- values[position]
  } else if (by_name || length(values) != length(axis$coords)) {
    abort(
      "`coords` for mode ", quote_names(axis$name), " must have one value for each of its ",
      length(axis$coords), " levels", if (by_name) ", named by level", ": ",
      quote_names(axis$values), "."
    )
  }
  if (is.character(values) || is.factor(values)) {
    return(read_axis(axis$name, values))
  }
  ordered_axis(axis$name, values)
}

check_distinct <- function(axis) {
  repeated <- if (is_ordered(axis)) anyDuplicated(axis$coords) else 0
  if (repeated > 0) {
    abort(
      "Mode ", quote_names(axis$name), " has the coordinate ", format(axis$values[repeated]),
      " more than once. Give distinct `coords`, list the mode in `labels`, or pass repeated ",
      "measurements as a long table."
    )
  }
  axis
}

is_ordered <- function(axis) axis$kind == "ordered"

# The distances between neighbouring levels. This is called often, and most axes are in order.
axis_steps <- function(axis) {
  coords <- if (is.unsorted(axis$coords)) sort(axis$coords) else axis$coords
  coords[-1] - coords[-length(coords)]
}
