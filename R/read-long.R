# Long tables: a row per observation, a column per mode.

read_long <- function(x, value, modes) {
  value <- value_column(x, value, modes)
  guessed <- is.null(modes)
  modes <- if (guessed) setdiff(used_columns(x), value) else column_index(x, modes, "modes")
  if (length(modes) == 0 || value %in% modes) {
    abort("`modes` must give at least one column of `x`, and not the column `value`.")
  }
  observed <- x[[value]]
  check_column(x, value)
  check_numbers(observed, paste("Column", quote_names(names(x)[value])))
  columns <- lapply(stats::setNames(modes, names(x)[modes]), index_column, x, observed)
  names(columns) <- name_modes(columns)
  index <- lapply(columns, `[[`, "index")
  levels <- lapply(columns, `[[`, "levels")
  layout <- new_layout(observed, levels,
    index = index, pooled = seq_along(modes), unordered = which(vapply(levels, is.character, NA)),
    template = list(table = x, value = value)
  )
  for (j in if (guessed) modes[place_names(names(x)[modes], place_patterns["sphere"])]) {
    check_numbers(x[[j]], paste("Column", quote_names(names(x)[j])))
  }
  if (guessed) do.call(check_all_modes, with_stations(layout)[c("index", "extent")])
  layout
}

write_long <- function(template, values) {
  x <- template$table
  x[[template$value]] <- write_array(attributes(x[[template$value]]), values)
  x
}

default_value <- function(x) which(names(x) %in% c("value", "Value", "Freq"))

value_column <- function(x, value, modes) {
  if (!is.null(value)) {
    if (length(value) != 1) abort("`value` must give one column, not ", describe_value(value), ".")
    return(column_index(x, value, "value"))
  }
  left <- setdiff(seq_along(x), column_index(x, modes, "modes"))
  if (length(left) != 1) left <- intersect(left, default_value(x))
  if (length(left) != 1) abort_unknown_table(x)
  left
}

column_index <- function(x, which, arg) {
  mode_index(which, lapply(x, function(column) list()), arg, noun = "column")
}

check_column <- function(x, j) {
  if (!is.null(dim(x[[j]])) && length(x[[j]]) != nrow(x) || inherits(x[[j]], c("list", "sfc"))) {
    abort(
      "Column ", quote_names(names(x)[j]), " holds more than one value per row. ",
      "Give the columns that are modes in `modes`."
    )
  }
}

# A column's distinct entries, in an order that depends on neither the rows nor the locale.
index_column <- function(j, x, observed) {
  check_column(x, j)
  column <- x[[j]]
  if (inherits(column, "POSIXlt")) column <- as.POSIXct(column)
  levels <- column[!duplicated(column) & !is.na(column)]
  if (is.character(levels) || is.factor(levels)) levels <- levels[nzchar(trim(levels))]
  levels <- levels[order(if (is.character(levels)) enc2utf8(levels) else levels, method = "radix")]
  index <- match(unclass(column), unclass(levels))
  lost <- which(is.na(index) & !is.na(observed))
  if (length(lost) > 0) {
    abort(
      "Column ", quote_names(names(x)[j]), " is empty in row ", lost[1], ", which has a value. ",
      "Fill it in or drop the row, or, if the column is not a mode, leave it out of `modes`."
    )
  }
  list(levels = levels, index = index)
}

# A row number, a second measurement or a subject's group is not a mode. Such columns add nothing
# to the address of a row, and leave a well-filled grid once they are gone.
check_all_modes <- function(index, extent) {
  rows <- stats::complete.cases(index)
  index <- lapply(index[extent > 1], `[`, rows)
  extent <- stats::setNames(extent[extent > 1], names(index))
  if (length(index) < 3 || count_cells(index) > prod(extent) / 2) {
    return(invisible())
  }
  kept <- addressing_columns(index, extent)
  filled <- length(kept) >= 2 && count_cells(index[kept]) >= 0.05 * prod(extent[kept])
  if (filled && length(kept) < length(index)) {
    abort(
      "Not every column looks like a mode: the rows already form a grid without ",
      quote_names(setdiff(names(index), kept)), ". Say which are modes, as in `modes = c(",
      quote_names(kept, most = Inf), ")`, or name them all there if they are."
    )
  }
}

addressing_columns <- function(index, extent) {
  kept <- names(index)[extent < 0.9 * length(index[[1]])]
  cells <- count_cells(index[kept])
  for (name in kept[order(extent[kept], seq_along(kept), decreasing = TRUE)]) {
    others <- setdiff(kept, name)
    if (count_cells(index[others]) == cells) kept <- others
  }
  kept
}

# The number of distinct rows. Renumbering once the keys grow large keeps them exact.
count_cells <- function(index) {
  combine <- function(key, level) {
    if (max(key, 1) * max(level, 1) > 2^52) key <- as.double(match(key, unique(key)))
    key + (level - 1) * max(key, 1)
  }
  sum(!duplicated(Reduce(combine, index, 1)))
}
