# The local part of a fit: `fields` on the whole grid, which together take a `share` of the centre.
# They are posterior means (local-fields.R) and the fit to a folded mode (local-cycles.R). A
# tuned fit's `basis` carries all that in the attribute "learned". It carries the process even if it
# has no share, since that also shapes the fit's uncertainty.

# The `reading` of the data, the `layout` and `numbers` of the kernels, and the `coords` of the grid
# that they are for; and where its `learning` stopped.
saved_process <- function(process, data) {
  list(
    reading = process$sample$reading, layout = process$prior$layout,
    coords = grid_coords(data$axes), extent = level_counts(process$sample),
    loading_covariances = loading_covariances(process$sample),
    numbers = unname(kernel_numbers(process$prior, process$parameters)),
    periods = season_periods(process, data), smooth_modes = smooth_modes(process),
    learning = list(
      modes = process$sample$modes, ranks = process$sample$ranks, offset = process$prior$offset,
      parameters = process$parameters
    )
  )
}

has_local_part <- function(fit) !is.null(learned_parts(fit)$local)

local_share <- function(fit) learned_parts(fit)$local$share %||% 0

# Bytes for each observation, most of them the preconditioner's, and for each cell.
local_gigabytes <- function(data) {
  (1000 * observed_count(data) + 100 * prod(axis_extents(data$axes))) / 1e9
}

has_room_for_local_part <- function(data, control) {
  holding(data)$has_grid(data, control) && local_gigabytes(data) <= control$memory
}

# The grid that the process is learned from.
process_grid <- function(data, control) {
  if (has_room_for_local_part(data, control)) on_grid(data) else preview_store(data)
}

# The posterior mean on the grid, within the bounds, with its duality `gap` if `certified`, and the
# `dual` at the observed `cells`.
local_field <- function(process, data, terms, control, certified = FALSE) {
  data <- on_grid(data)
  sample <- local_sample(data, process$reading)
  process <- blind_to_unseen(process, function(k) sort(unique(sample$levels[, k])) + 1)
  kriged <- cpp_krige(sample, process$layout, process$numbers, control, certified)
  field <- in_data_units(kriged$field, sample, data)
  if (is_bounded(terms)) {
    field <- pmin(pmax(field, on_cells(terms$lower, data)), on_cells(terms$upper, data))
  }
  c(list(field = field, cells = sample$cells), kriged[c("gap", "iterations", "dual")])
}

# The local part that `basis` carries, if it is for this grid and `center` does not already hold it.
carried_local_part <- function(learned, data, center) {
  wanted <- !is.null(learned$local) && is.null(data$offset) &&
    length(center) < prod(axis_extents(data$axes))
  if (wanted && is_on_grid_of(learned$process, data)) c(learned$local, learned$process)
}

is_on_grid_of <- function(process, data) {
  identical(unname(process$coords), unname(grid_coords(data$axes)))
}

# A function that mixes the local part into a store's centre. Its result has the largest `gap` of
# the `fields` that it holds.
local_centring <- function(local, data, terms, control) {
  level_estimator(seq_along(data$axes), function(store, center) {
    training <- without_observations(data, store$hidden)
    parts <- lapply(names(local$fields), function(name) {
      if (name == "cycles") {
        return(cycle_field(local$cycles, training, control))
      }
      local_field(field_process(local, name), training, terms, control, is.null(store$hidden))
    })
    each <- function(name) lapply(parts, `[[`, name)
    list(
      center = Reduce(`+`, Map(`*`, local$fields, each("field"))) +
        (1 - local$share) * on_cells(center, data),
      gap = max(unlist(each("gap"))), iterations = sum(unlist(each("iterations")))
    )
  })
}
