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
#' @inheritParams std_bases
#' @param x New samples, in any form that [std_data()] reads, with the fit's modes. One sample may
#'   leave out `mode`. Along smooth modes the coordinates may differ from the fit's; a mode without
#'   any is taken to be on the fit's grid.
#' @param mode Name or position of the mode that runs over samples. By default it is the fit's only
#'   mode of labels.
#' @param ... Passed to [std_data()], such as `value` and `modes` for a table.
#' @return A list:
#' * `scores`: a matrix with a row per new sample, comparable to `std_tucker(fit)$scores[[mode]]`.
#' * `fitted`: the samples as their scores describe them, shaped as [fitted()] would be.
#' * `completed`: the same, but with the observed values left as they were.
#' @examples
#' months <- matrix(nottem, 12, dimnames = list(month = 1:12, year = 1920:1939))
#' fit <- std_fit(months[, -20], lambda = 0.2, center = "month", labels = "year")
#'
#' half_year <- replace(months[, 20], 7:12, NA)
#' std_scores(fit, half_year)$completed
#' @export
std_scores <- function(fit, x, mode = NULL, ...) {
  fit <- as_fit(fit)
  mode <- sample_mode(mode, fit)
  new <- std_data(x, ...)
  for (data in list(fit$data, new)) {
    check_on_grid(data, "std_scores()", "Fit the new samples together with the others.")
  }
  matched <- match_samples(new, fit, mode)
  sites <- locate_sites(fit, grid_coords(matched$axes), crossed = TRUE)
  warn_unknown(fit, sites)

  model <- sample_model(fit, mode, matched$axes, sites)
  arrange <- function(cells) unfold(aperm(array(cells, matched$extent), matched$order), mode)
  observed <- arrange(new$values)
  weights <- arrange(new$weights %||% 1)
  loadings <- do.call(rbind, lapply(seq_len(nrow(observed)), function(i) {
    posterior_loadings(model, observed[i, ], weights[i, ])
  }))
  list_scores(loadings, model, fit, mode, new, matched)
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

list_scores <- function(loadings, model, fit, mode, new, matched) {
  slices <- t(model$mean + tcrossprod(model$components, loadings))
  estimate <- restore_units(fit, refold(slices, mode, axis_extents(matched$axes)), model$bounds)
  estimate <- array(aperm(estimate, order(matched$order)), dim(new$values))
  estimate[which(new$exclude %||% FALSE)] <- NA
  fitted <- shape_output(new, estimate)
  observed <- observed_output(new)
  scores <- loadings[, seq_len(model$rank), drop = FALSE]
  if (!is.null(matched$samples)) rownames(scores) <- label_text(matched$samples)
  if (anyNA(loadings)) {
    empty <- rownames(scores)[is.na(loadings[, 1])] %||% 1
    warn("Sample ", quote_names(empty), " of `x` has no usable observation, so its result is NA.")
  }
  list(
    scores = scores, fitted = fitted,
    completed = replace(observed, is.na(observed), fitted[is.na(observed)])
  )
}
