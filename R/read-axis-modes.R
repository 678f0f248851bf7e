# Arguments that refer to modes by name or position.

mode_index <- function(which, axes, arg, noun = "mode") {
  known <- names(axes)
  if (!is.null(which) && !is.character(which) && !is.numeric(which)) {
    abort("`", arg, "` must give names or positions, not ", describe_value(which), ".")
  }
  index <- match(which, if (is.character(which)) known else seq_along(known))
  if (anyNA(index)) {
    abort(
      "`", arg, "` refers to ", quote_names(which[is.na(index)]), ", but there is no such ",
      noun, ". The ", noun, "s are ", quote_names(names(visible_axes(axes)), most = 12), "."
    )
  }
  if (anyDuplicated(index)) {
    abort("`", arg, "` refers to ", quote_names(known[index[duplicated(index)]]), " twice.")
  }
  index
}

# A list with an entry for every mode, NULL where `x` has none.
per_mode <- function(x, axes, arg) {
  known <- names(visible_axes(axes))
  given <- names(x) %||% character(length(x))
  unnamed <- which(!nzchar(given))
  if (length(unnamed) > 0 && !length(x) %in% c(length(known), length(axes))) {
    abort(
      "`", arg, "` must name its modes, or have one entry for each of ",
      quote_names(known, most = Inf), "."
    )
  }
  given[unnamed] <- names(axes)[unnamed]
  entries <- stats::setNames(vector("list", length(axes)), names(axes))
  entries[mode_index(given, axes, arg)] <- as.list(x)
  entries
}

# The names of the modes: the user's `modes`, else those of the input, else mode1, mode2, ...
name_modes <- function(levels, modes = NULL) {
  count <- length(levels)
  if (!is.null(modes) && (!is.character(modes) || length(modes) != count)) {
    abort("`modes` must be a character vector with a name for each of the ", count, " modes.")
  }
  given <- modes %||% names(levels) %||% character(count)
  given <- ifelse(is.na(given) | !nzchar(given), paste0("mode", seq_len(count)), given)
  if (anyDuplicated(given)) {
    abort(
      "More than one mode is called ", quote_names(given[duplicated(given)]), ". ",
      "Give distinct names in `modes`."
    )
  }
  unname(given)
}
