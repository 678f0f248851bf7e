#' Large arrays, scattered points and data in chunks
#'
#' [std_fit()] and [std_cv()] can reduce the observations, in one pass, to a summary whose size
#' depends only on the sizes of the bases. The solver then never sees the data again. Nothing is
#' rounded or binned: the objective, the optimum and the duality gap are those of the whole data.
#'
#' The summary is chosen automatically for
#'
#' * an array of over ten million cells, or one whose cells would need more than the `memory` of
#'   [std_control()], if the summary is at most a quarter of its size;
#' * a long table of scattered points, whose grid would be far larger than the table;
#' * data in chunks: see `read` in [std_data()].
#'
#' A mode is reduced to about two nodes for each cosine or Fourier function, and four for each
#' B-spline. With any other basis, or with fewer levels than that, it keeps its levels. Sizes that
#' you leave open are limited so that there are at most about two million nodes in all, and fewer
#' for scattered points, each of which costs a multiplication per node. State `size` to go further.
#'
#' @section What it does not cover:
#'
#' * Huber's loss, `lower` and `upper`, and a `center` or `scale` that varies by level. An array
#'   with any of these is fitted cell by cell if `memory` allows. Other data are refused.
#' * Prediction intervals.
#' * [std_cv()] takes each mode for what [std_data()] says it is. It does not look for modes whose
#'   order means nothing or whose levels have different units, nor for a period along a reduced
#'   mode: use `labels`, standardise beforehand, or ask for [basis_fourier()].
#' * [std_cv()] does not restrain the fit beyond the first or last observed level of a mode.
#' * The folds of an array imitate its gaps within eight tiles of a million cells, so the expected
#'   error says nothing about holes larger than a tile. Scattered points are held out at random.
#' * The residual sum of squares is a difference of large sums. If the residuals are below about
#'   `1e-6` of the spread of the data, `objective` and `error` lose their digits.
#'
#' Scattered points and chunks have no array of observations, so [std_scores()] and plots of slices
#' refuse them. Chunks are not in memory either: evaluate their fit a part at a time, with `grid` or
#' `newdata` in [predict()][predict.std_fit()].
#'
#' @section Several processes or machines:
#'
#' If the package future is installed, chunks are read and summarised, for all folds at once, on the
#' workers of your `future::plan()`. Each worker takes a run of chunks and sends back one summary
#' per fold. The solver then runs in your own session. Progress is reported through progressr.
#'
#' @examples
#' # 20,000 sensors anywhere in a square
#' points <- data.frame(east = (1:20000 * 0.7548777) %% 1, north = (1:20000 * 0.5698403) %% 1)
#' points$value <- sin(5 * points$east) * cos(3 * points$north)
#' fit <- std_fit(points, lambda = 1e-4, basis = basis_cosine(16, decay = 2))
#' predict(fit, data.frame(east = 0.3, north = 0.1))
#' @name std_large
NULL

# Whether data are to be summarised with these bases, as `solvers` run at once.
takes_summary <- function(data, recipes, terms, standard, control, solvers = 1) {
  obstacle <- summary_obstacle(terms, standard)
  if (!has_grid(data)) {
    if (is.null(obstacle)) {
      return(TRUE)
    }
    abort(describe_gridless(data), " are fitted through a summary, which does not cover ", obstacle)
  }
  cells <- length(data$values)
  too_large <- cell_gigabytes(cells, solvers) > control$memory
  if (!too_large && cells <= 1e7 || prod(mapply(node_count, recipes, data$axes)) > cells / 4) {
    return(FALSE)
  }
  if (too_large && !is.null(obstacle)) {
    abort(
      "Cell by cell, this needs over ", signif(cell_gigabytes(cells, solvers), 2), " GB of ",
      "memory, and `std_control(memory = )` allows ", control$memory, ". A summary would need ",
      "far less, but does not cover ", obstacle
    )
  }
  is.null(obstacle)
}

summary_obstacle <- function(terms, standard) {
  by_level <- vapply(standard, function(x) is.character(x) || length(x) > 1, NA)
  uncovered <- c(
    "Huber's loss" = terms$loss == "huber", "`lower` and `upper`" = is_bounded(terms),
    "a `center` or `scale` that varies by level" = any(by_level)
  )
  if (any(uncovered)) paste0(names(which(uncovered))[1], ". Leave that out, or see ?std_large.")
}

# The problem for each fold, and last that for all the observations.
summary_problems <- function(data, recipes, terms, standard, control, folds = list(count = 0)) {
  standard <- standardisation(standard$center, standard$scale, data)
  nodes <- Map(mode_nodes, recipes, data$axes)
  job <- list(
    nodes = nodes, origin = typical_value(data), threads = control$threads,
    folds = folds$count, unordered = vapply(recipes, `[[`, "", "family") == "identity"
  )
  sums <- Filter(Negate(is.null), sum_data(data, job, folds$given, folds$seed))
  sums <- lapply(sums, sums_on_nodes, nodes)
  whole <- sums[[1]]
  held_out <- Filter(function(fold) fold$totals[1] < whole$totals[1], sums[-1])
  # Scattered points are a vanishing share of the grid that they would span.
  cells <- if (is_crossed(data)) prod(axis_extents(data$axes)) else 1e6 * whole$totals[1]
  lapply(c(held_out, list(NULL)), function(fold) {
    training <- if (is.null(fold)) whole else Map(`-`, whole, fold)
    units <- summary_units(training, standard, job$origin)
    problem <- c(
      standardise_sums(training, units, cells), units[c("unit", "standard")],
      list(latent = terms$penalty == "latent", mode_weights = terms$mode_weights)
    )
    if (!is.null(fold)) problem$held_out <- standardise_sums(fold, units, cells)
    c(problem, list(axes = node_axes(nodes)))
  })
}

sums_on_nodes <- function(sums, nodes) {
  for (part in c("weights", "values")) {
    sums[[part]] <- cpp_expand(sums[[part]], lapply(nodes, function(x) x$to_nodes[[part]]), 1L)
  }
  sums
}

# `totals` are the count and the sums of w, w y and w y^2.
squares_about <- function(totals, shift) {
  max(0, totals[4] - shift * (2 * totals[3] - shift * totals[2]))
}

# The centre and scale, and the `shift` from the origin and `unit` that give values of order 1.
summary_units <- function(sums, standard, origin) {
  totals <- sums$totals
  if (is.function(standard$center)) standard$center <- origin + totals[3] / totals[2]
  shift <- standard$center - origin
  spread <- sqrt(squares_about(totals, shift) / totals[2])
  if (!is.finite(spread) || (totals[4] < 1e-280 && any(sums$values != 0))) {
    abort("The squares of `x` are too large or too small to be summed. Change its units.")
  }
  if (is.function(standard$scale)) standard$scale <- if (spread > 0) spread else 1
  list(standard = standard, shift = shift, unit = if (spread > 0) spread / standard$scale else 1)
}

standardise_sums <- function(sums, units, cells) {
  scale <- units$standard$scale * units$unit
  squares <- squares_about(sums$totals, units$shift) / scale^2
  list(
    values = (sums$values - units$shift * sums$weights) / scale, weights = sums$weights,
    summary = c(observed = sums$totals[1], squares = squares, cells = cells), scales = scale,
    threshold = Inf, lower = double(), upper = double()
  )
}
