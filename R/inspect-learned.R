# The lines in which print() says what std_cv() did besides equation (10).

describe_local_part <- function(fit) {
  learned <- learned_parts(fit)
  if (isTRUE(learned$too_large)) {
    return("  No local part: it needs the whole grid within `memory` (see ?std_large)")
  }
  local <- learned$local
  cycles <- unlist(Map(function(periods, mode) {
    paste0("; cycles of ", paste(signif(sort(periods), 4), collapse = ", "), " along ", mode)
  }, learned$process$periods, names(learned$process$periods)))
  if (!is.null(local)) {
    share <- percent(round(local$share, 2))
    paste0("  Local part: ", share, " of the fit", paste(cycles, collapse = ""))
  }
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
  values <- paste(format_count(count), ngettext(count, "gross value", "gross values"))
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
    c("  Effects (standard errors):", paste0(
      "    ", format(names(fit$effects)), "  ", numbers(fit$effects), " (", numbers(errors), ")"
    ))
  }
}

describe_floor <- function(fit) {
  if (!is.null(learned_parts(fit)$floor)) "  Held at or above 0, which the values press against"
}
