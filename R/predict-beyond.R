# Values where the bases do not reach: beyond their range, and at new places.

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
