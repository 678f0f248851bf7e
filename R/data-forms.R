# The forms of input. Each has a reader, from the input to a layout (see data-grid.R), and a
# writer, from the layout's template and a value for each of its observations back to the input.

input_form <- function(x, value = NULL, modes = NULL) {
  if (!is.null(x) && is.atomic(x) && (!is.object(x) || inherits(x, plain_classes))) {
    return("array")
  }
  abort(
    "`x` must be an array, a data frame, a list of matrices or one of the classes in ?std_data, ",
    "not ", describe_value(x), "."
  )
}

# Other classes may keep their coordinates, or their meaning, where we would not look.
plain_classes <- c("array", "matrix", "table", "ts", "AsIs")

read_form <- function(form, x, value = NULL, modes = NULL) {
  layout <- read_array(x)
  names(layout$levels) <- name_modes(layout$levels, modes)
  layout
}
