# The posterior of a fit's Gaussian process (local-query.R), which says where the data are silent.
# All is on the scale that was fitted.

# The `fit` on that scale, its `process`, and the `piece` and points of what it `observed`. Data
# that are not `whole` in memory are stood in for by their preview.
fit_posterior <- function(object) {
  fit <- as_fit(object)
  fit$data <- holding(fit$data)$loaded(fit$data)
  fit <- on_fitted_scale(fit)
  data <- fit$data
  seen <- process_grid(data, fit$control)
  process <- learned_parts(fit)$process
  if (!is_on_grid_of(process, seen)) process <- saved_process(sketch_process(seen, fit$control), seen)
  whole <- holding(data)$is_whole(data, fit$control)
  piece <- if (whole) holding(data)$piece(data) else grid_holding()$piece(seen)
  list(
    fit = fit, process = c(local_posterior(process, seen), list(by_fold = object$by_fold)),
    whole = whole, piece = piece, observed = piece_points(piece)
  )
}

# The process's `mean`, the deviations of its `signal` and of the `noise` of one observation, and
# their `total`, at the points `targets`.
posterior_at <- function(posterior, targets, ...) {
  control <- posterior$fit$control
  found <- local_moments(posterior$process, posterior$observed, targets, control, ...)
  for_one_observation(found, posterior, targets)
}

# The same at the cells that `fold` scores, from those that it does not hide.
posterior_in_fold <- function(posterior, folds, fold, most) {
  piece <- posterior$piece
  found <- fold_moments(posterior$process, piece, folds, fold, posterior$fit$control, most)
  for_one_observation(found, posterior, piece_targets(posterior, which(folds == fold)))
}

# A cell that pools repeated rows has less noise than one of them, by their scatter about it.
for_one_observation <- function(moments, posterior, targets) {
  data <- posterior$fit$data
  if (!is.null(data$scatter)) {
    counts <- repeat_counts(data)
    scale <- on_cells(posterior$process$standard$scale, data)
    within <- sum(data$scatter / scale^2) / sum(counts - 1)
    extra <- (targets$counts - 1) / targets$weights
    moments$noise <- hypot(moments$noise, moments$scale * sqrt(within * extra))
  }
  c(moments, list(total = hypot(moments$signal, moments$noise)))
}

hypot <- function(a, b) Mod(complex(real = a, imaginary = b))

repeat_counts <- function(data) {
  if (is.null(data$scatter)) {
    return(1)
  }
  pmax(tabulate(data$source$cell[!is.na(data$source$observed)], length(data$values)), 1)
}

# Points at `positions` in the piece. Where nothing was observed, or a position is NA, they have the
# mean of the observations' `weights` and of their `counts` of rows.
piece_targets <- function(posterior, positions, at = piece_sites(posterior$piece, positions)$at) {
  observed <- !is.na(posterior$piece$values)
  own <- function(x) {
    if (length(x) > 1) ifelse(observed[positions] %in% TRUE, x[positions], mean(x[observed]))
  }
  list(at = at, weights = own(posterior$piece$weights), counts = own(repeat_counts(posterior$fit$data)))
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
  on_grid <- posterior$whole && posterior$piece$crossed
  levels <- if (on_grid) Map(grid_position, fit$data$axes, at)
  positions <- if (on_grid) flat_index(levels, dim(fit$data$values), sites$crossed) else rep(NA, count)
  c(piece_targets(posterior, positions, as_points(at, sites$crossed)), list(elsewhere = sites$elsewhere))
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
  at <- at - period * (pmax(ceiling((at - ends[2]) / period), 0) - pmax(ceiling((ends[1] - at) / period), 0))
  wrap_coords(fit, k, at)
}

# The fit's `values` are at the edge of its bases' range. Beyond that they change as the process
# expects. A new place owes nothing to the nearest station's own part, and gets the process's mean.
values_beyond_range <- function(values, posterior, sites) {
  asked <- site_targets(posterior, sites)$at
  edge <- site_targets(posterior, sites, sites$at)$at
  moved <- Map(`!=`, asked, edge)
  is_new <- Reduce(`|`, moved[station_mode(posterior$fit$data$axes)], FALSE)
  mean_at <- function(rows, stencil = NULL) {
    targets <- list(at = lapply(asked, `[`, rows), elsewhere = sites$elsewhere)
    if (any(rows)) posterior_mean(posterior, targets, stencil) else double()
  }
  beyond <- Reduce(`|`, moved) & !is_new
  values[beyond] <- values[beyond] + mean_at(beyond, list(
    at = Map(function(a, b) c(rbind(a[beyond], b[beyond])), asked, edge),
    taps = matrix(c(1, -1), 2, sum(beyond))
  ))
  replace(values, is_new, mean_at(is_new))
}

posterior_mean <- function(posterior, targets, stencil) {
  local_moments(posterior$process, posterior$observed, targets, posterior$fit$control, stencil)$mean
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
