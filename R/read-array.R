# Arrays, matrices, vectors, tables and time series.

read_array <- function(x) {
  check_numbers(x, "`x`")
  own <- if (is.null(dim(x))) list(names(x)) else dimnames(x)
  extent <- dim(x) %||% length(x)
  levels <- own %||% vector("list", length(extent))
  if (is.null(names(levels))) names(levels) <- names(dim(x))
  if (stats::is.ts(x)) levels[[1]] <- as.double(stats::time(x))
  new_layout(x, levels, extent, template = attributes(x), shape = list(dim(x), own))
}

# Results are doubles, whatever the input was.
write_array <- function(template, values) {
  if ("integer64" %in% template[["class"]]) template[["class"]] <- NULL
  attributes(values) <- template
  values
}

check_numbers <- function(x, what) {
  if (is.logical(x) || is.numeric(x)) {
    return(invisible())
  }
  if (!is.character(x) && !is.factor(x)) {
    abort(what, " must hold numbers, not values of class ", quote_names(class(x[0])[1]), ".")
  }
  text <- erase("^[ \t]+|[ \t]+$", unique(as.character(x)))
  strays <- text[!is.na(text) & nzchar(text) & is.na(text_numbers(text))]
  abort(
    what, " must hold numbers, but it holds text",
    if (length(strays) > 0) paste0(", such as ", quote_names(utils::head(strays, 3))), ". ",
    "If it came from a file, check the reader's `sep`, `dec`, `skip`, `na.strings` and ",
    "`strip.white`."
  )
}

# The names of `coords`, if it has one for every mode and `x` has none of its own.
modes_from_coords <- function(x, coords) {
  given <- names(coords)
  own <- c(names(dimnames(x)), names(dim(x)))
  complete <- length(given) == max(length(dim(x)), 1) && !any(matches("^(mode[0-9]+)?$", given))
  if (complete && !any(nzchar(own))) given
}
