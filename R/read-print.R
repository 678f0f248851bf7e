#' @export
print.std_data <- function(x, ...) {
  axes <- visible_axes(x$axes)
  writeLines(holding(x)$headline(x))
  cat(paste0("  ", format(names(axes)), "  ", vapply(axes, describe_mode, ""), "\n"), sep = "")
  if (!is.null(x$scatter)) {
    cat("Repeated cells pool", format_count(sum(!is.na(x$source$observed))), "rows.\n")
  } else if (!is.null(x$weights)) {
    cat("The cells are weighted.\n")
  }
  invisible(x)
}

format_count <- function(n) formatC(n, format = "f", digits = 0, big.mark = ",")

describe_mode <- function(axis) {
  gaps <- sorted_gaps(axis$coords)
  detail <- if (axis$kind == "label") {
    paste0(": ", quote_names(axis$values, most = 3))
  } else if (length(gaps) > 1 && max(gaps) > 1.05 * min(gaps)) {
    ", unevenly spaced"
  }
  paste0(describe_axis(axis), detail)
}
