# The lines in which print() says what std_cv() did besides equation (10).

describe_local_part <- function(fit) {
  learned <- learned_parts(fit)
  if (isTRUE(learned$too_large)) {
    return("  No local part: it needs the whole grid within `memory` (see ?std_large)")
  }
  if (!is.null(learned$local)) {
    share <- percent(round(learned$local$share, 2))
    paste("  Local part:", share, "of the fit is kriged from nearby and similar observations")
  }
}

# The cycles are the local part's, so without it none was used.
describe_cycles <- function(fit) {
  learned <- learned_parts(fit)
  periods <- if (!is.null(learned$local)) learned$process$periods
  unlist(Map(function(periods, mode) {
    lengths <- vapply(sort(periods), describe_period, "", fit$data$axes[[mode]])
    paste("  Found cycles of", paste(lengths, collapse = " and "), "along", mode)
  }, periods, names(periods)), use.names = FALSE)
}

# The coordinates of dates and times are days.
describe_period <- function(period, axis) {
  if (!inherits(axis$values, c("Date", "POSIXct"))) {
    return(paste(c(signif(period, 3), axis$units), collapse = " "))
  }
  per_day <- c(days = 1, hours = 24, minutes = 24 * 60, seconds = seconds_per_day)
  unit <- c(which(period * per_day >= 2), length(per_day))[1]
  paste(signif(period * per_day[[unit]], 3), names(per_day)[unit])
}

describe_outliers <- function(fit, most = 3) {
  count <- length(fit$outliers)
  if (count == 0) {
    return(NULL)
  }
  shown <- utils::head(fit$outliers, most)
  axes <- visible_axes(fit$data$axes)
  coords <- outlier_coords(fit, shown)[seq_along(axes)]
  places <- Map(function(axis, at) paste(axis$name, "=", format_coords(axis, at)), axes, coords)
  values <- count_of(count, "gross value")
  c(
    paste("  Set aside", values, "(`loss = \"squared\"` keeps all):"),
    paste0("    ", do.call(paste, c(unname(places), sep = ", "))),
    if (count > most) paste("    and", format_count(count - most), "more, listed in `outliers`")
  )
}

# Chunks number their cells as the grid that they fill.
outlier_coords <- function(fit, positions) {
  data <- fit$data
  piece <- if (is_chunked(data)) {
    list(at = grid_coords(data$axes), crossed = TRUE)
  } else {
    holding(data)$piece(data)
  }
  piece_sites(piece, positions)$at
}

describe_scale <- function(fit) {
  if (!is.null(fit$family)) {
    return(paste("  Family", fit$family$family, "with the", fit$family$link, "link"))
  }
  shift <- learned_parts(fit)$shift
  if (!is.null(shift)) {
    paste0("  Fitted as ", describe_log(shift), "; fills are means on the original scale")
  }
}

describe_effects <- function(fit) {
  if (!is.null(fit[["effects"]])) {
    numbers <- function(x) vapply(x, format, "", digits = 3)
    errors <- sqrt(diag(fit$effects_covariance))
    c("  Effects of the covariates (standard errors):", paste0(
      "    ", format(names(fit$effects)), "  ", numbers(fit$effects), " (", numbers(errors), ")"
    ))
  }
}

describe_floor <- function(fit) {
  if (!is.null(learned_parts(fit)$floor)) "  Held at or above 0, which the values press against"
}
