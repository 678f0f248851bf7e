# The numbers in a fit's slices. A *slice* has a `title`, and matrices over the axes that are drawn:
# the "Fit", and any of "Standard error", `lwr` and `upr`. Its observations are either the matrices
# "Data" and "Residual" with their `gaps`, or `points` with those two as columns.

# Below this share of the grid's cells, observations are too small to see as cells.
least_share_as_cells <- 0.1

# Along each side of an image, or along each of many curves, that cannot use the data's own grid.
coarse_points <- 80

band_level <- 0.95

slices_picture <- function(object, modes, slices, third, contours) {
  fit <- as_fit(object)
  check_list_by_mode(slices, "slices")
  check_drawable(fit$data)
  view <- slice_view(fit, modes, slices)
  drawn <- lapply(view$cuts, cut_slice, object, view, third)
  caption <- slice_caption(fit, drawn)
  y <- value_name(fit$data)
  switch(view$kind,
    curves = curves_picture(drawn, view$axes[[1]], third, y, caption),
    bundles = bundles_picture(drawn, view$axes, third, y, caption),
    images_picture(drawn, view$axes, third, y, caption, contours)
  )
}

# Only observations that are in memory give a piece.
check_drawable <- function(data) {
  holding(data)$piece(data, "Draw `type = \"factors\"`, or the result of `predict(grid = )`.")
}

value_name <- function(data) {
  template <- data$source$template
  name <- if (is_long(data) && is.data.frame(template$table)) names(template$table)[template$value]
  if (length(name) == 1) name else "Value"
}

# The `kind` of picture, its `modes` and `cuts`, the `axes` on which the fit is drawn, and the modes
# that are `pooled`: scattered points lie in no slice of those, so all of them are shown.
slice_view <- function(fit, asked, slices) {
  data <- fit$data
  modes <- asked %||% default_plot_modes(fit, slices)
  if (!length(modes) %in% 1:2) abort("`modes` must give one or two modes to draw slices along.")
  kind <- slice_kind(data, modes, is.null(asked))
  spread <- switch(kind, curves = label_modes(data$axes), bundles = variable_modes(fit))
  is_pooled <- vapply(data$axes, is_fine, NA)
  axes <- lapply(data$axes[modes], sort_axis)
  list(
    kind = kind, modes = modes, cuts = slice_cuts(data$axes, modes, slices, spread),
    pooled = if (!holding(data)$crossed(data)) setdiff(which(is_pooled), modes),
    axes = switch(kind,
      cells = axes,
      map = map_axes(axes[[1]]),
      curves = Map(refine_axis, axes, fit$basis[modes]),
      Map(coarse_axis, axes, fit$basis[modes])
    )
  )
}

slice_kind <- function(data, modes, by_default) {
  axes <- data$axes[modes]
  if (length(modes) == 1) {
    return(if (isTRUE(ncol(axes[[1]]$places) == 2)) "map" else "curves")
  }
  if (!is_sparse(data)) {
    return("cells")
  }
  if (by_default && is_curve(axes[[1]]) && !is_ordered(axes[[2]])) "bundles" else "points"
}

is_sparse <- function(data) {
  cells <- prod(axis_extents(data$axes)) - sum(data$exclude)
  !holding(data)$crossed(data) || observed_count(data) < least_share_as_cells * cells
}

coarse_axis <- function(axis, basis) {
  is_pixels <- is_curve(axis) && is_even(axis) && !is_continuous(axis)
  if (is_pixels) axis else even_axis(axis, basis, coarse_points)
}

