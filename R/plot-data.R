# What plot() and autoplot() draw, apart from how: a list with a `kind` and the numbers to show.
picture_data <- function(object, type, modes, slices, components) {
  fit <- as_fit(object)
  tuned <- inherits(object, "std_cv")
  type <- type %||% if (tuned && is.null(modes) && is.null(slices)) "validation" else "slices"
  type <- check_choice(type, c("slices", "factors", "values", "validation"), "type")
  check_number(components, "components", min = 1, whole = TRUE)
  if (type == "validation" && !tuned) {
    abort("`type = \"validation\"` needs a result of std_cv(): std_fit() validates nothing.")
  }
  modes <- if (!is.null(modes)) mode_index(modes, fit$data$axes, "modes")
  switch(type,
    slices = slice_data(fit, modes %||% default_plot_modes(fit$data$axes), slices),
    validation = validation_data(object$path),
    list(kind = type, modes = component_data(fit, modes, components))
  )
}

default_plot_modes <- function(axes) {
  varies <- axis_extents(axes) > 1
  ordered <- vapply(axes, function(axis) axis$kind == "ordered", NA)
  order(!varies, !ordered)[seq_len(min(2, max(1, sum(varies))))]
}

slice_data <- function(fit, modes, slices) {
  if (!length(modes) %in% 1:2) abort("`modes` must give one or two modes to draw slices along.")
  axes <- fit$data$axes
  levels <- slice_levels(axes, modes, slices)
  cuts <- expand.grid(replace(levels, modes, list(0)))
  if (nrow(cuts) > 6) abort("`slices` asks for ", nrow(cuts), " slices. Draw at most 6 at a time.")
  list(
    kind = c("curves", "images")[length(modes)], axes = lapply(axes[modes], sort_axis),
    slices = lapply(seq_len(nrow(cuts)), function(i) {
      cut_slice(fit, modes, replace(as.list(cuts[i, ]), modes, levels[modes]))
    })
  )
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

cut_slice <- function(fit, modes, index) {
  axes <- fit$data$axes
  arrange <- function(x) {
    matrix(aperm(x, c(modes, seq_along(axes)[-modes])), length(index[[modes[1]]]))
  }
  sites <- locate_sites(fit, Map(`[`, grid_coords(axes), index), crossed = TRUE)
  fitted <- arrange(evaluate_fit(fit, sites))
  data <- arrange(take(fit$data$values, index))
  excluded <- if (is.null(fit$data$exclude)) FALSE else arrange(take(fit$data$exclude, index))
  cut <- setdiff(seq_along(visible_axes(axes)), modes)
  where <- Map(function(axis, i) {
    paste(axis$name, "=", format(axis$values[i]))
  }, axes[cut], index[cut])
  list(
    Data = data, Fit = fitted, Residual = data - fitted, gaps = is.na(data) & !excluded,
    title = if (length(cut) > 0) paste(where, collapse = ", ")
  )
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
  tucker <- grid_tucker(fit, parts)
  lapply(modes %||% seq_along(visible_axes(fit$data$axes)), function(k) {
    axis <- fit$data$axes[[k]]
    shown <- seq_len(min(components, tucker$ranks[k]))
    list(
      axis = sort_axis(axis),
      factors = tucker$factors[[k]][order(axis$coords), shown, drop = FALSE],
      values = parts$modes[[k]]$values, variance = tucker$variance[[k]]
    )
  })
}

# Candidates are placed by the log of the penalty that varies more. Where several share a place,
# the curve runs through the `best`.
validation_data <- function(path) {
  path <- path[is.finite(path$error), ]
  penalty <- if (length(unique(path$mu)) > length(unique(path$lambda))) "mu" else "lambda"
  scale <- log_scale_with_zero(path[[penalty]])
  path$position <- scale$position
  counts <- sort(unique(path$adapt))
  labels <- paste(counts, ifelse(counts == 1, "adaptation", "adaptations"))
  path$curve <- factor(path$adapt, counts, labels)
  path <- path[order(path$position, path$error), ]
  path$best <- !duplicated(path[c("curve", "position")])
  list(kind = "validation", path = path, penalty = penalty, ticks = scale$ticks)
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
