# The bases that the search may choose from, and the recipes of those that it chose.

# Dense matrices cost extent * size^2 to prepare, many times over.
largest_size <- function(axis) {
  extent <- length(axis$coords)
  max(32, min(extent * 2, 512, floor(sqrt(2e9 / extent))))
}

# Cosines have zero slope at the ends of their domain, so it reaches this far past the data.
cosine_margin <- function(extent) ceiling(as.numeric(Sys.getenv("MARGIN", 0.15)) * extent) / extent

# The completed recipes, at their largest, for one mode: `usual`, and perhaps `periodic`.
mode_recipes <- function(recipe, axis, unordered) {
  extent <- length(axis$coords)
  if (unordered) recipe <- basis_identity()
  given <- recipe %||% basis_cosine()
  recipes <- list(usual = given, periodic = if (is.null(recipe) && extent >= 6) basis_fourier())
  lapply(Filter(Negate(is.null), recipes), function(candidate) {
    if (is.null(basis_family(candidate)$frequency)) {
      return(complete_basis(candidate, axis))
    }
    learn <- c(size = is.null(candidate$size), decay = is.null(candidate$decay))
    if (candidate$family == "cosine" && all(learn) && is.null(candidate$range)) {
      candidate$margin <- cosine_margin(extent)
    }
    candidate$size <- candidate$size %||% largest_size(axis)
    structure(complete_basis(candidate, axis), learn = learn)
  })
}

core_family <- function(recipe, axis) {
  learn <- attr(recipe, "learn") & isTRUE(recipe$size > 2)
  if (!any(learn)) {
    # Whatever the recipe makes is taken whole, with no further decay.
    functions <- core_bases(list(recipe), list(axis))
    size <- ncol(functions[[1]]) %||% 0
    return(list(functions = functions, frequency = double(size), decay = 0, learn_size = FALSE))
  }
  list(
    functions = list(basis_matrix(replace(recipe, "decay", 0), axis)),
    frequency = basis_family(recipe)$frequency(recipe$size),
    decay = if (!learn[["decay"]]) recipe$decay, learn_size = learn[["size"]]
  )
}

adaptation_codes <- c(none = 0L, spectrum = 1L, covariance = 2L)

# A covariance between levels says nothing about the levels that are missing, and cannot be learned
# from few fibres. A spectrum can.
mode_adaptation <- function(recipe, data, mode) {
  extent <- dim(data$values)[mode]
  if (recipe$family %in% c("matrix", "function") || !is.null(recipe$transform) || extent == 1) {
    return("none")
  }
  long <- min(extent, recipe$size) > 300
  if (recipe$family == "identity") {
    return(if (long) "none" else "covariance")
  }
  few_fibres <- length(data$values) / extent < as.numeric(Sys.getenv("FEW", 30))
  gappy <- mean(level_counts(data, mode) == 0) > 0.1
  if (long || few_fibres || gappy) "spectrum" else "covariance"
}

mode_options <- function(recipes, data, mode) {
  axis <- data$axes[[mode]]
  list(
    family = core_family(recipes$usual, axis),
    periodic = if (!is.null(recipes$periodic)) core_family(recipes$periodic, axis),
    periodic_ratio = 1 / (2 + 4 * (recipes$usual$margin %||% 0)),
    adaptation = adaptation_codes[[mode_adaptation(recipes$usual, data, mode)]]
  )
}

learned_recipe <- function(recipes, learned) {
  recipe <- if (learned$periodic) recipes$periodic else recipes$usual
  learn <- attr(recipe, "learn") & isTRUE(recipe$size > 2)
  fields <- c(if (any(learn)) "size", if (isTRUE(learn["decay"])) c("decay", "knee", "level"))
  recipe[fields] <- learned[fields]
  recipe$transform <- learned$transform %||% recipe$transform
  structure(recipe, learn = NULL)
}
