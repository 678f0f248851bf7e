#' Solve one smoothed Tucker problem
#'
#' Fits an array with the bases and penalties that you state. To have them chosen from the data,
#' use [std_cv()].
#'
#' @details
#' The array is modelled as a tensor of coefficients \eqn{W}, multiplied along each mode by that
#' mode's basis. With \eqn{\Gamma} for that map, \eqn{y} for the observed cells once centred and
#' scaled, and \eqn{n} for the sum of their weights \eqn{w}, the fit minimises
#' \deqn{\frac{1}{2n} \sum_i w_i (y_i - (\Gamma W)_i)^2 + \lambda \sum_k \gamma_k \|W_{(k)}\|_* +
#'   \mu \|W\|^2,}
#' where \eqn{\|W_{(k)}\|_*} is the sum of the singular values of \eqn{W} unfolded along mode
#' \eqn{k}. This is equation (10) of Imaizumi and Hayashi (2017). It is convex, and the solver
#' stops only when a duality gap proves that it is within `tol` of the optimum.
#'
#' Several known methods are special cases:
#'
#' | Method | Arguments |
#' |---|---|
#' | Overlapped Schatten norm | `basis = basis_identity()` |
#' | Latent Schatten norm | `basis = basis_identity(), penalty = "latent"` |
#' | Matrix completion on one unfolding | `basis = basis_identity(), mode_weights = c(1, 0, 0)` |
#' | Kriging with a product kernel | `lambda = 0`, and bases with `decay` |
#'
#' @section Detection limits and angles:
#' A value below a **detection limit** is a gap about which one thing is known. Set it to `NA`, and
#' give `upper` as an array that holds the limit there and `Inf` elsewhere. The fill then stays at
#' or below the limit. It is a constraint on the fit, not a censored likelihood, so it makes no
#' allowance for noise that carried a value under the limit.
#'
#' An **angle**, such as a wind's direction, jumps from 359 to 0 degrees where nothing has changed.
#' Fit its sine and its cosine as two labels of one more mode, and take `atan2()` of the fills.
#'
#' The examples show both, and both work in [std_cv()] too.
#'
#' @param x An array with `NA` in its gaps, or anything else that [std_data()] reads.
#' @param lambda A number, at least 0: the penalty on rank, in the units of `x` once scaled.
#' @param mu A number, at least 0: the ridge penalty. `lambda` and `mu` cannot both be 0.
#' @param basis A basis such as [basis_cosine()] for all ordered modes, or a list of them by mode.
#'   A numeric matrix, or a function of the coordinates that returns one, is used as it is. By
#'   default an ordered mode has up to 64 cosines with decay 1.5, and labels have the identity.
#' @param coords A list of coordinates by mode, in place of those in the dimnames.
#' @param center,scale What to subtract from `x`, and then to divide it by. `TRUE` takes the mean
#'   and the root mean square; `FALSE` does nothing; names of modes take them for each level of
#'   those modes; a number, or an array that broadcasts over `x`, is used as it is. Results come
#'   back in the original units.
#' @param ... For a table, `value`, `modes` and `labels`, and for chunks `read`: see [std_data()].
#' @param exclude A logical array over some or all modes, `TRUE` for cells that do not exist. They
#'   are not fitted or filled.
#' @param weights A numeric array like `x`, or one number per row of a table. Weight 0 means
#'   missing.
#' @param penalty `"overlapped"` makes \eqn{W} of low rank along every mode. `"latent"` makes it a
#'   sum of tensors, each of low rank along one mode.
#' @param mode_weights Numbers by mode, at least 0: the \eqn{\gamma_k}. By default they are equal
#'   and sum to 1. A mode that has weight 0, or is left out, takes no part in the norm.
#' @param loss `"squared"`, or `"huber"`, which grows only linearly beyond `threshold` and so
#'   resists outliers.
#' @param threshold A positive number in the units of `x` once scaled, for Huber's loss. By default
#'   it is twice a robust estimate of the standard deviation of the residuals.
#' @param lower,upper Numbers, or arrays that broadcast over `x`: constraints on every cell of the
#'   fitted grid, or on every row of a table of scattered points.
#' @param control The result of [std_control()].
#' @param family `NULL` or `gaussian()`, or `poisson()`, `binomial()` or `Gamma("log")`: see
#'   [std_families].
#' @param covariates Names of a long table's columns, or a named list of arrays that broadcast over
#'   `x`. They enter linearly, and may hold numbers, logicals, factors or text.
#' @param offset Numbers that broadcast over `x`, one for each row of a table, or the name of such a
#'   column. It is added to the linear predictor.
#'
#' @return A list of class `"std_fit"`, which can be saved with [saveRDS()]. Its settings
#'   (`lambda`, `mu`, `basis`, `center`, `scale`, `penalty`, `mode_weights`, `loss`, `threshold`,
#'   `lower`, `upper`, and any `family`, `covariates` and `offset`) reproduce it when given back to
#'   `std_fit()`. It also holds
#'
#'   * `objective`: the value reached;
#'   * `gap`: an upper bound on its excess over the optimum, relative to the optimum;
#'   * `violation`: the furthest that a cell lies outside `lower` and `upper` before [predict()]
#'     clamps it, in the units of `x` once scaled;
#'   * `converged` and `iterations`;
#'   * `ranks`: the Tucker ranks of \eqn{W};
#'   * `outliers`: the positions, in the array or among the rows of scattered points, of the gross
#'     values that were set aside. Only [std_cv()] and the bases that it returns do that;
#'   * `effects`, `effects_covariance` and `covariate_means`, only with `covariates`;
#'   * `log_variance`, only on a log scale: see [std_search];
#'   * `whole`: whether `center` was left unstated, so that [std_tucker()] includes it;
#'   * `summarised`: whether the data were fitted through a summary (see [std_large]);
#'   * `call`, for [update()];
#'   * `format`: the version of this layout.
#' @references Imaizumi, M. and Hayashi, K. (2017). Tensor decomposition with smoothness.
#'   *Proceedings of the 34th International Conference on Machine Learning*, PMLR 70.
#' @seealso [predict.std_fit()], [std_impute()], [std_tucker()]
#' @examples
#' x <- volcano
#' x[30:40, 20:30] <- NA
#' fit <- std_fit(x, lambda = 0.002, basis = basis_cosine(30, decay = 2))
#' fit
#' max(abs(predict(fit) - volcano))
#'
#' # Heights under 100 m are known only to be so.
#' below <- volcano < 100
#' fit <- std_fit(replace(volcano, below, NA), lambda = 0.002, upper = ifelse(below, 100, Inf))
#' range(std_impute(fit)[below])
#'
#' # A wind turns through north while its record has a gap.
#' degrees <- seq(300, 418, by = 2) %% 360
#' radians <- replace(degrees, 28:34, NA) * pi / 180
#' filled <- std_impute(std_fit(cbind(sin = sin(radians), cos = cos(radians)), lambda = 1e-4))
#' round(atan2(filled[28:34, "sin"], filled[28:34, "cos"]) * 180 / pi) %% 360
#' degrees[28:34]
#' @export
std_fit <- function(x, lambda, mu = 0, basis = NULL, coords = NULL, center = TRUE, ...,
                    scale = FALSE, exclude = NULL, weights = NULL,
                    penalty = c("overlapped", "latent"), mode_weights = NULL,
                    loss = c("squared", "huber"), threshold = NULL, lower = -Inf, upper = Inf,
                    control = std_control(), family = NULL, covariates = NULL, offset = NULL) {
  data <- read_data(x, ...,
    coords = coords, weights = weights, exclude = exclude, basis = basis,
    ignored = term_names(covariates, offset)
  )
  data <- add_terms(data, covariates, offset)
  if (missing(lambda) || is.null(lambda)) {
    abort("`lambda` is missing. Give a value, or use `std_cv()` to choose one from the data.")
  }
  check_number(lambda, "lambda", min = 0)
  check_number(mu, "mu", min = 0)
  check_some_penalty(lambda, mu)
  check_control(control)
  terms <- problem_terms(data, penalty, mode_weights, loss, threshold, lower, upper)
  terms <- generalised_terms(terms, data, mget(c("family", "covariates", "offset")), scale)
  given <- resolve_bases(basis, data)
  basis <- structure(Map(complete_basis, given, data$axes), learned = attr(basis, "learned"))
  settings <- c(list(lambda = lambda, mu = mu, basis = basis), standardisation(center, scale, data))
  fit <- fit_as_stated(data, c(settings, terms), control, open_sizes(given))
  replace(fit, c("whole", "call"), list(missing(center), kept_call(match.call())))
}

