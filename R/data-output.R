# Gives results the shape of the input.

is_long <- function(data) identical(data$source$form, "long")

# An array over the whole grid, as predict() and fitted() return it.
shape_output <- function(data, array) {
  source <- data$source
  if (is_long(data)) {
    return(as.vector(array[source$cell]))
  }
  attributes(array) <- if (is.null(source$dim)) {
    list(names = source$dimnames[[1]])
  } else {
    list(dim = source$dim, dimnames = source$dimnames)
  }
  array
}

observed_output <- function(data) {
  if (is_long(data)) data$source$observed else shape_output(data, data$values)
}

# The input again, with the entries of the grid `fitted` in its gaps or `everywhere`.
fill_input <- function(data, fitted, everywhere = FALSE) {
  source <- data$source
  by_observation <- function(grid) if (is.null(source$cell)) grid else grid[source$cell]
  values <- by_observation(fitted)
  if (!everywhere) {
    observed <- source$observed %||% by_observation(data$values)
    gaps <- which(is.na(observed))
    values <- replace(observed, gaps, values[gaps])
  }
  write_form(source$form, source$template, values)
}
