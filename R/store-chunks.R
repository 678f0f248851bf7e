# Observations that stay where they are, and are read a chunk at a time. Only a summary holds them.

chunk_holding <- function() {
  list(
    count = function(data) sum(data$source$counts),
    empty_levels = surveyed_empty_levels,
    describe = function(data) {
      chunks <- format_count(length(data$source$chunks))
      paste(format_count(observed_count(data)), "observations in", chunks, "chunks")
    },
    headline = gridless_headline, dimnames = level_names,
    sites = function(data) abort_not_in_memory(),
    by_observation = function(data, values) abort_not_in_memory(),
    piece = function(data, cure = NULL) abort_not_in_memory(cure),
    typical_value = function(data) data$source$mean,
    group_counts = function(data) {
      vapply(chunk_groups(data), function(group) sum(data$source$counts[group]), 0)
    },
    over_groups = function(data, digest, combine, job) {
      steps <- list(read = locate_chunk, digest = digest, combine = combine)
      over_chunks(data$source, steps, c(job, list(axes = data$axes)), chunk_groups(data))
    },
    open = open_chunks,
    has_grid = function(...) FALSE, is_whole = function(...) FALSE,
    crossed = function(data) data$source$crossed, without_grid = "Data in chunks",
    loaded = load_chunks, gross_values = function(data) NULL
  )
}

abort_not_in_memory <- function(cure = NULL) {
  by_parts <- "Evaluate the fit a part at a time, with `grid` or `newdata` in predict()."
  abort("The data were read in chunks and are not in memory. ", cure %||% by_parts)
}

# Chunks whose preview holds every observation as it was are that grid.
load_chunks <- function(data) {
  if (!is.null(data$source$weights) || prod(distinct_levels(data)) > most_preview_cells) {
    return(data)
  }
  preview <- preview_store(data)
  grid <- new_data(data$axes, list(form = "array"))
  grid$values <- preview$values
  if (any(preview$thinned) || observed_count(grid) < observed_count(data)) data else grid
}

open_chunks <- function(data, model) {
  obstacle <- summary_obstacle(model, data)
  if (!is.null(obstacle)) {
    abort("Data in chunks are fitted through a summary, which does not cover ", obstacle)
  }
  open_summary(data, summarised_model(model, data))
}

# Every piece costs at least a sweep over the nodes, so small chunks are joined before they are
# summed, while enough groups remain to share among workers. The groups depend only on the data, so
# the folds are the same on any number of workers.
chunk_groups <- function(data) {
  least_groups <- 32
  sizes <- data$source$sizes
  group_size <- min(most_nodes, sum(sizes) / least_groups)
  unname(split(seq_along(sizes), (cumsum(sizes) - sizes) %/% group_size))
}

# Chunk i as a piece.
locate_chunk <- function(source, i, job) {
  axes <- job$axes
  layout <- read_chunk(source, i)
  at <- Map(function(levels, known, axis) {
    if (!is_continuous(axis)) {
      return(axis$coords[match(unclass(levels), unclass(known))])
    }
    coords <- coordinate_number(plain_coordinate(levels))
    replace(coords, !within_range(coords, range(axis$coords)), NA)
  }, layout$levels %||% lapply(source$levels, `[`, 0), source$levels, visible_axes(axes))
  if (anyNA(at, TRUE) || cpp_totals(layout$observed)[["count"]] != source$counts[i]) {
    abort("It has changed since std_data() read it. Call std_data() again.")
  }
  if (source$counts[i] == 0) {
    return(NULL)
  }
  if (!source$crossed) at <- Map(`[`, at, layout$index)
  piece <- new_piece(layout$observed, layout$weights, at, source$crossed)
  if (length(at) < length(axes)) add_hidden_mode(piece) else piece
}

add_hidden_mode <- function(piece) {
  piece$at[[2]] <- rep(1, if (piece$crossed) 1 else length(piece$values))
  dim(piece$values) <- c(length(piece$values), 1)
  if (!is.null(piece$weights)) dim(piece$weights) <- dim(piece$values)
  piece
}

# A list of one piece where they can be joined, and otherwise the same pieces.
join_pieces <- function(pieces) {
  if (length(pieces) == 1) {
    return(pieces)
  }
  field <- function(name) lapply(pieces, `[[`, name)
  at <- do.call(Map, c(list(list), field("at")))
  if (!pieces[[1]]$crossed) {
    at <- lapply(at, unlist)
    return(list(new_piece(unlist(field("values")), unlist(field("weights")), at, crossed = FALSE)))
  }
  along <- which(lengths(lapply(at, unique)) > 1)
  if (length(along) != 1 || anyDuplicated(unlist(at[[along]]))) {
    return(pieces)
  }
  at <- replace(pieces[[1]]$at, along, list(unlist(at[[along]])))
  stack <- function(arrays) {
    if (is.null(arrays[[1]])) {
      return(NULL)
    }
    refold(do.call(rbind, lapply(arrays, unfold, along)), along, unname(lengths(at)))
  }
  list(new_piece(stack(field("values")), stack(field("weights")), at, crossed = TRUE))
}
