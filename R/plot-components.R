# Pictures of a Tucker decomposition.

checked_decomposition <- function(parts) {
  if (length(parts$core) == 0) {
    abort("The fit is its centre alone, so it has no components to draw. Lower `lambda`.")
  }
  parts
}

shown_modes <- function(modes, axes) modes %||% seq_along(visible_axes(axes))

fit_components_picture <- function(fit, type, modes, components) {
  parts <- checked_decomposition(decompose_fit(fit))
  modes <- shown_modes(modes, fit$data$axes)
  if (type == "values") {
    values <- stats::setNames(lapply(parts$modes, `[[`, "values"), names(fit$data$axes))
    return(scree_picture(values[modes], "Singular value"))
  }
  axes <- Map(refine_axis, fit$data$axes, fit$basis)
  factors_picture(tucker_on(fit, parts, axes), axes, modes, components)
}

tucker_picture <- function(tucker, type, modes, components) {
  type <- check_choice(type, c("factors", "variance"), "type")
  check_number(components, "components", min = 1, whole = TRUE)
  axes <- checked_decomposition(tucker)$axes %||%
    abort("This decomposition was saved by an earlier version. Call std_tucker() again.")
  modes <- shown_modes(if (!is.null(modes)) mode_index(modes, axes, "modes"), axes)
  switch(type,
    factors = factors_picture(tucker, axes, modes, components),
    variance = scree_picture(tucker$variance[modes], "Share of variance")
  )
}

factors_picture <- function(tucker, axes, modes, components) {
  panels <- lapply(modes, function(k) {
    shown <- seq_len(min(components, tucker$ranks[k]))
    axis <- sort_axis(axes[[k]])
    factors <- tucker$factors[[k]][order(axes[[k]]$coords), , drop = FALSE]
    layers <- lapply(shown, function(j) series_layer(axis, factors[, j], hue = j))
    shares <- sprintf("%.1f%%", 100 * tucker$variance[[k]][utils::head(shown, 4)])
    layers <- c(list(rule_layer(0)), layers)
    new_panel(toString(shares), axis_ruler(axis), ruler("Factor", k), layers)
  })
  count <- min(components, max(tucker$ranks[modes]))
  new_picture(panels, key = paste("Component", seq_len(count)))
}

# `values` are by mode.
scree_picture <- function(values, name) {
  y <- ruler(name, ticks = log_scale_with_zero(unlist(values))$ticks)
  new_picture(Map(function(values, mode) {
    number <- seq_along(values)
    new_panel(mode, ruler("Component", mode, count_scale(number)$ticks), y, list(
      line_layer(number, log10(values), hue = 1), point_layer(number, log10(values), hue = 1)
    ))
  }, values, names(values)))
}
