# Wide tables, which are matrices held in a data frame, and how to tell them from long ones.

table_form <- function(x, value, modes) {
  if (nrow(x) == 0 || ncol(x) + has_row_names(x) < 2) {
    abort(
      "The table `x` has ", nrow(x), " rows and ", ncol(x), " columns, which is too few. ",
      "If it came from a file, check the reader's `sep`."
    )
  }
  long <- !is.null(value) || length(default_value(x)) > 0 || names_columns(modes, x)
  if (long || inherits(x, c("sf", "tbl_ts"))) {
    return("long")
  }
  if (!has_row_column(x) && !is_labelled_matrix(x)) abort_unknown_table(x)
  "wide"
}

names_columns <- function(modes, x) {
  is.numeric(modes) || any(modes %in% if (has_row_column(x)) names(x)[-1] else names(x))
}

abort_unknown_table <- function(x) {
  abort(
    "It is not clear how to read the table `x`, whose columns are ", quote_names(names(x)), ". ",
    "If it has a row per observation, give the column of measurements as `value`. ",
    "If it is a matrix whose first column names the rows, read it with ",
    "read.csv(file, row.names = 1). If every column holds measurements, pass as.matrix(x)."
  )
}

has_row_names <- function(x) .row_names_info(x) > 0

are_coordinate_names <- function(names) sum(starts_like_number(names)) > length(names) / 2

# What read.csv() and readr call a column that has no name.
is_blank_name <- function(names) matches("^(X|X[.][0-9]+|[.]{3}[0-9]+)?$", names)

# All but the nameless, empty columns that trailing separators leave behind.
used_columns <- function(x) {
  last <- ncol(x)
  while (last > 1 && is_blank_name(names(x)[last]) && all(is.na(x[[last]]))) last <- last - 1
  seq_len(last)
}

# The row names are in the first column, as in a tibble or when `row.names = 1` was left out.
has_row_column <- function(x) {
  !has_row_names(x) && ncol(x) > 2 && !are_coordinate_names(names(x)[1]) &&
    are_coordinate_names(names(x)[used_columns(x)[-1]]) && !anyDuplicated(x[[1]][used_rows(x)])
}

# All but the rows that have neither a name in the first column nor a value.
used_rows <- function(x) {
  nameless <- which(is.na(x[[1]]) | !nzchar(trim(x[[1]])))
  is_empty <- function(i) all(vapply(.subset(x, -1), function(column) is.na(column[i]), NA))
  setdiff(seq_len(nrow(x)), Filter(is_empty, nameless))
}

# Row names alone prove nothing, since a long table gets them when rows are dropped or sorted.
# But a long table has few columns, and most often repeats its coordinates.
is_labelled_matrix <- function(x) {
  if (!has_row_names(x) || are_coordinate_names(names(x)) || ncol(x) > 8) {
    return(has_row_names(x))
  }
  repeats <- vapply(x, function(column) !anyNA(column) && mean(duplicated(column)) >= 1 / 2, NA)
  rows <- attr(x, "row.names")
  if (is.character(rows)) {
    return(sum(repeats) < max(2, ncol(x) / 2))
  }
  ncol(x) > 2 && !any(repeats) && !are_leftover_rows(rows)
}

# What is left of 1, 2, 3, ... once rows have been dropped or shuffled.
are_leftover_rows <- function(rows) {
  length(unique(diff(rows))) > 1 && min(rows) >= 1 && min(rows) <= 5 * mean(sorted_gaps(rows))
}

read_wide <- function(x) {
  inner <- setdiff(used_columns(x), if (has_row_column(x)) 1)
  for (j in inner) {
    check_column(x, j)
    check_numbers(x[[j]], paste("Column", quote_names(names(x)[j])))
  }
  rows <- if (has_row_column(x)) used_rows(x) else seq_len(nrow(x))
  levels <- list(row.names(x), names(x)[inner])
  if (has_row_column(x)) {
    levels[[1]] <- (if (is.factor(x[[1]])) as.character(x[[1]]) else plain_levels(x[[1]]))[rows]
    if (!is_blank_name(names(x)[1])) names(levels) <- c(names(x)[1], "")
  }
  columns <- lapply(.subset(x, inner), function(column) plain_numbers(column)[rows])
  new_layout(unlist(columns, use.names = FALSE), levels,
    template = list(table = x, inner = inner, blank = setdiff(seq_len(nrow(x)), rows)),
    shape = list(c(length(rows), length(inner)), lapply(levels, label_text))
  )
}

write_wide <- function(template, values) {
  x <- template$table
  cells <- matrix(NA_real_, nrow(x), length(template$inner))
  cells[setdiff(seq_len(nrow(x)), template$blank), ] <- values
  own <- lapply(.subset(x, template$inner), attributes)
  set_columns(x, template$inner, Map(write_array, own, split(cells, col(cells))))
}