# Around the solve: the gross values and the log scale that a tuned basis asks for, and the terms.
fit_as_stated <- function(data, stated, control, open) {
  learned <- learned_parts(stated)
  loaded <- if (is.null(learned)) data else holding(data)$loaded(data)
  outliers <- as.integer(if (isTRUE(learned$sets_aside)) holding(loaded)$gross_values(loaded))
  cleaned <- logged_data(without_observations(loaded, outliers), learned$shift)
  settings <- logged_bounds(stated[names(stated) != "given"], learned$shift)
  family <- settings$family
  found <- if (length(data$terms$covariates) > 0) learn_predictor(cleaned, family, control)
  if (!is.null(family) || !is.null(data$terms)) {
    known <- known_by_value(cleaned, found)
    if (!is.null(family)) settings$center <- family_centre(settings$center, cleaned, family, known)
    cleaned <- solved_data(cleaned, family, known)
  }
  fit <- with_effects(solve_settings(cleaned, settings, control, open), found, stated$given)
  fit[c("lower", "upper", "data", "outliers")] <- list(stated$lower, stated$upper, loaded, outliers)
  replace(with_log_variance(fit), "data", list(data))
}

check_some_penalty <- function(lambda, mu) {
  if (any(lambda == 0) && any(mu == 0)) {
    several <- length(c(lambda, mu)) > 2
    cure <- if (several) "Every pair is tried, so drop a 0." else "Make one positive."
    abort("`lambda` and `mu` cannot both be 0: the gaps would be left open. ", cure)
  }
}

