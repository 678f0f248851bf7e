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
#'   are different variables, and otherwise subtracts the mean and does not scale. A centre by level
#'   is the mean once the gaps are filled, so it is smooth for sparse curves. A given `lambda`
#'   or `threshold` is in the units of `x`, so then `NULL` never scales.
#' @param loss As in [std_fit()]. Unless you state it, gross values are set aside, and skewed
#'   values may be fitted on a log scale.
#' @param adapt A whole number: how many times to adapt the bases to the data. `NULL` chooses. With
#'   0 the bases stay as their constructors make them. A matrix or function is never adapted.
#' @param folds A whole number of folds, or an integer array like `x` that gives the fold in which
#'   each cell is held out, with 0 or `NA` for never. `NULL` takes 3, or up to 9 for small data.
#' @param seed A whole number from which the folds are drawn, leaving R's random number stream as it
#'   was, or `NULL` to draw from that stream.
#'
#' @return A list of class `"std_cv"`, which every method for a fit also takes. It holds
#'
#'   * `fit`: the result of [std_fit()] with the chosen settings. Its `center` holds the local part,
#'     if there is one, and its `basis` carries all that was learned;
#'   * `call`, for [update()];
#'   * `lambda`, `mu` and `adapt`: those that were chosen;
#'   * `error`: the root mean square error to expect in the gaps, in the units of `x`, or `NA` if
#'     there are too few observations to hold any out. With Huber's loss it leaves out the
#'     spikes. If the levels of one mode were scaled, `error_by_variable` has it for each;
#'   * `path`: a data frame of the candidates, with their `error` and its standard error `se`.
#'     These are of the held-out cells, on the scale that was fitted. They leave the local part
#'     out, and count variables that were scaled alike;
#'   * `folds`: the fold in which each cell, or each scattered point, was held out, or 0; for a
#'     summary (see [std_large]), just their number;
#'   * `misses`: observed minus predicted for the held-out cells, by fold and then by cell, on the
#'     scale that was fitted. A summary has none;
#'   * `by_fold`: for small data, the local part's covariance as it was learned without each fold.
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
                   adapt = NULL, folds = NULL, seed = 1, control = std_control(),
                   family = NULL, covariates = NULL, offset = NULL) {
  stated <- list(lambda, mu, basis, if (!is.character(center)) center, adapt)
  unstated <- vapply(stated, is.null, NA)
  free <- all(unstated) && !identical(loss, "huber")
  data <- read_data(x, ...,
    coords = coords, weights = weights, exclude = exclude, basis = basis, surveys = free,
    ignored = term_names(covariates, offset)
  )
  data <- add_terms(data, covariates, offset)
  fixed <- list(lambda = penalty_values(lambda, "lambda"), mu = penalty_values(mu, "mu"))
  check_some_penalty(fixed$lambda, fixed$mu)
  check_number(adapt, "adapt", min = 0, max = 100, whole = TRUE, null = TRUE)
  check_control(control)
  terms <- problem_terms(data, penalty, mode_weights, loss, threshold, lower, upper)
  terms <- generalised_terms(terms, data, mget(c("family", "covariates", "offset")), scale)
  given <- resolve_bases(basis, data)
  defaults <- list(
    sets_aside = length(loss) > 1, free = free, floor = free,
    transforms = free && length(loss) > 1 && is.null(scale) && is.null(family)
  )
  if (any(fixed$lambda > 0) || !is.null(threshold)) scale <- scale %||% FALSE
  plan <- c(fixed, list(
    adapt = adapt, given = given, center = center, scale = scale, folds = folds,
    terms = terms[names(terms) != "given"], arguments = terms$given, seed = seed,
    defaults = defaults, control = control
  ))
  tuner <- if (is.null(terms$family) && is.null(data$terms)) tune_by_plan else tune_generalised
  replace(tuner(data, plan), "call", list(kept_call(match.call())))
}

# The plan of a search for the Tucker part alone, with nothing stated but the `folds`.
plain_plan <- function(data, folds, control) {
  list(
    lambda = double(), mu = double(), adapt = NULL, given = resolve_bases(NULL, data),
    terms = problem_terms(data, "overlapped", NULL, "squared", NULL, -Inf, Inf), folds = folds,
    defaults = list(sets_aside = FALSE, free = FALSE, floor = FALSE), control = control
  )
}

