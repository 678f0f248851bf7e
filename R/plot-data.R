# What plot() and autoplot() draw, apart from how: a list with a `kind` and the numbers to show.
picture_data <- function(object, type, modes, slices, components) {
  fit <- as_fit(object)
  tuned <- inherits(object, "std_cv")
  usual <- if (is.null(slices)) holding(fit$data)$first_picture else "slices"
  type <- type %||% if (tuned && is.null(modes) && is.null(slices)) "validation" else usual
  type <- check_choice(type, c("slices", "errors", "factors", "values", "validation"), "type")
  check_number(components, "components", min = 1, whole = TRUE)
  if (type == "validation" && !tuned) {
    abort("`type = \"validation\"` needs a result of std_cv(): std_fit() validates nothing.")
  }
  modes <- if (!is.null(modes)) mode_index(modes, fit$data$axes, "modes")
  switch(type,
    slices = slice_data(object, modes, slices, "Residual"),
    errors = slice_data(object, modes, slices, "Standard error"),
    validation = validation_data(object$path),
    list(kind = type, modes = component_data(fit, modes, components))
  )
}

default_plot_modes <- function(axes) {
  if (length(station_mode(axes)) > 0) {
    return(station_mode(axes))
  }
  varies <- axis_extents(axes) > 1
  ordered <- vapply(axes, is_ordered, NA)
  order(!varies, !ordered)[seq_len(min(2, max(1, sum(varies))))]
}

# Each slice has the panels "Data", "Fit" and the `third`.
slice_data <- function(object, modes, slices, third) {
  fit <- as_fit(object)
  modes <- modes %||% default_plot_modes(fit$data$axes)
  check_on_grid(fit$data, "a plot of slices", "Draw the result of `predict(grid = )` instead.")
  if (!length(modes) %in% 1:2) abort("`modes` must give one or two modes to draw slices along.")
  axes <- fit$data$axes
  levels <- slice_levels(axes, modes, slices)
  cuts <- expand.grid(replace(levels, modes, list(0)))
  if (nrow(cuts) > 6) abort("`slices` asks for ", nrow(cuts), " slices. Draw at most 6 at a time.")
  cuts <- lapply(seq_len(nrow(cuts)), function(i) replace(as.list(cuts[i, ]), modes, levels[modes]))
  picture <- list(
    kind = c("curves", "images")[length(modes)], axes = lapply(axes[modes], sort_axis),
    third = third, slices = lapply(cuts, cut_slice, object, modes, third)
  )
  if (identical(modes, station_mode(axes))) as_maps(picture, object, modes, cuts) else picture
}

# The "Fit" at `sites`, and its "Standard error" if that is the `third` panel.
fit_panels <- function(object, sites, third) {
  wanted <- wanted_errors("none", 0.95, third == "Standard error")
  found <- fit_with_errors(object, sites, integer(length(sites$at)), wanted)
  stats::setNames(found, c("Fit", "Standard error")[seq_along(found)])
}

# The positions to draw along each mode: all of them, in ascending order, along `modes`.
slice_levels <- function(axes, modes, slices) {
  Map(function(axis, chosen, drawn) {
    ascending <- order(axis$coords)
    if (length(chosen) == 0) {
      return(if (drawn) ascending else ascending[ceiling(length(ascending) / 2)])
    }
    if (drawn) {
      abort("`slices` cuts mode ", quote_names(axis$name), ", which is drawn. Change `modes`.")
    }
    position <- grid_position(axis, axis_coords(axis, chosen, "slices"))
    if (anyNA(position)) {
      abort(
        "`slices` has ", quote_names(chosen[is.na(position)]), ", which is not a level of mode ",
        quote_names(axis$name), ". Its levels are ", quote_names(axis$values), "."
      )
    }
    position
  }, axes, per_mode(slices, axes, "slices"), seq_along(axes) %in% modes)
}

