#' Read data for a fit
#'
#' @param x The data.
#' @param value,modes,labels,coords,weights,exclude How to read them.
#' @param ... Must be empty.
#' @return An object of class `"std_data"`.
#' @export
std_data <- function(x, value = NULL, modes = NULL, labels = NULL, ...,
                     coords = NULL, weights = NULL, exclude = NULL) {
  check_dots_empty(...)
  check_list_by_mode(coords, "coords")
  if (inherits(x, "std_data")) {
    if (!is.null(value) || !is.null(modes)) {
      abort("`x` has already been read. Give `value` and `modes` to the first call of std_data().")
    }
    if (all(vapply(list(labels, coords, weights, exclude), is.null, NA))) {
      return(x)
    }
    data <- x
  } else {
    form <- input_form(x, value, modes)
    data <- grid_data(read_form(form, x, value, modes), form, labels, coords)
  }
  data$axes <- settle_axes(data, labels, coords)
  data <- add_weights(add_exclusions(data, exclude), weights)
  check_observed(data)
  if (is_long(data)) pool_rows(data) else data
}

settle_axes <- function(data, labels, coords) {
  axes <- data$axes
  coords <- per_mode(coords, axes, "coords")
  for (mode in settled_modes(axes, labels, coords)) {
    axis <- axes[[mode]]
    axes[[mode]] <- if (is.null(coords[[mode]])) {
      label_axis(axis$name, axis$values)
    } else {
      replace_axis(axis, coords[[mode]], by_name = mode %in% data$source$unordered)
    }
  }
  lapply(axes, check_distinct)
}
