# The held-out error of the candidates that std_cv() tried.

validation_picture <- function(path) {
  panels <- lapply(validation_curves(path), function(setting) {
    curve <- setting$curve
    chosen <- curve[curve$chosen, ]
    y <- ruler("Held-out RMSE", setting$name)
    new_panel(NULL, ruler(setting$name, ticks = setting$ticks), y, list(
      rule_layer(chosen$position, upright = TRUE, dashed = TRUE),
      segment_layer(curve$position, curve$lower, curve$position, curve$upper, colour = gap_colour),
      line_layer(curve$position, curve$error, hue = 1),
      point_layer(curve$position, curve$error, hue = 1),
      point_layer(chosen$position, chosen$error, shape = 1, size = 2.2)
    ))
  })
  new_picture(panels, length(panels))
}

# A curve for each setting that was tuned. The penalties are shown at the chosen number of
# adaptations, since each adaptation changes their scale.
validation_curves <- function(path) {
  path <- path[is.finite(path$error), ]
  if (nrow(path) == 0) abort("There were too few observations to validate, so there is no curve.")
  final <- path[path$adapt == path$adapt[path$chosen], ]
  # A search that tries mu alone and then trades it for lambda has one curve in mu, not two.
  ridge <- final[final$lambda == 0, ]
  apart <- nrow(ridge) > 1 && nrow(ridge) < nrow(final)
  mu_name <- if (apart) "mu, at lambda = 0" else "mu"
  settings <- list(
    validation_curve(path, "adapt", "Adaptations", count_scale),
    validation_curve(if (apart) ridge else final, "mu", mu_name, log_scale_with_zero),
    validation_curve(final, "lambda", "lambda", log_scale_with_zero)
  )
  tuned <- Filter(function(setting) nrow(setting$curve) > 1, settings)
  if (length(tuned) > 0) tuned else settings[3]
}

# The chosen candidate, and the best one at each other value of the setting.
validation_curve <- function(path, setting, name, scale_for) {
  path <- path[order(path[[setting]], !path$chosen, path$error), ]
  path <- path[!duplicated(path[[setting]]), ]
  scale <- scale_for(path[[setting]])
  curve <- data.frame(
    position = scale$position, path[c("error", "chosen")],
    lower = path$error - path$se, upper = path$error + path$se
  )
  list(name = name, curve = curve, ticks = scale$ticks)
}
