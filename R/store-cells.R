# Observations on a grid, and the store with a site for each of its cells.

grid_holding <- function() {
  list(
    count = function(data) cpp_totals(data$values)[["count"]],
    empty_levels = empty_grid_levels,
    describe = describe_grid, headline = grid_headline,
    dimnames = function(data, k) {
      if (is_long(data)) label_text(data$axes[[k]]$values) else data$source$dimnames[[k]]
    },
    sites = function(data) list(at = grid_coords(data$axes), crossed = TRUE),
    by_observation = function(data, values) {
      if (is.null(data$source$cell)) values else values[data$source$cell]
    },
    piece = function(data, ...) {
      piece <- new_piece(data$values, data$weights, grid_coords(data$axes), crossed = TRUE)
      replace(piece, "exclude", list(data$exclude))
    },
    group_counts = observed_count, over_groups = over_one_piece, open = open_grid,
    has_grid = has_workable_grid, on_grid = identity,
    is_whole = has_workable_grid, with_values = grid_with_values, crossed = function(data) TRUE,
    typical_value = typical_in_memory, loaded = identity,
    gross_values = function(data) if (length(data$values) <= most_cells) gross_values(data),
    without = function(data, positions) {
      data$values[positions] <- NA
      data
    }
  )
}

grid_with_values <- function(data, values) {
  if (!is_long(data)) {
    return(replace(data, "values", list(values)))
  }
  data$source$observed <- values
  pool_rows(data)
}

empty_grid_levels <- function(data, k) cpp_empty_levels(data$values, k)

describe_grid <- function(data) {
  extent <- axis_extents(visible_axes(data$axes))
  paste0(
    format_count(observed_count(data)), " of ", format_count(prod(extent)), " cells",
    if (length(extent) > 1) paste0(" (", paste(extent, collapse = " x "), ")")
  )
}

grid_headline <- function(data) {
  counts <- c(observed = observed_count(data), excluded = sum(data$exclude))
  counts <- c(counts[1], missing = length(data$values) - sum(counts), counts[2])
  counts <- counts[counts > 0]
  paste0(
    "Data on a grid of ", paste(axis_extents(visible_axes(data$axes)), collapse = " x "),
    " cells: ", paste(format_count(counts), names(counts), collapse = ", ")
  )
}

# Beyond this many cells, one pass that summarises them costs less than the iterations that it
# spares.
most_cells <- 1e7

open_grid <- function(data, model) {
  if (points_beat_cells(model, data)) {
    return(open_points(data, model))
  }
  gigabytes <- site_gigabytes(length(data$values), solver_count(model))
  too_large <- gigabytes > model$control$memory
  reduced <- if (too_large || length(data$values) > most_cells) compressed_model(model, data)
  obstacle <- if (!is.null(reduced)) summary_obstacle(model, data)
  if (!is.null(reduced) && is.null(obstacle)) {
    return(open_summary(data, reduced))
  }
  if (too_large && !is.null(obstacle)) {
    abort(
      "Cell by cell, this needs over ", signif(gigabytes, 2), " GB of memory, and ",
      "`std_control(memory = )` allows ", model$control$memory, ". A summary would need far ",
      "less, but does not cover ", obstacle
    )
  }
  cell_store(data, fit_in_memory(model, function(model) list(extent = dim(data$values))))
}

# The model as a summary would hold it, or NULL if that would not be worth its pass.
compressed_model <- function(model, data) {
  reduced <- summarised_model(model, data)
  if (prod(node_counts(reduced, data)) <= length(data$values) * largest_node_share) reduced
}

# Whether there is an array of the observations, and room to work on it cell by cell.
has_workable_grid <- function(data, control) {
  !is.null(data$values) && site_gigabytes(length(data$values), 1) <= control$memory
}

# `data` needs only `values`, an array, if nothing but moments is wanted.
cell_store <- function(data, model = NULL) {
  store <- list(
    values = data$values, weights = data$weights, extent = dim(data$values), axes = data$axes,
    exclude = data$exclude, offset = data$offset
  )
  site_store(store, data = data, model = model, list(
    at_sites = function(store, levels) on_levels(levels, store$extent),
    core = function(store, ...) c(site_core(store, ...), kind = "cells"),
    sites_at = function(store, positions) positions,
    levels = function(store, sites) arrayInd(sites, store$extent),
    empty_levels = empty_grid_levels
  ))
}
