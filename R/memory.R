# Refuses a problem whose working memory would pass the limit, before any of it is allocated.
# `solvers` run at once, each with `nuclear` copies of the coefficients.
check_memory <- function(data, basis, control, nuclear, solvers = 1, summarised = FALSE) {
  extent <- if (summarised) mapply(node_count, basis, data$axes) else dim(data$values)
  dense <- !vapply(basis, is_plain_identity, NA)
  size <- mapply(basis_size, basis, data$axes)
  coefficients <- prod(if (summarised) pmin(size, extent) else size)
  # The counts of doubles follow the solver's state, its acceleration and its scratch space.
  doubles <- c(
    cells = doubles_per_cell * prod(extent),
    coefficients = (8 + 16 * nuclear) * coefficients,
    bases = sum((4 * extent * size + 5 * size * pmin(size, extent))[dense]),
    grams = 4 * nuclear * max(pmin(size, coefficients / size))^2
  )
  # The pass evaluates the functions and their products at every level.
  pass <- if (summarised) sum((6 * axis_extents(data$axes) * size)[dense]) else 0
  gigabytes <- 8 * c(solvers * doubles, pass) / 1e9
  if (sum(gigabytes) <= control$memory) {
    return(invisible())
  }
  largest <- which.max(size * ifelse(dense, extent, 1))
  advice <- if (!summarised && gigabytes[["cells"]] > control$memory) {
    "Fit a part of the array"
  } else {
    paste0(
      "Lower the size of the basis of mode ", quote_names(names(basis)[largest]), " (now ",
      format(size[[largest]], scientific = FALSE), ")"
    )
  }
  abort(
    "This needs about ", signif(sum(gigabytes), 2), " GB of memory, and the limit is ",
    control$memory, " GB. ", advice, ", or raise the limit with `std_control(memory = )`."
  )
}

doubles_per_cell <- 22

cell_gigabytes <- function(cells, solvers) 8 * doubles_per_cell * cells * solvers / 1e9

basis_size <- function(basis, axis) {
  as.double(basis$size %||% ncol(basis_matrix(basis, axis, at = axis$coords[1])))
}
