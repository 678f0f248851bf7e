# Every piece costs at least a sweep over the nodes, so small chunks are joined before they are
# summed. The groups depend only on the data, so the folds are the same on any number of workers.
sum_chunks <- function(data, job, seed) {
  sizes <- data$source$sizes
  group_size <- min(2^21, sum(sizes) / 32)
  groups <- unname(split(seq_along(sizes), (cumsum(sizes) - sizes) %/% group_size))
  counts <- vapply(groups, function(group) sum(data$source$counts[group]), 0)
  job$axes <- data$axes
  job$tiles <- tiles_by_group(counts)
  job$seeds <- fold_seeds(job, seed, length(groups))
  steps <- list(read = locate_chunk, digest = sum_group, combine = add_splits)
  over_chunks(data$source, steps, job, groups)
}

sum_group <- function(pieces, group, job) {
  add_piece <- function(sums, piece) {
    combine_results(sums, sum_piece(piece, job, job$tiles[group]), add_splits)
  }
  with_seed(job$seeds[group], Reduce(add_piece, join_pieces(pieces), NULL))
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
    fold(do.call(rbind, lapply(arrays, unfold, along)), along, unname(lengths(at)))
  }
  list(new_piece(stack(field("values")), stack(field("weights")), at, crossed = TRUE))
}
