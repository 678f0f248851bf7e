# Refuses a problem whose working memory would pass the limit, before any of it is allocated.
# `solvers` run at once, each with `nuclear` copies of the coefficients.
check_memory <- function(data, basis, control, nuclear, solvers = 1) {
  extent <- dim(data$values)
  dense <- !vapply(basis, is_plain_identity, NA)
  size <- mapply(basis_size, basis, data$axes)
  coefficients <- prod(size)
  # The counts of doubles follow the solver's state, its acceleration and its scratch space.
  doubles <- c(
    cells = 22 * prod(extent),
    coefficients = (8 + 16 * nuclear) * coefficients,
    bases = sum((4 * extent * size + 5 * size * pmin(size, extent))[dense]),
    grams = 4 * nuclear * max(pmin(size, coefficients / size))^2
  )
  gigabytes <- 8 * solvers * doubles / 1e9
  if (sum(gigabytes) <= control$memory) {
    return(invisible())
  }
  largest <- which.max(size * ifelse(dense, extent, 1))
  advice <- if (gigabytes[["cells"]] > control$memory) {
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

basis_size <- function(basis, axis) {
  as.double(basis$size %||% ncol(basis_matrix(basis, axis, at = axis$coords[1])))
}
