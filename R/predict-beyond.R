# Values where the bases do not reach: beyond their range, and at new places.

# The fit's `values` are at the edge of its bases' range. Beyond that they change as the process
# expects. A new place owes nothing to the nearest station's own part, and gets the process's mean.
values_beyond_range <- function(values, posterior, sites) {
  asked <- site_targets(posterior, sites)$at
  edge <- site_targets(posterior, sites, sites$at)$at
  is_new <- at_new_places(posterior$fit, asked)
  beyond <- Reduce(`|`, Map(`!=`, asked, edge)) & !is_new
  at <- function(at, rows) lapply(at, `[`, rows)
  if (any(beyond)) {
    change <- expected_change(posterior, at(edge, beyond), at(asked, beyond))
    values[beyond] <- values[beyond] + change
  }
  if (any(is_new)) values[is_new] <- krige_new_places(posterior, at(asked, is_new), sites$elsewhere)
  values
}

at_new_places <- function(fit, at) {
  k <- station_mode(fit$data$axes)
  if (length(k) == 0) FALSE else at[[k]] > length(fit$data$axes[[k]]$coords)
}

expected_change <- function(posterior, from, to) {
  stencil <- list(
    at = Map(function(a, b) c(rbind(a, b)), to, from), taps = matrix(c(1, -1), 2, length(to[[1]]))
  )
  control <- posterior$fit$control
  local_moments(posterior$process, posterior$observed, list(at = to), control, stencil)$mean
}

# A batch of points costs the square of its places and the stations together.
places_in_batch <- 1500

# From all the observations, since neighbourhoods would leave seams on a map.
krige_new_places <- function(posterior, at, elsewhere) {
  control <- posterior$fit$control
  kriged <- local_field(posterior$process, posterior$seen, list(), control, certified = TRUE)
  observed <- piece_points(grid_holding()$piece(posterior$seen), kriged$cells)
  batch <- at[[station_mode(posterior$seen$axes)]] %/% places_in_batch
  unsplit(f = batch, lapply(split(seq_along(batch), batch), function(rows) {
    targets <- list(at = lapply(at, `[`, rows), elsewhere = elsewhere)
    query <- local_query(posterior$process, observed, targets)
    query$center + query$scale * cpp_local_means(query, kriged$dual, control$threads)
  }))
}
