# The forms of input. Each has a reader, from the input to a layout (see read-grid.R), and a
# writer, from the layout's template and a value for each of its observations back to the input.

# The two readers that take more arguments than `x` are called by read_form().
form_handlers <- function(form) {
  switch(form,
    array = list(read = read_array, write = write_array),
    long = list(write = write_long),
    wide = list(read = read_wide, write = write_wide),
    list = list(read = read_list, write = write_list),
    zoo = list(read = read_zoo, write = write_array),
    Tensor = list(read = read_tensor, write = write_tensor),
    funData = list(read = read_fundata, write = write_fundata),
    irregFunData = list(read = read_irregular, write = write_irregular),
    multiFunData = list(read = read_multifundata, write = write_multifundata),
    fd = list(read = read_fd, write = write_fd),
    stars = list(write = write_stars),
    SpatRaster = list(read = read_raster, write = write_raster),
    eem = list(read = read_eem, write = write_eem),
    eemlist = list(read = read_eemlist, write = write_list),
    feem = ,
    feemcube = list(read = read_feem, write = write_array)
  )
}

package_classes <- c(
  "Tensor", "funData", "irregFunData", "multiFunData", "fd", "stars", "SpatRaster", "eem",
  "eemlist", "feem", "feemcube", "zoo"
)

# Other classes may keep their coordinates, or their meaning, where we would not look.
plain_arrays <- c("array", "matrix", "table", "ts", "AsIs", "by", "units", "integer64")
plain_lists <- c("list", "AsIs", "by", "array", "matrix", "listof", "vctrs_list_of")

is_plain <- function(x) {
  if (is.list(x)) {
    return(class(x)[1] %in% plain_lists)
  }
  !is.null(x) && is.atomic(x) && (!is.object(x) || inherits(x, plain_arrays))
}

input_form <- function(x, value = NULL, modes = NULL) {
  known <- package_classes[inherits(x, package_classes, which = TRUE) > 0]
  if (length(known) > 0) {
    return(known[1])
  }
  if (is.data.frame(x)) {
    return(table_form(x, value, modes))
  }
  if (!is_plain(x)) {
    abort(
      "`x` must be an array, a data frame, a list of matrices or one of the classes in ",
      "?std_data, not ", describe_value(x), "."
    )
  }
  if (is.list(x)) "list" else "array"
}

read_form <- function(form, x, value = NULL, modes = NULL, ignored = NULL) {
  x <- detached_table(x)
  if (form == "long") {
    return(read_long(x, value, modes, ignored))
  }
  if (!is.null(value) && form != "stars") {
    abort(
      "`value` names a column of a long table, but `x` is not a table. ",
      "For a list of long tables, bind them into one with a column for the sample."
    )
  }
  layout <- if (form == "stars") read_stars(x, value) else form_handlers(form)$read(x)
  names(layout$levels) <- name_modes(layout$levels, modes)
  layout
}

write_form <- function(form, template, values) form_handlers(form)$write(template, values)
