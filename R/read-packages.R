# The classes of rTensor, funData, eemR and albatross. None needs its package to be attached.

read_tensor <- function(x) {
  layout <- read_array(x@data)
  layout$template <- x
  layout
}

write_tensor <- function(template, values) {
  template@data <- write_array(attributes(template@data), values)
  template
}

read_fundata <- function(x) {
  levels <- c(list(sample = dimnames(x@X)[[1]]), name_argvals(x@argvals))
  check_numbers(x@X, "`x`")
  new_layout(x@X, levels, dim(x@X), labels = 1, template = x)
}

name_argvals <- function(argvals) {
  if (is.null(names(argvals))) {
    names(argvals) <- paste0("argvals", if (length(argvals) > 1) seq_along(argvals))
  }
  argvals
}

write_fundata <- function(template, values) {
  template@X <- write_array(attributes(template@X), values)
  template
}

read_irregular <- function(x) {
  points <- unlist(x@argvals, use.names = FALSE)
  levels <- list(
    sample = names(x@X) %||% as.character(seq_along(x@X)), argvals = sort(unique(points))
  )
  new_layout(unlist(x@X, use.names = FALSE), levels,
    index = list(rep(seq_along(x@X), lengths(x@X)), match(points, levels$argvals)),
    labels = 1, pooled = 2, template = x
  )
}

write_irregular <- function(template, values) {
  pieces <- split_by_count(values, lengths(template@X))
  template@X[] <- Map(write_array, lapply(template@X, attributes), pieces)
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
