# The curves and images of funData and fda.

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
  samples <- names(x@argvals) %||% names(x@X) %||% as.character(seq_along(x@X))
  levels <- list(sample = samples, argvals = sort(unique(points)))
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

# The elements are stacked along `variable`. They share their samples, by position.
read_multifundata <- function(x) {
  parts <- lapply(x@.Data, read_fundata)
  domains <- lapply(parts, function(part) lapply(part$levels[-1], range))
  if (length(unique(lengths(domains))) > 1) {
    abort(
      "The elements of `x` have domains of different dimensions, as curves and images do, so ",
      "they form no one array. Fit each on its own, as `x[[1]]`."
    )
  }
  shared <- all(vapply(domains, function(own) all(unlist(own) == unlist(domains[[1]])), NA))
  first <- parts[[1]]$levels
  parts <- lapply(parts, function(part) {
    own <- part$levels[-1]
    if (shared) names(own) <- names(first)[-1] else own <- as_positions(own)
    replace(part, "levels", list(c(first[1], own)))
  })
  layout <- stack_layouts(parts, list(variable = names(x) %||% as.character(seq_along(parts))))
  layout$labels <- c(1, length(layout$levels))
  layout$template <- x
  layout
}

# From 0 to 1 across each domain. Rounding lets equal fractions of different domains meet.
as_positions <- function(argvals) {
  names(argvals) <- paste0("position", if (length(argvals) > 1) seq_along(argvals))
  lapply(argvals, function(at) round((at - min(at)) / max(diff(range(at)), 1e-300), 12))
}

write_multifundata <- function(template, values) {
  elements <- template@.Data
  pieces <- split_by_count(values, vapply(elements, function(element) length(element@X), 0))
  template@.Data <- Map(write_fundata, elements, pieces)
  template
}

read_fd <- function(x) {
  check_installed("fda", "to read an fd object")
  at <- fd_grid(x$basis)
  values <- fda::eval.fd(at, x)
  names <- c(dimnames(x$coefs), list(NULL, NULL, NULL))
  levels <- list(argvals = at, sample = names[[2]], variable = names[[3]])[seq_along(dim(values))]
  new_layout(values, levels, dim(values), labels = seq_along(levels)[-1], template = x)
}

# Four points to a function, and as many between the nearest knots as a spline's piece needs.
fd_grid <- function(basis, most = 1e5) {
  ends <- basis$rangeval
  steps <- max(100, 4 * basis$nbasis)
  if (basis$type %in% c("bspline", "polygonal")) {
    order <- max(2, basis$nbasis - length(basis$params))
    steps <- max(steps, ceiling(order * diff(ends) / min(sorted_gaps(c(ends, basis$params)))))
  }
  if (steps > most) {
    abort(
      "The knots of `x` are too close for an even grid. Evaluate it with fda::eval.fd() at ",
      "points of your choice, and give those as `coords`."
    )
  }
  seq(ends[1], ends[2], length.out = steps + 1)
}

write_fd <- function(template, values) {
  check_installed("fda", "to rebuild an fd object")
  at <- fd_grid(template$basis)
  template$coefs[] <- fda::project.basis(matrix(values, length(at)), at, template$basis)
  template
}
