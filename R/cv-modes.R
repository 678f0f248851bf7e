# The bases that the search may choose from, and the recipes of those that it chose.

# Dense matrices cost extent * size^2 to prepare, many times over.
largest_size <- function(axis) {
  extent <- length(axis$coords)
  max(32, min(extent * 2, 512, floor(sqrt(2e9 / extent))))
}

# Cosines have zero slope at the ends of their domain, so it reaches this far past the data.
cosine_margin <- function(extent) ceiling(as.numeric(Sys.getenv("MARGIN", 0.15)) * extent) / extent

# The completed recipes, at their largest, for one mode: `usual`, and perhaps alternatives.
mode_recipes <- function(recipe, axis, unordered) {
  if (unordered) {
    return(list(usual = largest_recipe(recipe %||% basis_identity(), axis)))
  }
  recipes <- list(usual = recipe %||% basis_cosine())
  if (is.null(recipe) && length(axis$coords) >= 6) {
    # That the ends meet is not enough to vouch for the fit beyond them.
    recipes$periodic <- replace(basis_fourier(), "confined", TRUE)
    recipes$evened <- evened_cosines(axis)
  }
  lapply(recipes, largest_recipe, axis)
}

# NULL unless the coordinates are far from even. Gaps then count as one, two or three steps.
evened_cosines <- function(axis) {
  coords <- sort(axis$coords)
  gaps <- diff(coords)
  if (mean(gaps) > 2.5 * stats::quantile(gaps, 0.2)) {
    steps <- pmin(pmax(round(gaps / stats::median(gaps)), 1), 3)
    replace(basis_cosine(), "warp", list(cbind(coords, cumsum(c(0, steps)))))
  }
}

# Its attribute `learn` says which of the size and the decay are the search's to choose.
largest_recipe <- function(recipe, axis) {
  if (is.null(basis_family(recipe)$frequency)) {
    return(complete_basis(recipe, axis))
  }
  learn <- c(size = is.null(recipe$size), decay = is.null(recipe$decay))
  if (recipe$family == "cosine" && all(learn) && is.null(recipe$range)) {
    recipe$margin <- cosine_margin(length(axis$coords))
  }
  recipe$size <- recipe$size %||% largest_size(axis)
  recipe <- complete_basis(recipe, axis)
  structure(recipe, learn = learn & recipe$size > 2)
}

core_family <- function(recipe, axis) {
  learn <- attr(recipe, "learn")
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

# A covariance between levels says nothing about the levels that are missing, and cannot be learned
# from few fibres or afforded for many levels. A spectrum can.
mode_adaptation <- function(recipe, data, mode) {
  extent <- axis_extents(data$axes)[mode]
  if (recipe$family %in% c("matrix", "function") || !is.null(recipe$transform) || extent == 1) {
    return(list(spectrum_rounds = 0, learns_covariance = FALSE))
  }
  short <- min(extent, recipe$size) <= 300
  if (recipe$family == "identity") {
    return(list(spectrum_rounds = 0, learns_covariance = short))
  }
  covariance <- short && prod(axis_extents(data$axes)[-mode]) >= as.numeric(Sys.getenv("FEW", 30))
  gappy <- length(unobserved_levels(data, mode)) > extent / 10
  rounds <- if (!covariance) .Machine$integer.max else if (gappy) as.numeric(Sys.getenv("SR", 2)) else as.numeric(Sys.getenv("SR0", 0))
  list(spectrum_rounds = rounds, learns_covariance = covariance)
}

# The functions are evaluated on the axes of the core's `problem`: for a summary, at its nodes.
mode_options <- function(recipes, mode, data, problem, adapt) {
  adaptation <- mode_adaptation(recipes$usual, data, mode)
  families <- lapply(recipes, core_family, problem$axes[[mode]])
  if (is_plain_identity(recipes$usual) && adaptation$learns_covariance && !isTRUE(adapt == 0)) {
    families$usual <- label_family(recipes$usual$size)
  }
  # A search that starts smooth on a rough mode takes everything for noise, and never recovers.
  on_grid <- is.null(problem$summary)
  rough <- recipes$usual$family == "identity" || (on_grid && !shows_order(data, mode))
  families <- lapply(families, c, first_decay = if (rough) 0 else 1)
  c(families, adaptation, periodic_ratio = 1 / (2 + 4 * (recipes$usual$margin %||% 0)))
}

# Labels usually have much in common. Rotating the identity so that its first function is the
# constant, and giving the others one frequency, lets the search learn how much.
label_family <- function(extent) {
  list(
    functions = list(even_cosines(extent)), frequency = c(0, rep(0.5, extent - 1)), decay = NULL,
    learn_size = FALSE
  )
}

even_cosines <- function(extent, size = extent) {
  axis <- list(kind = "ordered", coords = seq_len(extent))
  basis_matrix(complete_basis(basis_cosine(size, decay = 0), axis), axis)
}

learned_recipe <- function(recipes, learned) {
  recipe <- recipes[[learned$family]]
  if (recipe$family == "identity") {
    if (!is.null(learned$matrix)) recipe$transform <- learned$matrix / sqrt(recipe$size)
    return(recipe)
  }
  learn <- attr(recipe, "learn")
  fields <- c(if (any(learn)) "size", if (isTRUE(learn["decay"])) c("decay", "knee", "level"))
  recipe[fields] <- learned[fields]
  recipe$transform <- learned$transform %||% recipe$transform
  structure(recipe, learn = NULL)
}