cut_slice <- function(index, object, view, third) {
  fit <- as_fit(object)
  axes <- fit$data$axes
  cut <- seq_along(axes)[-view$modes]
  at <- Map(`[`, grid_coords(axes), index)
  at[view$modes] <- if (view$kind == "map") {
    list(locate_places(axes[[view$modes]], expand.grid(grid_coords(view$axes)), "grid"))
  } else {
    grid_coords(view$axes)
  }
  sites <- with_usual_terms(reach_sites(fit, at, crossed = TRUE), fit)
  found <- fit_with_errors(object, sites, integer(length(at)), slice_errors(view, third))
  slice <- lapply(named_for_slices(found), function(x) {
    matrix(slice_matrix(x, lengths(at), view$modes), length(view$axes[[1]]$coords))
  })
  observed <- if (view$kind == "cells") {
    slice_cells_observed(fit, index, view$modes, slice$Fit)
  } else {
    slice_points(fit, index, view)
  }
  c(slice, observed, list(
    title = cut_title(axes, index, cut), held = sites$held,
    data_title = if (length(view$pooled) > 0) pooled_title(axes, index, cut, view$pooled),
    units = cut_title(axes, index, intersect(cut, variable_modes(fit)))
  ))
}

named_for_slices <- function(found) {
  names <- c(fit = "Fit", fitted = "Fit", se.fit = "Standard error", lwr = "lwr", upr = "upr")
  stats::setNames(found, names[names(found)])
}

pooled_title <- function(axes, index, cut, pooled) {
  two_lines(cut_title(axes, index, setdiff(cut, pooled)), paste("every", names(axes)[pooled]))
}

slice_errors <- function(view, third) {
  has_errors <- third != "Residual"
  has_band <- has_errors && view$kind == "curves"
  wanted_errors(if (has_band) "prediction" else "none", band_level, has_errors && !has_band)
}

# The `sites`, with each term `held` at its mean wherever the data do not give it. What changes from
# visit to visit, or from place to place, is unknown between those.
with_usual_terms <- function(sites, fit) {
  axes <- fit$data$axes
  between <- c(
    if (is_sparse(fit$data)) which(vapply(axes, is_ordered, NA)),
    if (!is.null(sites$elsewhere)) station_mode(axes)
  )
  for (term in unlist(fit$data$terms, recursive = FALSE)) {
    columns <- lapply(term$columns, column_at, fit, sites)
    unknown <- is.na(columns[[1]]) | any(between %in% varying_modes(term$columns[[1]]))
    if (!any(unknown)) next
    means <- lapply(term$columns, mean, na.rm = TRUE)
    sites$supplied[[term$name]] <- Map(replace, columns, list(unknown), means)
    sites$held <- c(sites$held, term$name)
  }
  sites
}

slice_cells_observed <- function(fit, index, modes, fitted) {
  cells <- function(x) slice_matrix(take(x, index), lengths(index), modes)
  data <- cells(fitted_data(fit)$values)
  excluded <- if (is.null(fit$data$exclude)) FALSE else cells(fit$data$exclude)
  list(Data = data, Residual = data - fitted, gaps = is.na(data) & !excluded)
}

slice_points <- function(fit, index, view) {
  data <- fitted_data(fit)
  axes <- data$axes
  # An array may be large, so only its slice is listed.
  if (!is_long(data)) {
    data[c("values", "axes")] <- list(take(data$values, index), Map(axis_subset, axes, index))
  }
  observed <- single_observations(data)
  observed$values$row <- seq_len(nrow(observed$values))
  cut <- setdiff(seq_along(axes), c(view$modes, view$pooled))
  points <- points_in_slice(observed, axes, index, view$modes, cut)
  sites <- locate_sites(fit, lapply(observed$at, `[`, points$row), crossed = FALSE)
  fitted <- if (is_long(data)) fitted(fit)[points$row] else evaluate_fit(fit, sites)
  points$Residual <- points$Data - c(fitted)
  if (view$kind == "map") station_points(points, axes[[view$modes]]) else list(points = points)
}

slice_caption <- function(fit, slices) {
  held <- unique(unlist(lapply(slices, `[[`, "held")))
  c(
    if (length(fit$outliers) > 0) "Gross values are left out.",
    if (length(held) > 0) paste0("Held at the mean where unknown: ", toString(held), ".")
  )
}
