# Finds outlying samples: those that the leading components bend towards, or leave unexplained.

# A sample stands out at this many times the mean leverage, or robust deviations of the residual.
outlying_factor <- 3

# More names than this would hide each other.
most_named_points <- 12

leverage_picture <- function(fit, modes, components) {
  check_drawable(fit$data)
  axes <- fit$data$axes
  mode <- modes %||% likeliest_sample_mode(fit)
  if (length(mode) != 1 || length(axes[[mode]]$coords) < 3) {
    abort("`modes` must give the one mode that runs over the samples, with at least three of them.")
  }
  found <- sample_influence(fit, mode, components)
  leverage <- found$leverage
  residual <- found$residual
  usual <- stats::median(residual, na.rm = TRUE)
  limits <- c(
    outlying_factor * mean(leverage, na.rm = TRUE),
    usual + outlying_factor * stats::mad(residual, na.rm = TRUE)
  )
  excess <- pmax(leverage / limits[1], residual / limits[2])
  named <- utils::head(order(-excess, na.last = NA), most_named_points)
  if (length(excess) > most_named_points) named <- named[excess[named] > 1]
  labels <- format_coords(axes[[mode]], axes[[mode]]$coords[named])
  title <- paste0("By ", names(axes)[mode], ", with ", count_of(found$rank, "component"))
  new_picture(list(new_panel(title, ruler("Leverage"), ruler("Residual (RMS)"), list(
    if (limits[1] < 1) rule_layer(limits[1], upright = TRUE, dashed = TRUE),
    rule_layer(limits[2], dashed = TRUE), point_layer(leverage, residual, hue = 1),
    new_layer("text", leverage[named], residual[named], labels = labels)
  ))))
}

# The longest mode of labels, or else the first mode.
likeliest_sample_mode <- function(fit) {
  axes <- fit$data$axes
  labels <- axis_extents(axes) * !vapply(axes, is_ordered, NA)
  if (max(labels) > 1) which.max(labels) else 1L
}

# Each sample's `leverage` in the `rank` leading components, and the root mean square that those
# leave of it. The whole fit may follow an odd sample closely, so the later components count as
# `residual` too.
sample_influence <- function(fit, mode, components) {
  linear <- on_fitted_scale(fit)
  piece <- holding(linear$data)$piece(linear$data)
  parts <- checked_decomposition(decompose_fit(fit))
  factors <- tucker_on(fit, parts)$factors[[mode]]
  rank <- max(min(components, signal_ranks(parts, fit)[mode], nrow(factors) - 2), 1)
  leading <- seq_len(ncol(factors)) <= rank
  later <- c(factors^2 %*% (parts$modes[[mode]]$values * !leading)^2)
  squares <- (scaled_parts(linear)$residuals * if (length(fit$scale) == 1) fit$scale else 1)^2
  seen <- which(!is.na(squares))
  sample <- nearest_level(fit$data$axes[[mode]], piece_sites(piece, seen)$at[[mode]])
  total <- function(x) c(tapply(x, factor(sample, seq_len(nrow(factors))), sum))
  weights <- piece$weights[seen] %||% rep(1, length(seen))
  unfitted <- total(weights * squares[seen]) / total(weights)
  list(
    rank = rank, leverage = unname(rowSums(factors[, leading, drop = FALSE]^2)),
    residual = unname(sqrt(unfitted + later / prod(axis_extents(fit$data$axes[-mode]))))
  )
}
