# Wide tables, which are matrices held in a data frame, and how to tell them from long ones.

table_form <- function(x, value, modes) {
  if (any(dim(x) == 0)) {
    abort("`x` has no rows or no columns. If it came from a file, check the reader's `sep`.")
  }
  long <- !is.null(value) || length(default_value(x)) > 0 || names_columns(modes, x)
  if (long) {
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
    "If it is a matrix, read it with read.csv(file, row.names = 1), or pass as.matrix(x)."
  )
}

has_row_names <- function(x) .row_names_info(x) > 0

are_coordinate_names <- function(names) mean(matches("^X?[-+.]?[0-9]", names)) > 1 / 2

# The row names are in the first column, as in a tibble or when `row.names = 1` was left out.
has_row_column <- function(x) {
  !has_row_names(x) && ncol(x) > 2 && !anyDuplicated(x[[1]]) &&
    !are_coordinate_names(names(x)[1]) && are_coordinate_names(names(x)[-1])
}

# Row names alone prove nothing, since a long table gets them when rows are dropped or sorted.
is_labelled_matrix <- function(x) {
  if (!has_row_names(x) || are_coordinate_names(names(x))) {
    return(has_row_names(x))
  }
  repeats <- vapply(x, function(column) !anyNA(column) && mean(duplicated(column)) >= 1 / 2, NA)
  grid_like <- ncol(x) <= 8 && sum(repeats) >= max(2, ncol(x) / 2)
  !grid_like && (ncol(x) > 2 || is.character(attr(x, "row.names")))
}

read_wide <- function(x) {
  inner <- if (has_row_column(x)) seq_along(x)[-1] else seq_along(x)
  for (j in inner) {
    check_column(x, j)
    check_numbers(x[[j]], paste("Column", quote_names(names(x)[j])))
  }
  levels <- list(row.names(x), names(x)[inner])
  if (has_row_column(x)) {
    levels[[1]] <- if (is.factor(x[[1]])) as.character(x[[1]]) else x[[1]]
    if (!names(x)[1] %in% c("", "X", "...1")) names(levels) <- c(names(x)[1], "")
  }
  new_layout(unlist(.subset(x, inner), use.names = FALSE), levels,
    template = list(table = x, inner = inner),
    shape = list(c(nrow(x), length(inner)), lapply(levels, label_text))
  )
}

write_wide <- function(template, values) {
  x <- template$table
  column <- rep(seq_along(template$inner), each = nrow(x))
  x[template$inner] <- unname(split(as.vector(values), column))
  x
}
