# The observations of a grid as the local part reads them: sorted along every mode, without modes
# that have one level, and standardised.

# Up to this many levels, a mode can afford a noise variance and loadings for each.
most_short_levels <- 32

# A `reading` says which mode's levels are different `variables`, if any, and by mode the `power` to
# which the steps between coordinates are raised: 1 keeps them, and 0 leaves only their ranks.
# It may also join two modes into the `plane` of an image, or take all levels `alike`, without
# loadings or variances of their own.
local_sample <- function(data, reading) {
  store <- cell_store(data)
  standard <- reading_standard(data, reading)
  cells <- cpp_standardise(readings(store), standard$center, standard$scale)
  ascending <- lapply(data$axes, function(axis) order(axis$coords))
  sorted <- c(take(array(seq_along(data$values), store$extent), ascending))
  seen <- which(!is.na(data$values[sorted]))
  varying <- union(which(store$extent > 1), which.max(store$extent))
  levels <- arrayInd(seen, store$extent)[, varying, drop = FALSE]
  weights <- cells$weights[sorted[seen]]
  steps <- search_steps(data$axes[varying], length(seen))
  sample <- list(
    reading = reading, standard = standard, varying = varying, sorted = sorted,
    cells = sorted[seen], levels = levels - 1L, values = cells$values[sorted[seen]],
    weights = weights / mean(weights),
    least_noise = if (isTRUE(data$counts)) 1 / mean(data$weights[sorted[seen]]) / standard$scale^2,
    coords = Map(warped_coords, data$axes[varying], reading$power[varying]),
    steps = steps, places = search_places(data$axes[varying], steps, levels)
  )
  if (is.null(reading$plane)) sample else join_plane(sample, match(reading$plane, varying))
}

reading_standard <- function(data, reading) {
  by_level <- names(data$axes)[reading$variables]
  estimate_standardisation(standardisation(by_level, by_level, data), cell_store(data))
}

# The sample with its two modes in `pair` as one, the first, whose levels have two coordinates.
join_plane <- function(sample, pair) {
  extent <- level_counts(sample)
  plane <- arrayInd(seq_len(prod(extent[pair])), extent[pair])
  plane <- sweep(plane, 2, ceiling(extent[pair] / 2))
  levels <- sample$levels[, pair[1]] + extent[[pair[1]]] * sample$levels[, pair[2]]
  sample$sorted <- c(aperm(array(sample$sorted, extent), union(pair, seq_along(extent))))
  sample$levels <- cbind(levels, sample$levels[, -pair, drop = FALSE])
  sample$coords <- c(list(plane), sample$coords[-pair])
  sample$varying <- c(sample$varying[pair[1]], sample$varying[-pair])
  sample
}

# Their mean step is 1, and 0 is in their middle.
warped_coords <- function(axis, power) {
  if (is_stations(axis)) {
    return(in_frame(axis, axis$places))
  }
  steps <- axis_steps(axis)^power
  cumsum(c(0, steps / mean(steps))) - length(steps) %/% 2
}

# Below this share of observed cells, the steps along long modes count for less.
sparse_share <- 0.1

# By mode, how far apart levels count as when neighbours are sought among `count` observations. A
# whole short mode lies within a few steps, and among many labels an observation's own comes first,
# also where those are many levels apart.
search_steps <- function(axes, count) {
  extent <- axis_extents(axes)
  long <- extent > most_short_levels
  smooth <- long & vapply(axes, is_ordered, NA)
  shrinkage <- min(count / prod(extent) / sparse_share, 1)^(1 / sum(smooth))
  unname(ifelse(smooth, shrinkage, ifelse(long, 4, pmin(1, 6 / extent))))
}

# Where the rows of `ranks` lie when neighbours are sought. Stations may be followed by those that
# are `elsewhere`.
search_places <- function(axes, steps, ranks, elsewhere = NULL) {
  do.call(cbind, Map(function(axis, step, rank) {
    if (!is_stations(axis)) {
      return(c(rank) * step)
    }
    station_distance * rbind(in_frame(axis, axis$places), elsewhere)[rank, , drop = FALSE]
  }, axes, steps, columns_of(ranks)))
}

# Neighbouring stations say more than neighbouring times, so they count as this many steps apart.
station_distance <- 0.5

level_counts <- function(sample) vapply(sample$coords, NROW, 0L)

# A number for each observation's fibre along the sample's mode k.
sample_fibres <- function(sample, k) {
  others <- columns_of(sample$levels[, -k, drop = FALSE] + 1)
  extent <- c(1, level_counts(sample)[-k])
  fibres <- cell_positions(c(list(rep(1, nrow(sample$levels))), others), extent)
  match(fibres, unique(fibres))
}

# The sample's observations on as few of its fibres along mode k as hold `count` of them.
first_fibres <- function(sample, k, count) {
  fibres <- sample_fibres(sample, k)
  kept <- fibres <= 1 + sum(cumsum(tabulate(fibres)) < count)
  for (name in c("cells", "values", "weights")) sample[[name]] <- sample[[name]][kept]
  for (name in c("levels", "places")) sample[[name]] <- sample[[name]][kept, , drop = FALSE]
  sample
}

# From a value for each of the sample's cells, sorted, to the data's grid and units.
in_data_units <- function(field, sample, data) {
  field <- replace(data$values, sample$sorted, field)
  on_cells(sample$standard$center, data) + on_cells(sample$standard$scale, data) * field
}
