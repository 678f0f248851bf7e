# A data.table changes in place, and keeps an index of its columns.

# A table that later changes to `x` do not reach, and the reverse.
detached_table <- function(x) {
  if (!inherits(x, "data.table")) {
    return(x)
  }
  check_installed("data.table", "to copy its tables")
  data.table::copy(x)
}

# The table with a list of `columns` at `where`, which are positions or names.
set_columns <- function(x, where, columns) {
  x <- detached_table(x)
  if (inherits(x, "data.table")) {
    if (is.numeric(where)) where <- as.integer(where)
    return(data.table::set(x, j = where, value = unname(columns)))
  }
  x[where] <- unname(columns)
  x
}
