# Runs of missing values that are too long for std_impute() to fill.

# A list by mode of the longest run to fill, NULL where there is no limit.
gap_limits <- function(max_gap, axes) {
  if (!is.numeric(max_gap) || !isTRUE(length(max_gap) > 0 & all(max_gap >= 0))) {
    abort("`max_gap` must be NULL or numbers of at least 0, not ", describe_value(max_gap), ".")
  }
  if (length(max_gap) == 1 && is.null(names(max_gap))) names(max_gap) <- running_mode(axes)
  limits <- per_mode(max_gap, axes, "max_gap")
  for (axis in Filter(Negate(is_ordered), axes[lengths(limits) > 0])) {
    abort("Mode ", quote_names(axis$name), " has labels, so `max_gap` cannot run along it.")
  }
  limits
}

# The only ordered mode, or else the only one of times.
running_mode <- function(axes) {
  modes <- Filter(is_ordered, axes)
  times <- Filter(function(axis) is.object(axis$values) || tolower(axis$name) == "time", modes)
  if (length(modes) > 1 && length(times) == 1) modes <- times
  if (length(modes) == 0) abort("`max_gap` needs an ordered mode, but every mode has labels.")
  if (length(modes) > 1) {
    abort(
      "`max_gap` could run along any of ", quote_names(names(modes)), ". Name the mode, as in ",
      "`max_gap = c(", deparse(as.name(names(modes)[1]), backtick = TRUE), " = 3)`."
    )
  }
  names(modes)
}

# The positions, among the input's values, of those in a run beyond the `limits`.
long_gaps <- function(data, limits) {
  missing <- is.na(input_values(data))
  at <- input_coords(data)
  excluded <- if (is.null(data$exclude)) FALSE else by_observation(data, data$exclude)
  placed <- which(stats::complete.cases(at) & !excluded)
  at <- lapply(at, `[`, placed)
  unlist(lapply(which(lengths(limits) > 0), function(k) {
    placed[run_lengths(at, k, missing[placed]) > limits[[k]]]
  }), use.names = FALSE)
}

# By mode, the coordinate of each of the input's values.
input_coords <- function(data) {
  if (is_scattered(data)) {
    return(unname(data$source$at))
  }
  levels <- arrayInd(data$source$cell %||% seq_along(data$values), dim(data$values))
  lapply(seq_along(data$axes), function(k) data$axes[[k]]$coords[levels[, k]])
}

# For each value, the number of missing cells in its run along mode k, or 0 if its cell is observed.
run_lengths <- function(at, k, missing) {
  sorting <- do.call(order, c(at[-k], at[k], list(missing), method = "radix"))
  changes <- function(x) c(TRUE, x[-1] != x[-length(x)])
  new_fibre <- Reduce(`|`, lapply(at[-k], function(x) changes(x[sorting])))
  new_cell <- new_fibre | changes(at[[k]][sorting])
  # Among repeated rows an observed one comes first, and speaks for the cell.
  empty <- missing[sorting][new_cell]
  run <- cumsum(new_fibre[new_cell] | changes(empty))
  by_cell <- empty * tabulate(run)[run]
  replace(sorting, sorting, by_cell[cumsum(new_cell)])
}
