# Sites are where a fit is evaluated: coordinates `at` for each mode, which are either `crossed`
# into a grid or read side by side as points. `unknown` lists, by mode and by cause, the positions
# at which the fit says nothing. They hold a valid stand-in, and their results are blanked later.
locate_sites <- function(fit, at, crossed) {
  unknown <- lapply(seq_along(at), function(k) unknown_positions(fit, k, at[[k]]))
  for (k in which(lengths(unknown) > 0)) {
    at[[k]][unlist(unknown[[k]])] <- fit$data$axes[[k]]$coords[1]
  }
  list(at = at, crossed = crossed, unknown = unknown)
}

# The same, but coordinates beyond the range of a basis are moved to its edge, and new places to
# the nearest station. The sites then also have those that were `asked` for.
reach_sites <- function(fit, at, crossed) {
  sites <- locate_sites(fit, at, crossed)
  asked <- sites$at
  for (k in station_mode(fit$data$axes)) {
    sites$elsewhere <- attr(at[[k]], "elsewhere")
    sites$unknown[[k]]$between <- NULL
    asked[[k]] <- c(at[[k]])
    sites$at[[k]] <- nearest_stations(fit$data$axes[[k]], at[[k]])
  }
  for (k in seq_along(at)) {
    outside <- sites$unknown[[k]]$outside
    if (is.null(outside)) next
    ends <- fit$basis[[k]]$range
    asked[[k]][outside] <- at[[k]][outside]
    sites$at[[k]][outside] <- pmin(pmax(at[[k]][outside], ends[1]), ends[2])
    sites$unknown[[k]]$outside <- NULL
  }
  if (identical(asked, sites$at)) sites else c(sites, list(asked = asked))
}

unknown_positions <- function(fit, k, at) {
  basis <- fit$basis[[k]]
  axis <- fit$data$axes[[k]]
  causes <- list()
  if (basis_family(basis)$reach == "grid" || length(axis$coords) == 1) {
    position <- grid_position(axis, at)
    causes$between <- which(is.na(position))
    # An ordered mode that tuning found too rough to smooth still has its gaps filled.
    learned <- learned_parts(fit)
    has_neighbours <- k %in% learned$guessed || is_stations(axis) && !is.null(learned)
    if (basis$family == "identity" && !has_neighbours) {
      causes$unobserved <- which(position %in% unobserved_levels(fit$data, k))
    }
  } else if (!extends_periodically(fit, k)) {
    causes$outside <- which(!within_range(at, basis$range))
  }
  causes[lengths(causes) > 0]
}

# A centre or scale with a value for each of several cycles does not repeat, whatever the basis.
extends_periodically <- function(fit, k) {
  steady <- !any(k == c(varying_modes(fit$center), varying_modes(fit$scale)))
  basis <- fit$basis[[k]]
  basis_family(basis)$reach == "everywhere" && is.null(basis$confined) &&
    (steady || !is.null(single_cycle(fit, k)))
}

# The period of a mode whose coordinates all lie within one cycle, otherwise NULL.
single_cycle <- function(fit, k) {
  period <- fit$basis[[k]]$period
  if (isTRUE(period > diff(range(fit$data$axes[[k]]$coords)) * (1 + 1e-9))) period
}

varying_modes <- function(x) which(dim(x) > 1)

warn_unknown <- function(fit, sites) {
  for (k in seq_along(sites$unknown)) {
    for (cause in names(sites$unknown[[k]])) {
      reason <- explain_unknown(fit, k, cause, length(sites$unknown[[k]][[cause]]))
      if (!is.null(reason)) warn("Mode ", quote_names(fit$data$axes[[k]]$name), " ", reason)
    }
  }
}

explain_unknown <- function(fit, k, cause, n) {
  axis <- fit$data$axes[[k]]
  gives_na <- paste(n, ngettext(n, "coordinate gives", "coordinates give"), "NA")
  switch(cause,
    between = paste0("is known only at its own levels: ", gives_na, " for lying elsewhere."),
    outside = paste0(
      "was fitted from ", paste(format_coords(axis, fit$basis[[k]]$range), collapse = " to "),
      ", and outside that range only its values are known: ", gives_na, "."
    ),
    unobserved = explain_unobserved(fit$data, k)
  )
}

# A level that is excluded throughout is NA by request, and needs no warning.
explain_unobserved <- function(data, k) {
  empty <- unobserved_levels(data, k)
  if (!is.null(data$exclude)) {
    empty <- setdiff(empty, cpp_empty_levels(ifelse(data$exclude, NA, 0), k))
  }
  if (length(empty) > 0) {
    paste0(
      "is not smoothed and has no observation at ", quote_names(data$axes[[k]]$values[empty]),
      ". Nothing is known there, so the result is NA."
    )
  }
}

# Flat positions, among the values at `sites`, that are unknown or excluded.
blank_cells <- function(fit, sites) {
  unknown <- lapply(sites$unknown, unlist, use.names = FALSE)
  if (sites$crossed) {
    unknown <- Map(slice_cells, list(lengths(sites$at)), seq_along(unknown), unknown)
  }
  c(unlist(unknown), excluded_cells(fit, sites))
}

slice_cells <- function(extent, k, levels) {
  if (length(levels) == 0) {
    return(NULL)
  }
  index <- lapply(extent, seq_len)
  index[[k]] <- levels
  flat_index(index, extent, crossed = TRUE)
}

# Flat positions in an array, from a vector of subscripts per mode.
flat_index <- function(index, extent, crossed) {
  if (crossed) index <- expand.grid(index, KEEP.OUT.ATTRS = FALSE)
  cell_positions(index, extent)
}

excluded_cells <- function(fit, sites) {
  exclude <- fit$data$exclude
  if (is.null(exclude)) {
    return(NULL)
  }
  nearest <- lapply(seq_along(sites$at), function(k) {
    nearest_level(fit$data$axes[[k]], wrap_coords(fit, k, sites$at[[k]]))
  })
  which(if (sites$crossed) take(exclude, nearest) else exclude[do.call(cbind, nearest)])
}

# Moves coordinates of a periodic mode into the cycle that is centred on its grid.
wrap_coords <- function(fit, k, at) {
  period <- single_cycle(fit, k)
  if (is.null(period)) {
    return(at)
  }
  at - period * round((at - mean(range(fit$data$axes[[k]]$coords))) / period)
}
