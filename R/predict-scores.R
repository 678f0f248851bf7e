#' Score and complete new samples without a refit
#'
#' Expresses each new sample in the components of a fit, from whichever of its cells were observed,
#' and fills the rest from those components.
#'
#' The scores are the posterior mean under a normal prior with the mean and covariance of the
#' fitted samples' scores. The noise variance is estimated for each new sample, and is never below
#' that of the fit's residuals. A well observed sample thus gets its least-squares scores, and one
#' with few cells stays near the average sample. Where the fit has a centre for each sample, a new
#' sample's is estimated along with its scores.
#'
#' Given a result of [std_fpca()], it gives that analysis's scores, from as little as one visit. The
#' other results then have a column for each subject and a row for each of its `grid`'s, and there
#' is no `completed`. Observations beyond the range of the fit are not used.
#'
#' @param fit A result of [std_fit()], [std_cv()] or [std_fpca()].
#' @param x New samples, in any form that [std_data()] reads, with the fit's modes. One sample may
#'   leave out `mode`. Along smooth modes the coordinates may differ from the fit's; a mode without
#'   any is taken to be on the fit's grid.
#' @param mode Name or position of the mode that runs over samples. By default it is the fit's only
#'   mode of labels.
#' @param ... Passed to [std_data()], such as `value` and `modes` for a table.
#' @inheritParams predict.std_fit
#' @return A list:
#' * `scores`: a matrix with a row per new sample, comparable to `std_tucker(fit)$scores[[mode]]`.
#' * `scores_se`: their standard errors.
#' * `fitted`: the samples as their scores describe them, shaped as [fitted()] would be.
#' * `completed`: the same, but with the observed values left as they were.
#' * `lwr`, `upr` and `se.fit`, if asked for, shaped as `fitted`. They come from that normal model.
#' @examples
#' months <- matrix(nottem, 12, dimnames = list(month = 1:12, year = 1920:1939))
#' fit <- std_fit(months[, -20], lambda = 0.2, center = "month", labels = "year")
#'
#' half_year <- replace(months[, 20], 7:12, NA)
#' std_scores(fit, half_year)$completed
#' @export
std_scores <- function(fit, x, mode = NULL, ..., interval = c("none", "prediction", "confidence"),
                       level = 0.95, se.fit = FALSE) { # nolint: object_name_linter.
  wanted <- wanted_errors(interval, level, se.fit)
  if (inherits(fit, "std_fpca")) {
    return(new_subjects(fit, x, wanted, ...))
  }
  fit <- as_fit(fit)
  mode <- sample_mode(mode, fit)
  new <- read_data(x, ..., basis = fit$basis)
  check_tucker_scores(fit, new)
  units <- unique(c(new$source$unit, fit$data$source$unit))
  if (length(units) > 1) abort_mixed_units(units[1], units[2])
  matched <- match_samples(new, fit, mode)
  sites <- locate_sites(fit, grid_coords(matched$axes), crossed = TRUE)
  warn_unknown(fit, sites)

  model <- sample_model(on_fitted_scale(fit), mode, matched$axes, sites)
  model$bounds <- sample_bounds(fit, sites, mode)
  arrange <- function(cells) unfold(aperm(array(cells, matched$extent), matched$order), mode)
  observed <- arrange(logged_data(new, learned_parts(fit)$shift)$values)
  weights <- arrange(new$weights %||% 1)
  posteriors <- lapply(seq_len(nrow(observed)), function(i) {
    posterior_loadings(model, observed[i, ], weights[i, ])
  })
  cells <- sample_cells(posteriors, model, learned_parts(fit)$shift, wanted)
  c(list_scores(posteriors, model, matched), list_cells(cells, model, fit, mode, new, matched))
}

check_tucker_scores <- function(fit, new) {
  cure <- "Give std_scores() the result of std_fpca()."
  if (!is.null(fit$family) || !is.null(fit$data$terms)) {
    abort("The fit has a `family`, `covariates` or an `offset`. ", cure)
  }
  holding(fit$data)$piece(fit$data, "Fit the new samples together with the others.")
  check_on_grid(new, "std_scores() of a fit", cure)
}

