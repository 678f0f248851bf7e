# The series of zoo and xts. A tsibble is a long table: see read-long.R.

read_zoo <- function(x) {
  check_installed(if (inherits(x, "xts")) "xts" else "zoo", "to read its series")
  values <- zoo::coredata(x)
  check_numbers(values, "`x`")
  levels <- list(time = zoo::index(x), series = colnames(x))
  modes <- seq_len(min(NCOL(x), 2))
  new_layout(values, levels[modes], c(NROW(x), NCOL(x))[modes],
    labels = if (NCOL(x) > 1 && is.null(colnames(x))) 2, template = attributes(x)
  )
}
