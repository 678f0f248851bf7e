# The working memory of `solvers` that run at once, each with `nuclear` copies of the coefficients.
needed_gigabytes <- function(data, basis, nuclear, solvers, summarised = FALSE) {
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
  8 * c(solvers * doubles, pass) / 1e9
}

# Refuses a problem whose working memory would pass the limit, before any of it is allocated.
check_memory <- function(data, basis, control, nuclear, solvers = 1, summarised = FALSE) {
  gigabytes <- needed_gigabytes(data, basis, nuclear, solvers, summarised)
  if (sum(gigabytes) <= control$memory) {
    return(invisible())
  }
  extent <- if (summarised) mapply(node_count, basis, data$axes) else dim(data$values)
  size <- mapply(basis_size, basis, data$axes)
  largest <- which.max(size * ifelse(vapply(basis, is_plain_identity, NA), 1, extent))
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

# A size that the search learns is only a ceiling, so the largest give way before the call does.
affordable_recipes <- function(recipes, data, control, nuclear, solvers) {
  is_open <- function(recipe) isTRUE(attr(recipe, "learn")["size"])
  open_size <- function(mode) if (is_open(mode$usual)) mode$usual$size else 0
  repeat {
    sizes <- vapply(recipes, open_size, 0)
    needed <- sum(needed_gigabytes(data, usual_recipes(recipes), nuclear, solvers))
    if (needed <= control$memory || max(sizes) <= smallest_ceiling) {
      return(recipes)
    }
    ceiling <- as.integer(max(smallest_ceiling, 0.95 * max(sizes)))
    recipes[[which.max(sizes)]] <- lapply(recipes[[which.max(sizes)]], function(recipe) {
      if (is_open(recipe)) recipe$size <- min(recipe$size, ceiling)
      recipe
    })
  }
}

smallest_ceiling <- 32

doubles_per_cell <- 22

cell_gigabytes <- function(cells, solvers) 8 * doubles_per_cell * cells * solvers / 1e9

basis_size <- function(basis, axis) {
  as.double(basis$size %||% ncol(basis_matrix(basis, axis, at = axis$coords[1])))
}