# `settings` are the arguments of std_fit() that state the problem, checked. The sizes of the `open`
# modes may be lowered.
solve_settings <- function(data, settings, control, open = FALSE, start = NULL) {
  store <- open_store(data, stated_model(data, settings, control, open))
  settings$basis[] <- usual_recipes(store$model)
  problem <- pose_problem(0, store)
  solve_problem(problem, settings, data, if (!is.null(start)) start / problem$unit)
}

# `problem` comes from pose_problem(), and its centre and scale replace those of `settings`. `start`
# holds the coefficients of a nearby fit, in its units.
solve_problem <- function(problem, settings, data, start = NULL) {
  settings[c("center", "scale")] <- problem$standard[c("center", "scale")]
  model <- core_model(settings, problem, data)
  solution <- cpp_fit(problem, model, problem$control, start)
  if (model$learns_threshold) settings$threshold <- solution$threshold * problem$unit
  if (solution$infeasible) {
    abort(
      "No array that the bases can form lies between `lower` and `upper`. ",
      "Widen the bounds, use larger bases, or move `center` between the bounds."
    )
  }
  fit <- new_fit(data, settings, solution, problem)
  if (!fit$converged) {
    warn(
      "The fit did not converge in ", fit$iterations, " iterations: its duality gap is ",
      signif(fit$gap, 2), ". Raise `max_iter` in `std_control()`, or use a larger penalty."
    )
  }
  fit
}

core_model <- function(settings, problem, data) {
  c(core_terms(settings, problem$unit), list(
    bases = Map(core_recipe, settings$basis, data$axes, problem$store$coords),
    lambda = settings$lambda / problem$unit, mu = settings$mu
  ))
}

fit_format <- 2L

# What tuning learned besides the bases: see complete_search().
learned_parts <- function(fit) attr(fit$basis, "learned")

fitted_data <- function(fit) without_observations(fit$data, fit$outliers)

# Format 1 had no learned parts, set nothing aside, and left the centre out of its decomposition.
upgrade_fit <- function(fit) {
  if (fit$format == 1) fit[c("format", "outliers", "whole")] <- list(2L, integer(), FALSE)
  fit
}

# The arguments of std_fit() that state the problem.
fit_settings <- function(fit) {
  unclass(fit)[setdiff(intersect(names(formals(std_fit)), names(fit)), "control")]
}

new_fit <- function(data, settings, solution, problem) {
  unit <- problem$unit
  # Repeated observations of a cell are fitted by their mean. Their spread adds a constant.
  spread <- if (is.null(data$scatter) || !is.null(settings$family)) {
    0
  } else {
    sum(data$scatter / on_cells(settings$scale, data)^2, na.rm = TRUE) / (2 * sum(data$weights))
  }
  result <- list(
    coefficients = solution$coefficients * unit,
    ranks = stats::setNames(solution$ranks, names(data$axes)),
    objective = solution$objective * unit^2 + spread,
    gap = max(solution$gap, problem$standard$gap),
    violation = solution$violation * unit,
    converged = solution$converged && !isTRUE(problem$standard$gap > problem$control$tol),
    iterations = sum(solution$iterations, problem$standard$iterations),
    summarised = problem$summarised,
    outliers = integer(),
    whole = FALSE
  )
  structure(
    c(list(format = fit_format), settings, result, list(data = data, control = problem$control)),
    class = "std_fit"
  )
}

as_fit <- function(object) {
  fit <- if (inherits(object, "std_cv")) object$fit else object
  if (!inherits(fit, "std_fit")) {
    abort("Expected the result of `std_fit()` or `std_cv()`, not ", describe_value(object), ".")
  }
  if (fit$format > fit_format) {
    abort("This fit was saved by a later version of smoothtucker. Update the package to use it.")
  }
  check_intact(upgrade_fit(fit))
}
