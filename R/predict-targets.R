# The points at which a fit's posterior is asked for.

# Points at `positions` in the piece. Where nothing was observed, or a position is NA, they have the
# mean of the observations' `weights` and of their `counts` of rows.
piece_targets <- function(posterior, positions, at = piece_sites(posterior$piece, positions)$at) {
  observed <- !is.na(posterior$piece$values)
  own <- function(x) {
    if (length(x) > 1) ifelse(observed[positions] %in% TRUE, x[positions], mean(x[observed]))
  }
  list(at = at, weights = own(posterior$piece$weights), counts = own(posterior$counts))
}

# Bytes for each target while its posterior is worked out.
bytes_per_target <- 600

# `sites` as such points, at the coordinates `at`.
site_targets <- function(posterior, sites, at = sites$asked %||% sites$at) {
  fit <- posterior$fit
  count <- if (sites$crossed) prod(lengths(at)) else length(at[[1]])
  if (count * bytes_per_target / 1e9 > max(fit$control$memory, 1)) {
    abort(
      "The uncertainty of ", format_count(count), " values needs more than the fit's `memory` of ",
      fit$control$memory, " GB. Ask for a part at a time, with `grid` or `newdata`."
    )
  }
  at <- lapply(seq_along(at), function(k) into_observed_cycles(fit, k, at[[k]]))
  positions <- rep(NA_real_, count)
  if (posterior$whole && posterior$piece$crossed) {
    levels <- Map(grid_position, fit$data$axes, at)
    positions <- flat_index(levels, dim(fit$data$values), sites$crossed)
  }
  targets <- piece_targets(posterior, positions, as_points(at, sites$crossed))
  c(targets, list(elsewhere = sites$elsewhere))
}

as_points <- function(at, crossed) {
  if (crossed) unname(as.list(expand.grid(at, KEEP.OUT.ATTRS = FALSE))) else at
}

# A fit that repeats is as well known in every cycle as in the nearest that was observed.
into_observed_cycles <- function(fit, k, at) {
  if (!extends_periodically(fit, k)) {
    return(at)
  }
  period <- fit$basis[[k]]$period
  ends <- range(fit$data$axes[[k]]$coords)
  cycles <- function(distance) pmax(ceiling(distance / period), 0)
  wrap_coords(fit, k, at - period * (cycles(at - ends[2]) - cycles(ends[1] - at)))
}

# The positions of the piece's gaps that can be filled. Those of a table include each cell that has
# a row without a value.
gap_positions <- function(posterior) {
  fit <- posterior$fit
  data <- fit$data
  gaps <- is.na(posterior$piece$values)
  if (!posterior$whole) {
    return(integer())
  }
  if (!posterior$piece$crossed) {
    return(which(gaps & is_placed(data)))
  }
  gaps[data$source$cell[is.na(data$source$observed)]] <- TRUE
  gaps[c(fit$outliers, blank_cells(fit, locate_sites(fit, grid_coords(data$axes), TRUE)))] <- FALSE
  which(gaps)
}
