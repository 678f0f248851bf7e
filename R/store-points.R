# Observations as rows with coordinates of their own, and the store with a site for each point.

row_holding <- function() {
  list(
    count = function(data) sum(!is.na(data$source$observed)),
    empty_levels = surveyed_empty_levels,
    describe = function(data) paste(format_count(observed_count(data)), "scattered points"),
    headline = gridless_headline, dimnames = level_names,
    sites = function(data) list(at = lapply(data$source$at, `[`, is_placed(data)), crossed = FALSE),
    by_observation = function(data, values) {
      replace(NA * data$source$observed, is_placed(data), values)
    },
    piece = function(data, ...) {
      new_piece(data$source$observed, data$source$weights, data$source$at, crossed = FALSE)
    },
    group_counts = observed_count, over_groups = over_one_piece, open = open_rows,
    with_values = function(data, values) {
      data$source$observed <- values
      data
    },
    has_grid = has_grid_of_rows, on_grid = binned_rows,
    is_whole = function(...) TRUE, crossed = function(data) FALSE,
    without_grid = "Scattered points", typical_value = typical_in_memory,
    loaded = identity, gross_values = gross_values,
    without = function(data, positions) {
      data$source$observed[positions] <- NA
      data
    }
  )
}

# Several continuous axes multiply the cells, but one adds only a fixed number for each row.
has_grid_of_rows <- function(data, control) {
  cells <- prod(axis_extents(data$axes))
  few <- max(most_preview_cells, continuous_levels * observed_count(data) * is_curves(data$axes))
  cells <= few && site_gigabytes(cells, 1) <= control$memory
}

is_curves <- function(axes) sum(vapply(visible_axes(axes), is_ordered, NA)) == 1

# A store of a piece of the data that has their own levels, for its moments alone.
level_store <- function(piece, data) {
  store <- cell_store(c(piece, list(axes = data$axes)))
  if (piece$crossed) {
    return(store)
  }
  seen <- !is.na(piece$values)
  replace(store, c("values", "weights", "extent", "index"), list(
    piece$values[seen], piece$weights[seen], axis_extents(data$axes), row_levels(data)[seen, ]
  ))
}

# Each row moves to the nearest level of a continuous axis, and those in one cell are pooled.
binned_rows <- function(data) {
  data$source$cell <- c(cell_positions(columns_of(row_levels(data)), axis_extents(data$axes)))
  data$axes <- lapply(data$axes, function(axis) axis[!names(axis) %in% c("continuous", "empty")])
  pool_rows(data)
}

gridless_headline <- function(data) paste("Data:", describe_observations(data))

surveyed_empty_levels <- function(data, k) data$axes[[k]]$empty

level_names <- function(data, k) label_text(data$axes[[k]]$values)

# A row without a value may lack coordinates.
is_placed <- function(data) stats::complete.cases(data$source$at)

open_rows <- function(data, model) {
  by_point <- pointwise_model(model, data)
  if (is.null(summary_obstacle(model, data))) {
    reduced <- summarised_model(model, data)
    if (product_work(reduced, node_counts(reduced, data)) < point_work(by_point, data)) {
      return(open_summary(data, reduced))
    }
  }
  open_points(data, by_point)
}

# Bounds hold at every row, so then those without a value are sites too.
open_points <- function(data, model) {
  piece <- holding(data)$piece(data)
  positions <- which(if (is_bounded(model$terms)) is_placed(data) else !is.na(piece$values))
  at <- piece_sites(piece, positions)$at
  axes <- Map(function(axis, at) {
    if (is_continuous(axis)) replace(axis, "coords", list(sort(unique(at)))) else axis
  }, data$axes, at)
  extent <- axis_extents(axes)
  model <- fit_in_memory(model, function(model) list(extent = extent, sites = length(positions)))
  store <- list(
    values = piece$values[positions], weights = piece$weights[positions], extent = extent,
    axes = axes, index = do.call(cbind, Map(match, at, grid_coords(axes))), positions = positions,
    tabulated = tabulated_in_fit(model, data), offset = data$offset[positions]
  )
  site_store(store, data = data, model = model, list(
    at_sites = function(store, levels) {
      if (lies_between(levels, store)) {
        return(at_points(levels, data, at))
      }
      at_levels(levels, store$index)
    },
    core = function(store, ...) {
      c(site_core(store, ...), store[c("index", "tabulated")], kind = "points")
    },
    sites_at = function(store, positions) match(positions, store$positions),
    levels = function(store, sites) store$index[sites, , drop = FALSE],
    empty_levels = function(store, k) {
      which(tabulate(store$index[!is.na(store$values), k], store$extent[k]) == 0)
    }
  ))
}

# Along a continuous axis, each observation has a level of its own.
distinct_levels <- function(data) {
  continuous <- vapply(data$axes, is_continuous, NA)
  ifelse(continuous, observed_count(data), axis_extents(data$axes))
}

tabulated_in_fit <- function(model, data) {
  labels <- vapply(usual_recipes(model), `[[`, "", "family") == "identity"
  tabulated_modes(distinct_levels(data), basis_sizes(model), labels, observed_count(data))
}

multiplications_per_point <- function(model, data) {
  prod(basis_sizes(model)[!tabulated_in_fit(model, data)])
}

# The multiplications in evaluating the model once at every point.
point_work <- function(model, data) {
  tabulated <- tabulated_in_fit(model, data)
  table <- ifelse(tabulated, distinct_levels(data), basis_sizes(model))
  product_work(model, table, tabulated) +
    observed_count(data) * multiplications_per_point(model, data)
}

# Points take conjugate gradients, and several times as many products as cells do.
point_handicap <- 8

# Bounds hold on every cell of a grid, so they need the cells.
points_beat_cells <- function(model, data) {
  cells <- product_work(model, dim(data$values))
  !is_bounded(model$terms) && point_handicap * point_work(model, data) < cells
}

# With more, time would grow as the square of the rows. It is 16 functions along each of three
# modes.
most_multiplications_per_point <- 4096

pointwise_model <- function(model, data) {
  limit_sizes(model, function(model) {
    multiplications_per_point(model, data) <= most_multiplications_per_point
  })
}