sample_mode <- function(mode, fit) {
  axes <- fit$data$axes
  labelled <- which(vapply(visible_axes(axes), function(axis) axis$kind == "label", NA))
  mode <- unname(if (is.null(mode)) labelled else mode_index(mode, axes, "mode"))
  if (length(mode) != 1) {
    abort("Say in `mode` which one of ", quote_names(names(axes)), " runs over the samples.")
  }
  if (mode %in% varying_modes(fit$scale) && length(varying_modes(fit$scale)) > 1) {
    abort(
      "The fit's `scale` varies along `mode` and other modes at once, so it is unknown for a new ",
      "sample. Fit with a scale along one or the other."
    )
  }
  mode
}

# How the modes of `new` line up with the fit's: their `order`, their `extent` with a mode of
# samples added if it was left out, and the fit's `axes` moved to their coordinates.
match_samples <- function(new, fit, mode) {
  axes <- fit$data$axes
  given <- visible_axes(new$axes)
  expected <- if (length(given) == length(axes)) names(axes) else names(axes)[-mode]
  automatic <- names(given) == paste0("mode", seq_along(given))
  if (length(given) == length(expected)) names(given)[automatic] <- expected[automatic]
  if (!setequal(names(given), expected) || length(given) != length(expected)) {
    abort(
      "`x` must have the fit's modes, ", quote_names(names(axes), most = Inf), ", but it has ",
      quote_names(names(given), most = Inf), "."
    )
  }
  for (name in names(axes)[-mode]) {
    j <- match(name, names(given))
    axes[[name]] <- follow_axis(axes[[name]], given[[j]], is.null(new$source$dimnames[[j]]))
  }
  list(
    axes = axes, order = match(names(axes), names(given), nomatch = length(axes)),
    extent = c(axis_extents(given), 1)[seq_along(axes)], samples = given[[names(axes)[mode]]]$values
  )
}

follow_axis <- function(axis, given, unnamed) {
  if (!unnamed || !identical(given$coords, as.double(seq_along(given$coords)))) {
    if (length(unique(c(given$units, axis$units))) > 1) {
      abort("Give mode ", quote_names(axis$name), " of `x` in ", quote_names(axis$units), ".")
    }
    axis$coords <- axis_coords(axis, given$values, "x")
    axis$values <- axis_values(axis, axis$coords)
    return(axis)
  }
  if (length(given$coords) != length(axis$coords)) {
    abort(
      "Along mode ", quote_names(axis$name), ", `x` has ", length(given$coords), " levels and the ",
      "fit has ", length(axis$coords), ". Give `x` dimnames that say which they are."
    )
  }
  axis
}

list_scores <- function(posteriors, model, matched) {
  by_sample <- function(part) {
    rows <- do.call(rbind, lapply(posteriors, function(x) part(x)[seq_len(model$rank)]))
    `rownames<-`(rows, if (!is.null(matched$samples)) label_text(matched$samples))
  }
  warn_unscored(vapply(posteriors, function(x) is.na(x$inflation), NA), matched$samples)
  list(
    scores = by_sample(function(x) x$mean),
    scores_se = by_sample(function(x) sqrt(rowSums(x$root^2)))
  )
}

warn_unscored <- function(empty, samples) {
  if (any(empty)) {
    names <- if (is.null(samples)) 1 else label_text(samples)[empty]
    warn("Sample ", quote_names(names), " of `x` has no usable observation, so its result is NA.")
  }
}

# `cells` is the result of sample_cells().
list_cells <- function(cells, model, fit, mode, new, matched) {
  shaped <- Map(function(by_sample, name) {
    values <- refold(by_sample, mode, axis_extents(matched$axes))
    if (name != "se.fit") values <- restore_units(fit, values, model$bounds)
    values <- array(aperm(values, order(matched$order)), dim(new$values))
    shape_output(new, replace(values, which(new$exclude %||% FALSE), NA))
  }, cells, names(cells))
  observed <- observed_output(new)
  completed <- replace(observed, is.na(observed), shaped$fitted[is.na(observed)])
  append(shaped, list(completed = completed), 1)
}
