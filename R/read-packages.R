# The classes of rTensor, eemR and albatross. None needs its package to be attached.

read_tensor <- function(x) {
  layout <- read_array(x@data)
  layout$template <- x
  layout
}

write_tensor <- function(template, values) {
  template@data <- write_array(attributes(template@data), values)
  template
}

read_eem <- function(x) {
  levels <- list(emission = x$em, excitation = x$ex)
  if (!identical(dim(x$x), lengths(levels, use.names = FALSE))) {
    abort("The matrix of an eem must have a row for each of `em` and a column for each of `ex`.")
  }
  check_numbers(x$x, "`x`")
  new_layout(x$x, levels, template = x)
}

write_eem <- function(template, values) {
  template$x <- write_array(attributes(template$x), values)
  template
}

read_eemlist <- function(x) {
  samples <- vapply(unclass(x), function(eem) as.character(eem$sample), "", USE.NAMES = FALSE)
  layout <- read_list(unclass(x), samples, labelled = TRUE)
  layout$template$attributes <- attributes(x)
  layout
}

read_feem <- function(x) {
  layout <- read_array(x)
  layout$levels[1:2] <- attributes(x)[c("emission", "excitation")]
  names(layout$levels) <- c("emission", "excitation", "sample")[seq_along(layout$levels)]
  if (inherits(x, "feemcube")) layout$labels <- 3
  layout
}
