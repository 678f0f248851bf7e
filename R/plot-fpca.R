#' Draw functional principal components
#'
#' `plot()` draws with base graphics. `ggplot2::autoplot()` returns the same pictures as ggplots.
#'
#' Each variable has a row of panels. As in [std_fpca()], values are those of the linear predictor
#' under a `family`, and the covariates and the offset are taken out. Under a family an observation
#' is drawn as its working response: the linear predictor plus the residual on that scale.
#'
#' @param x,object A result of [std_fpca()].
#' @param type What to draw:
#' * `"components"`: the mean, plus and minus two standard deviations of each component. For
#'   surfaces, images of the mean and of the eigenfunctions.
#' * `"scores"`: the subjects' scores on one component against those on another, with bars of one
#'   standard error.
#' * `"trajectories"`: some subjects' curves, with their observations and confidence bands. For
#'   surfaces, the observations, the surface and its standard error.
#' @inheritParams plot.std_fit
#' @param components Whole numbers: which components to draw. By default the first three, or for
#'   scores the first two.
#' @param subjects Labels of at most 12 subjects whose trajectories to draw. By default a few are
#'   spread from a low first score to a high one.
#' @param slices A list, by mode name, of the variables to draw, at most six, or of the levels at
#'   which to cut a third ordered mode.
#' @param level Number between 0 and 1: the coverage of the bands, at each point.
#' @return `plot()` returns `x` invisibly, and `autoplot()` a ggplot.
#' @examples
#' chicks <- ChickWeight[c("Chick", "Time", "weight")]
#' pca <- std_fpca(std_fit(chicks, lambda = 0.05, value = "weight"))
#' plot(pca)
#' plot(pca, "scores")
#' plot(pca, "trajectories", subjects = c("1", "18"), ylab = "Weight (g)")
#' @export
plot.std_fpca <- function(x, type = c("components", "scores", "trajectories"), ...,
                          components = NULL, subjects = NULL, slices = NULL, level = 0.95,
                          contours = FALSE) {
  style <- check_style(...)
  picture <- fpca_picture(x, type, components, subjects, slices, level, contours)
  draw_picture(style_picture(picture, style))
  invisible(x)
}

#' @rdname plot.std_fpca
#' @exportS3Method ggplot2::autoplot
autoplot.std_fpca <- function(object, # nolint: object_name_linter.
                              type = c("components", "scores", "trajectories"), ...,
                              components = NULL, subjects = NULL, slices = NULL, level = 0.95,
                              contours = FALSE) {
  style <- check_style(...)
  picture <- fpca_picture(object, type, components, subjects, slices, level, contours)
  gg_picture(style_picture(picture, style))
}

fpca_picture <- function(pca, type, components, subjects, slices, level, contours) {
  type <- check_choice(type, c("components", "scores", "trajectories"), "type")
  components <- chosen_components(components, length(pca$values), if (type == "scores") 2 else 3)
  check_level(level)
  view <- c(fpca_view(pca$model, slices), contours = contour_count(contours))
  switch(type,
    components = if (length(view$modes) == 1) {
      variation_picture(pca, view, components)
    } else {
      eigenimage_picture(pca, view, components)
    },
    scores = scores_picture(pca, components),
    trajectories = trajectories_picture(pca, view, subjects, level)
  )
}

chosen_components <- function(components, count, usual) {
  if (is.null(components)) {
    return(seq_len(min(count, usual)))
  }
  if (!is.numeric(components) || length(components) == 0 || !all(components %in% seq_len(count))) {
    abort(
      "`components` must be whole numbers from 1 to ", count, ". For more, raise `components` in ",
      "std_fpca()."
    )
  }
  unique(components)
}

