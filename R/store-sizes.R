# The sizes of the bases that the user left open, within what the data support and memory allows.

usual_recipes <- function(model) lapply(model$recipes, `[[`, "usual")

basis_sizes <- function(model) vapply(usual_recipes(model), function(x) as.double(x$size), 0)

is_multiplied <- function(model) !vapply(usual_recipes(model), is_plain_identity, NA)

# One for each fold and one for the whole, if they run side by side.
solver_count <- function(model) if (model$tunes) model$folds$count + 1 else 1

# Lowers the `open` sizes to the highest common ceiling that is `affordable`, or to `least`. That is
# by default a cubic's worth of functions among many modes, and otherwise enough for a few peaks.
limit_sizes <- function(model, affordable, open = model$open,
                        least = if (sum(open) > 2) 4 else 16) {
  if (!any(open) || affordable(model)) {
    return(model)
  }
  limited <- function(ceiling) {
    model$recipes[open] <- lapply(model$recipes[open], lapply, lower_size, as.integer(ceiling))
    model
  }
  ceiling <- least
  for (step in 2^(floor(log2(max(basis_sizes(model)[open]))):0)) {
    if (affordable(limited(ceiling + step))) ceiling <- ceiling + step
  }
  limited(ceiling)
}

# A size that was set to resolve the levels no longer does, and becomes the search's to choose.
lower_size <- function(recipe, ceiling) {
  if (recipe$size > ceiling) {
    recipe$size <- ceiling
    if (!is.null(attr(recipe, "learn"))) attr(recipe, "learn")[["size"]] <- TRUE
  }
  recipe
}

# n points with coordinates of their own determine at most n coefficients, and a few times as many
# leave the prior room to choose among them. Where r observations share each level, they tell the
# levels apart, and support r times as many. The least is 16 functions along each of three modes.
coefficients_per_point <- 4
least_supported <- 4096

supported_model <- function(model, data) {
  n <- observed_count(data)
  sharing <- max(1, n / max(1, distinct_levels(data)[model$open]))
  most <- max(least_supported, coefficients_per_point * n * sharing)
  limit_sizes(model, function(model) prod(basis_sizes(model)) <= most)
}

# About the multiplications in expanding the coefficients along `modes` to a grid of this `extent`.
# The last mode to be expanded dominates. Moving a cell costs as much as the core's products assume.
product_work <- function(model, extent, modes = TRUE) {
  multiplications_per_move <- 12
  sizes <- pmin(basis_sizes(model), extent)[is_multiplied(model) & modes]
  prod(extent) * (multiplications_per_move + if (length(sizes) > 0) min(sizes) else 0)
}

# The counts of doubles here follow the solver's state, its acceleration and its scratch space.
site_gigabytes <- function(sites, solvers) 8 * 22 * sites * solvers / 1e9

# `room` has the `extent` of a store's grid, its `sites` if they are fewer than that, and the
# `levels` of the data if a pass evaluates the functions and their products at each.
needed_gigabytes <- function(model, room) {
  size <- basis_sizes(model)
  dense <- is_multiplied(model)
  kept <- pmin(size, room$extent)
  coefficients <- prod(if (is.null(room$levels)) size else kept)
  doubles <- (8 + 16 * model$nuclear) * coefficients +
    sum((4 * room$extent * size + 5 * size * kept)[dense]) +
    4 * model$nuclear * max(pmin(size, coefficients / size))^2
  c(
    sites = site_gigabytes(room$sites %||% prod(room$extent), solver_count(model)),
    rest = 8 * (solver_count(model) * doubles + sum(6 * room$levels * size * dense)) / 1e9
  )
}

# Below this many functions, a search would rather refuse than give a blurred answer.
least_for_memory <- 32

# A size that the search learns is only a ceiling, so the largest give way before the call does.
# What still does not fit is refused before any of it is allocated.
fit_in_memory <- function(model, room_for) {
  fits <- function(model) sum(needed_gigabytes(model, room_for(model))) <= model$control$memory
  model <- limit_sizes(model, fits, model$open & model$tunes, least_for_memory)
  if (!fits(model)) abort_memory(model, room_for(model))
  model
}

abort_memory <- function(model, room) {
  gigabytes <- needed_gigabytes(model, room)
  size <- basis_sizes(model)
  largest <- which.max(size * ifelse(is_multiplied(model), room$extent, 1))
  advice <- if (is.null(room$levels) && gigabytes[["sites"]] > model$control$memory) {
    "Fit a part of the array"
  } else {
    paste0(
      "Lower the size of the basis of mode ", quote_names(names(size)[largest]), " (now ",
      format(size[[largest]], scientific = FALSE), ")"
    )
  }
  abort(
    "This needs about ", signif(sum(gigabytes), 2), " GB of memory, and the limit is ",
    model$control$memory, " GB. ", advice, ", or raise the limit with `std_control(memory = )`."
  )
}
