#' Complete, denoise or interpolate an array, choosing every setting from the data
#'
#' Chooses whatever is not given, checks the choice on held-out cells that imitate the gaps, and
#' fits all the observed cells with it. [std_search] explains how.
#'
#' @inheritParams std_fit
#' @param lambda,mu Numbers, at least 0: the penalties of [std_fit()]. One number fixes the penalty,
#'   several are all tried, and `NULL` searches freely.
#' @param basis As in [std_fit()]. Modes that it leaves out, and the `size` and `decay` of a basis
#'   that does not state them, are chosen from the data.
#' @param center,scale As in [std_fit()]. `NULL` takes them for each level of a mode whose levels
#'   differ widely, and otherwise subtracts the mean and does not scale. A given `lambda` or
#'   `threshold` is in the units of `x`, so then `NULL` never scales.
#' @param adapt A whole number: how many times to adapt the bases to the data. `NULL` chooses. With
#'   0 the bases stay as their constructors make them. A matrix or function is never adapted.
#' @param folds A whole number of folds, or an integer array like `x` that gives the fold in which
#'   each cell is held out, with 0 or `NA` for never. `NULL` takes 3, or up to 9 for small data.
#' @param seed A whole number from which the folds are drawn, leaving R's random number stream as it
#'   was, or `NULL` to draw from that stream.
#'
#' @return A list of class `"std_cv"`, which every method for a fit also takes. It holds
#'
#'   * `fit`: the result of [std_fit()] with the chosen settings;
#'   * `lambda`, `mu` and `adapt`: those that were chosen;
#'   * `error`: the root mean square error to expect in the gaps, in the units of `x`, or `NA` if
#'     there are too few observations to hold any out. With Huber's loss it leaves out misses of
#'     over 8 robust standard deviations;
#'   * `path`: a data frame of the candidates, with their `error` and its standard error `se`;
#'   * `folds`: the fold in which each cell, or each scattered point, was held out, or 0; for a
#'     summary (see [std_large]), just their number;
#'   * `misses`: observed minus predicted for the held-out cells, by fold and then by cell. A
#'     summary has none.
#' @seealso [std_impute()], [predict.std_fit()], [std_tucker()]
#' @examples
#' x <- volcano
#' x[30:40, 20:30] <- NA
#' cv <- std_cv(x)
#' cv
#' max(abs(std_impute(cv) - volcano))
#' @export
std_cv <- function(x, lambda = NULL, mu = NULL, basis = NULL, coords = NULL, ...,
                   center = NULL, scale = NULL, exclude = NULL, weights = NULL,
                   penalty = c("overlapped", "latent"), mode_weights = NULL,
                   loss = c("squared", "huber"), threshold = NULL, lower = -Inf, upper = Inf,
                   adapt = NULL, folds = NULL, seed = 1, control = std_control()) {
  data <- std_data(x, ..., coords = coords, weights = weights, exclude = exclude)
  fixed <- list(lambda = penalty_values(lambda, "lambda"), mu = penalty_values(mu, "mu"))
  check_some_penalty(fixed$lambda, fixed$mu)
  check_number(adapt, "adapt", min = 0, max = 100, whole = TRUE, null = TRUE)
  check_control(control)
  terms <- problem_terms(data, penalty, mode_weights, loss, threshold, lower, upper)
  given <- resolve_bases(basis, data)
  if (any(fixed$lambda > 0) || !is.null(threshold)) scale <- scale %||% FALSE

  preview <- preview_store(data)
  modes <- read_modes(data, given, preview)
  store <- open_store(data, new_model(
    recipes = Map(mode_recipes, given, data$axes, modes$unordered),
    open = open_sizes(given) & !modes$unordered, terms = terms,
    standard = choose_standardisation(center, scale, data, modes$unordered, preview),
    folds = plan_folds(folds, data, modes$unordered, seed), nuclear = sum(terms$mode_weights > 0),
    tunes = TRUE, preview = lazily(preview), control = control
  ))
  found <- run_search(store, data, c(fixed, list(adapt = adapt, rough = modes$rough)))
  fit <- solve_problem(found$problem, found$settings, data, start = found$coefficients)
  new_cv(restrain_extrapolation(fit), found, store)
}

# Largest first, so that each fit starts from a simpler one.
penalty_values <- function(x, arg) {
  if (!is.null(x) && (!is.numeric(x) || length(x) == 0 || !all(is.finite(x) & x >= 0))) {
    abort("`", arg, "` must be NULL or finite numbers of at least 0, not ", describe_value(x), ".")
  }
  sort(unique(as.double(x)), decreasing = TRUE)
}

new_cv <- function(fit, found, store) {
  column <- function(name) unlist(lapply(found$candidates, `[[`, name))
  path <- list(
    adapt = column("adapt"), lambda = column("lambda"), mu = column("mu"), error = column("error"),
    se = vapply(found$candidates, standard_error, 0),
    chosen = seq_along(found$candidates) == found$chosen
  )
  path$error[is.nan(path$error)] <- NA
  chosen <- lapply(path[c("lambda", "mu", "adapt", "error")], `[[`, found$chosen)
  held_out <- store$methods$report(store, found$candidates[[found$chosen]]$misses)
  structure(c(list(fit = fit), chosen, list(path = list2DF(path)), held_out), class = "std_cv")
}

# Of a root mean square, from the spread of the mean squares between folds.
standard_error <- function(candidate) {
  squares <- candidate$fold_squares
  stats::sd(squares) / sqrt(length(squares)) / max(2 * candidate$error, .Machine$double.xmin)
}