# The `modes` that are drawn, among the model's, with their `axes`, the `cuts` of the others, and
# the `name` of the values.
fpca_view <- function(model, slices) {
  check_list_by_mode(slices, "slices")
  modes <- utils::head(unname(which(vapply(model$axes, is_curve, NA))), 2)
  if (length(modes) == 0) modes <- which.max(axis_extents(model$axes))
  fit <- model$fit
  name <- value_name(fit$data)
  if (!is.null(fit$family)) name <- paste0(fit$family$link, "(", name, ")")
  if (!is.null(fit$data$terms)) name <- paste0(name, ", adjusted")
  list(
    modes = modes, axes = lapply(model$axes[modes], sort_axis), name = name,
    cuts = slice_cuts(model$axes, modes, slices, label_modes(model$axes))
  )
}

# The cut at `index` of a column of values on the model's grid.
model_slice <- function(values, model, view, index) {
  slice_matrix(take(array(values, axis_extents(model$axes)), index), lengths(index), view$modes)
}

model_cut_title <- function(model, view, index) {
  cut_title(model$axes, index, seq_along(model$axes)[-view$modes])
}

component_title <- function(pca, j) paste0("Component ", j, " (", percent(pca$share[j]), ")")

variation_picture <- function(pca, view, components) {
  model <- pca$model
  axis <- view$axes[[1]]
  panels <- lapply(view$cuts, function(index) {
    where <- model_cut_title(model, view, index)
    mean <- model_slice(model$curves[, 1], model, view, index)
    lapply(components, function(j) {
      step <- 2 * sqrt(pca$values[j]) * model_slice(model$curves[, 1 + j], model, view, index)
      title <- two_lines(component_title(pca, j), where)
      new_panel(title, axis_ruler(axis), ruler(view$name, where), list(
        series_layer(axis, mean), series_layer(axis, mean + step, hue = 1),
        series_layer(axis, mean - step, hue = 2)
      ))
    })
  })
  columns <- if (length(panels) > 1) length(components)
  new_picture(unlist(panels, recursive = FALSE), columns, key = c("Mean + 2 SD", "Mean - 2 SD"))
}

eigenimage_picture <- function(pca, view, components) {
  model <- pca$model
  titles <- c("Mean", component_title(pca, components))
  images <- lapply(view$cuts, function(index) {
    lapply(c(1, 1 + components), function(j) model_slice(model$curves[, j], model, view, index))
  })
  panels <- Map(function(row, index) {
    Map(function(values, title, scale) {
      image_panel(two_lines(title, model_cut_title(model, view, index)), view$axes, list(
        cell_layer(view$axes, values, scale = scale),
        contour_layer(view$axes, values, finite_range(values), view$contours)
      ))
    }, row, titles, pmin(seq_along(row), 2))
  }, images, view$cuts)
  scales <- list(
    colour_scale(view$name, unlist(lapply(images, `[`, 1))),
    colour_scale("Eigenfunction", unlist(lapply(images, `[`, -1)), "signed")
  )
  new_picture(unlist(panels, recursive = FALSE), if (length(images) > 1) length(titles), scales)
}

# One component is drawn against the subjects.
scores_picture <- function(pca, components) {
  if (length(components) > 2) abort("`components` must give one or two components for scores.")
  sides <- lapply(components, function(j) {
    list(ruler = ruler(component_title(pca, j)), at = pca$scores[, j], error = pca$scores_se[, j])
  })
  names <- rownames(pca$scores)
  if (length(sides) == 1) {
    subjects <- label_axis(names(pca$model$fit$data$axes)[pca$model$mode], names)
    sides <- c(list(list(ruler = axis_ruler(subjects), at = subjects$coords, error = 0)), sides)
  }
  x <- sides[[1]]
  y <- sides[[2]]
  is_named <- length(components) == 2 && length(names) <= most_named_points
  panel <- new_panel(NULL, x$ruler, y$ruler, list(
    segment_layer(x$at - x$error, y$at, x$at + x$error, y$at, colour = "grey82"),
    segment_layer(x$at, y$at - y$error, x$at, y$at + y$error, colour = "grey82"),
    point_layer(x$at, y$at, hue = 1), if (is_named) new_layer("text", x$at, y$at, labels = names)
  ))
  new_picture(list(panel), caption = "Bars are one standard error each way.")
}
