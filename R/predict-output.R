# Gives results the shape of the input.

is_long <- function(data) identical(data$source$form, "long")

# The values at own_sites(), as predict() and fitted() return it.
shape_output <- function(data, array) {
  source <- data$source
  if (is_long(data)) {
    return(as.vector(by_observation(data, array)))
  }
  attributes(array) <- if (is.null(source$dim)) {
    list(names = source$dimnames[[1]])
  } else {
    list(dim = source$dim, dimnames = source$dimnames)
  }
  array
}

observed_output <- function(data) {
  if (is_long(data)) data$source$observed else shape_output(data, holding(data)$piece(data)$values)
}

# The input's values in its own order, with NA in its gaps.
input_values <- function(data) data$source$observed %||% by_observation(data, data$values)

# The input again, with the values `fitted` at own_sites() in its gaps or `everywhere`, but for
# those left `open`. If they are errors, the observed values are `exact`, and get 0.
fill_input <- function(data, fitted, everywhere = FALSE, exact = FALSE, open = NULL) {
  values <- by_observation(data, fitted)
  if (!everywhere) {
    observed <- input_values(data)
    gaps <- which(is.na(observed))
    values <- replace(if (exact) 0 * observed else observed, gaps, values[gaps])
  }
  if (length(open) > 0) values[open] <- NA
  write_form(data$source$form, data$source$template, values)
}
