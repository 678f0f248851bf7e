#' Large arrays, scattered points and data in chunks
#'
#' [std_fit()] and [std_cv()] read the observations in whichever of three ways costs least. The
#' problem, its optimum and its duality gap are the same in each.
#'
#' | As | For | An iteration costs in proportion to |
#' |---|---|---|
#' | Cells | Most arrays | The cells of the grid |
#' | Points | Scattered points, and grids that are nearly empty | The observations |
#' | A summary | Chunks, many scattered points, large arrays | The sizes of the bases |
#'
#' An array is large if it has over ten million cells, or if they would need more than the `memory`
#' of [std_control()]. It is summarised if that leaves at most a quarter as many numbers. A summary
#' is made in one pass, and the solver then never sees the data again. It reduces a mode to about
#' two nodes for each cosine or Fourier function, and four for each B-spline. A mode keeps its
#' levels if they are fewer, if it has another basis, or if it has a centre or scale by level.
#'
#' @section Sizes that you leave open:
#'
#' State `size` to pass any of these limits.
#'
#' * The coefficients number at most 4,096 or, if that is more, four for each observation times the
#'   observations that share a level of the longest smooth mode.
#' * A summary has at most about two million nodes, and fewer for scattered points, each of which
#'   costs a multiplication per node.
#' * Scattered points that are not summarised cost at most 4,096 multiplications each.
#'
#' [std_cv()] reads the modes of very large data from about two million cells, spread over them.
#'
#' @section What a summary does not cover:
#'
#' * Huber's loss, a `family`, `lower` and `upper`. Data in memory are then fitted as cells or
#'   points if `memory` allows. Chunks are refused.
#' * [std_cv()] does not look for a period along a reduced mode: ask for [basis_fourier()]. Nor does
#'   it lower the number of B-splines there.
#' * The folds of an array imitate its gaps within eight tiles of a million cells, so the expected
#'   error says nothing about holes larger than a tile.
#' * The residual sum of squares is a difference of large sums. If the residuals are below about
#'   `1e-6` of the spread of the data, `objective` and `error` lose their digits.
#'
#' @section What needs a grid:
#'
#' The local part of [std_cv()] needs the whole grid within `memory`, and no summary. Scattered
#' points have it if their grid has one ordered mode or at most about two million cells. For it
#' alone, a mode with over 1,000 distinct coordinates is binned to 256 even levels. Other data get
#' the Tucker part alone. Unweighted chunks of up to about two million cells in all are joined into
#' one grid. Larger ones are not searched for gross values.
#'
#' Scattered points and chunks have no array of observations, so `exclude` refuses them. Scattered
#' points are held out at random. Their `lower` and `upper` are constraints at the rows of the
#' table, and [predict()][predict.std_fit()] clamps to them elsewhere. A mode with over 1,000
#' distinct coordinates has no levels to scale by, and only [std_cv()] can centre along it.
#'
#' Chunks are not in memory either. Evaluate their fit a part at a time, with
#' `grid` or `newdata` in [predict()][predict.std_fit()].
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