cut_slice <- function(index, object, modes, third) {
  fit <- as_fit(object)
  axes <- fit$data$axes
  arrange <- function(x) {
    matrix(aperm(x, c(modes, seq_along(axes)[-modes])), length(index[[modes[1]]]))
  }
  sites <- locate_sites(fit, Map(`[`, grid_coords(axes), index), crossed = TRUE)
  panels <- lapply(fit_panels(object, sites, third), arrange)
  data <- arrange(take(fit$data$values, index))
  excluded <- if (is.null(fit$data$exclude)) FALSE else arrange(take(fit$data$exclude, index))
  cut <- setdiff(seq_along(visible_axes(axes)), modes)
  where <- Map(function(axis, i) {
    paste(axis$name, "=", format(axis$values[i]))
  }, axes[cut], index[cut])
  c(panels, list(
    Data = data, Residual = data - panels$Fit, gaps = is.na(data) & !excluded,
    title = if (length(cut) > 0) paste(where, collapse = ", ")
  ))
}

sort_axis <- function(axis) {
  axis[c("values", "coords")] <- lapply(axis[c("values", "coords")], `[`, order(axis$coords))
  axis
}

component_data <- function(fit, modes, components) {
  parts <- decompose_fit(fit)
  if (length(parts$core) == 0) {
    abort("The fit is its centre alone, so it has no components to draw. Lower `lambda`.")
  }
  axes <- Map(refine_axis, fit$data$axes, fit$basis)
  tucker <- tucker_on(fit, parts, axes)
  lapply(modes %||% seq_along(visible_axes(fit$data$axes)), function(k) {
    axis <- axes[[k]]
    shown <- seq_len(min(components, tucker$ranks[k]))
    list(
      axis = sort_axis(axis),
      factors = tucker$factors[[k]][order(axis$coords), shown, drop = FALSE],
      values = parts$modes[[k]]$values, variance = tucker$variance[[k]]
    )
  })
}

# Enough coordinates to draw a smooth mode's factors as the functions that they are.
refine_axis <- function(axis, basis, points = 200) {
  if (!is_curve(axis) || basis_family(basis)$reach == "grid" || length(axis$coords) >= points) {
    return(axis)
  }
  move_axis(axis, seq(min(axis$coords), max(axis$coords), length.out = points))
}

# A panel for each setting that was tuned. The penalties are shown at the chosen number of
# adaptations, since each adaptation changes their scale.
validation_data <- function(path) {
  path <- path[is.finite(path$error), ]
  if (nrow(path) == 0) abort("There were too few observations to validate, so there is no curve.")
  final <- path[path$adapt == path$adapt[path$chosen], ]
  # A search that tries mu alone and then trades it for lambda has one curve in mu, not two.
  ridge <- final[final$lambda == 0, ]
  apart <- nrow(ridge) > 1 && nrow(ridge) < nrow(final)
  mu_name <- if (apart) "mu, at lambda = 0" else "mu"
  panels <- list(
    validation_panel(path, "adapt", "Adaptations", count_scale),
    validation_panel(if (apart) ridge else final, "mu", mu_name, log_scale_with_zero),
    validation_panel(final, "lambda", "lambda", log_scale_with_zero)
  )
  tuned <- Filter(function(panel) nrow(panel$curve) > 1, panels)
  list(kind = "validation", panels = if (length(tuned) > 0) tuned else panels[3])
}

# The chosen candidate, and the best one at each other value of the setting.
validation_panel <- function(path, setting, name, scale_for) {
  path <- path[order(path[[setting]], !path$chosen, path$error), ]
  path <- path[!duplicated(path[[setting]]), ]
  scale <- scale_for(path[[setting]])
  curve <- data.frame(
    position = scale$position, path[c("error", "chosen")],
    lower = path$error - path$se, upper = path$error + path$se
  )
  list(name = name, curve = curve, ticks = scale$ticks)
}

count_scale <- function(x) {
  at <- unique(round(pretty(x)))
  list(position = x, ticks = list(at = at, labels = format(at, trim = TRUE)))
}

# Zero gets a place of its own, to the left of the smallest positive value.
log_scale_with_zero <- function(x) {
  if (all(x == 0)) {
    return(list(position = x, ticks = list(at = 0, labels = "0")))
  }
  span <- range(log10(x[x > 0]))
  values <- if (diff(span) > 0) grDevices::axisTicks(span, log = TRUE) else 10^span[1]
  zero <- span[1] - max(0.15 * diff(span), 0.3)
  if (any(x == 0)) values <- c(0, values)
  place <- function(x) pmax(log10(x), zero)
  list(position = place(x), ticks = list(at = place(values), labels = sprintf("%.3g", values)))
}