# Around tune(): gross values, spikes, the log scale, and the error to expect.
tune_by_plan <- function(data, plan) {
  defaults <- plan$defaults
  loaded <- holding(data)$loaded(data)
  outliers <- holding(loaded)$gross_values(loaded)
  cleaned <- without_observations(loaded, outliers)
  cv <- tune(if (defaults$sets_aside) cleaned else loaded, cleaned, plan)
  if (core_terms(plan$terms, 1)$learns_threshold) cv <- relearn_without_spikes(cv, loaded, plan)
  if (defaults$transforms && length(cv$misses) > 0) cv <- try_log_scale(cv, cleaned, plan)
  cv$fit[c("data", "outliers")] <- list(loaded, if (defaults$sets_aside) outliers else integer())
  cv <- expect_errors(cv)
  cv$fit <- replace(with_log_variance(cv$fit), "data", list(data))
  cv
}

tune <- function(data, cleaned, plan) finish_tuning(search_tucker(data, cleaned, plan), data, plan)

# What the search `found`, with the sketch of the `process` on the grid that it has `seen`. The
# modes are read from the `cleaned` data, whatever is fitted.
search_tucker <- function(data, cleaned, plan) {
  control <- plan$control
  seen <- process_grid(cleaned, control)
  process <- sketch_process(seen, control)
  has_local <- plan$defaults$free && has_room_for_local_part(cleaned, control)
  if (has_local) plan$given <- leave_series_to_local_part(plan$given, process)
  modes <- read_modes(process, plan$given, data, seen)
  no_neighbours <- replace(modes$unordered, if (has_local) station_mode(data$axes), FALSE)
  model <- new_model(
    recipes = Map(mode_recipes, plan$given, data$axes, modes$unordered),
    open = open_sizes(plan$given) & !modes$unordered, terms = plan$terms,
    standard = NULL, folds = plan_folds(plan$folds, data, no_neighbours, plan$seed),
    nuclear = sum(plan$terms$mode_weights > 0), tunes = TRUE, preview = lazily(seen),
    control = control
  )
  if (is.character(plan$center) && has_local) {
    by_level <- sort(mode_index(plan$center, data$axes, "center"))
    plan$center <- completed_centre(by_level, saved_process(process, seen), data, control)
  }
  found <- search_scales(model, data, c(plan, modes[c("rough", "uneven", "are_variables")]))
  list(
    found = found, process = process, seen = seen, has_local = has_local, guessed = modes$guessed
  )
}

finish_tuning <- function(searched, data, plan) {
  control <- plan$control
  found <- searched$found
  process <- searched$process
  seen <- searched$seen
  has_local <- searched$has_local
  if (has_local) process <- finish_process(process, seen, control)
  found$by_fold <- if (has_local) relearn_by_fold(process, data, found$store$folds, control)
  saved <- saved_process(process, seen)
  offered <- if (has_local && has_misses(found$store)) {
    c(saved, list(
      by_fold = found$by_fold, folding = plan_folding(process, data),
      plane = rival_plane(process, seen, control)
    ))
  }
  found <- complete_search(found, data, offered, plan$defaults)
  too_large <- plan$defaults$free && !has_local && holding(data)$crossed(data)
  found$learned[c("process", "guessed", "error", "too_large")] <- list(
    saved, searched$guessed, found$error, too_large
  )
  fit <- solve_tuned(found, data, control)
  fit$whole <- is.null(plan$center)
  new_cv(fit, found)
}

# Largest first, so that each fit starts from a simpler one.
penalty_values <- function(x, arg) {
  if (!is.null(x) && (!is.numeric(x) || length(x) == 0 || !all(is.finite(x) & x >= 0))) {
    abort("`", arg, "` must be NULL or finite numbers of at least 0, not ", describe_value(x), ".")
  }
  sort(unique(as.double(x)), decreasing = TRUE)
}

new_cv <- function(fit, found) {
  column <- function(name) unlist(lapply(found$candidates, `[[`, name))
  path <- list(
    adapt = column("adapt"), lambda = column("lambda"), mu = column("mu"), error = column("error"),
    se = vapply(found$candidates, standard_error, 0),
    chosen = seq_along(found$candidates) == found$chosen
  )
  path$error[is.nan(path$error)] <- NA
  structure(class = "std_cv", list(
    fit = fit, lambda = fit$lambda, mu = fit$mu, adapt = path$adapt[found$chosen],
    error = replace(found$error, is.nan(found$error), NA), path = list2DF(path),
    folds = found$store$methods$reported_folds(found$store), misses = found$misses,
    by_fold = found$by_fold
  ))
}

# Of a root mean square, from the spread of the mean squares between folds.
standard_error <- function(candidate) {
  squares <- candidate$fold_squares
  stats::sd(squares) / sqrt(length(squares)) / max(2 * candidate$error, .Machine$double.xmin)
}
