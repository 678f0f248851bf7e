# What the Tucker part's search takes over from the learned process.

# Below this correlation between neighbours, a mode's order is not worth a basis that has too few
# functions to tell its levels apart. Below the second, the search starts it without a decay.
least_ordered_correlation <- 0.5
least_smooth_correlation <- 0.2

# Up to this many levels, every function is affordable and the search can find a decay of 0.
most_resolved_levels <- 100

# A shorter mode has too few functions for a smooth start to lose any.
least_rough_levels <- 16

# By mode: whether the Tucker part takes it as `unordered`, and whether it starts `rough`. Also the
# modes whose lack of order was `guessed`, the mode whose levels are `uneven` in spread, if any, and
# whether the process says that they `are_variables`. `seen` is what the process was learned from.
read_modes <- function(process, given, data, seen) {
  correlation <- double(length(given))
  correlation[process$sample$varying] <- neighbour_correlations(process)
  correlation[seen$binned] <- 1
  extent <- axis_extents(data$axes)
  variables <- seq_along(given) %in% process$sample$reading$variables
  # A level without observations has only its neighbours to go by, however little they say.
  needed <- 1 - empty_level_share(data)
  is_rough <- correlation < least_smooth_correlation * needed & extent >= least_rough_levels
  no_order <- correlation < least_ordered_correlation * needed &
    (extent > most_resolved_levels | variables)
  free <- vapply(given, is.null, NA)
  identity <- vapply(given, function(recipe) identical(recipe$family, "identity"), NA)
  unordered <- unname(identity | free & (extent == 1 | no_order))
  list(
    unordered = unordered, guessed = unname(which(free & unordered)),
    rough = unordered | is_rough,
    uneven = setdiff(process$uneven, which(seen$binned %||% FALSE)), are_variables = any(variables)
  )
}

# By mode, the share of the gaps that lie in its empty levels.
empty_level_share <- function(data) {
  empty <- lengths(lapply(seq_along(data$axes), unobserved_levels, data = data))
  cells <- prod(distinct_levels(data))
  pmin(empty / distinct_levels(data) * cells / max(cells - observed_count(data), 1), 1)
}

# By mode of the process, the correlation between neighbouring levels of whatever varies along it.
neighbour_correlations <- function(process) {
  numbers <- kernel_numbers(process$prior, process$parameters)
  moments <- cpp_kernel_moments(process$sample, process$prior$layout, numbers)
  signal <- function(moment) moments[[moment]][, -1, drop = FALSE]
  vapply(seq_len(nrow(signal("variance"))), function(k) {
    others <- apply(signal("variance")[-k, , drop = FALSE], 2, prod)
    1 - sum(others * signal("step")[k, ]) / sum(others * signal("spread")[k, ])
  }, 0)
}

# One mode has no rank to find, so the Tucker part is left only the constant.
leave_series_to_local_part <- function(given, process) {
  varying <- process$sample$varying
  if (length(varying) == 1) given[[varying]] <- given[[varying]] %||% basis_cosine(1, 0)
  given
}
