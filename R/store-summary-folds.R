# Folds for data that are summarised. On a grid they imitate the gaps as usual, but only within a
# few tiles, which bounds their cost and still holds out plenty.

tile_cells <- 2^20
validation_tiles <- 8

# The tiles are spread evenly over the groups of chunks that have observations.
tiles_by_group <- function(counts) {
  usable <- which(counts > 0)
  wanted <- max(validation_tiles, validation_tiles * tile_cells / mean(counts[usable]))
  chosen <- usable[round(seq(1, length(usable), length.out = min(length(usable), wanted)))]
  replace(integer(length(counts)), chosen, ceiling(validation_tiles / length(chosen)))
}

# The sums of what each fold holds out.
sum_grid_folds <- function(piece, job, tiles) {
  plan <- job$folds
  if (!is.null(plan$given)) {
    return(sum_held_out(piece, plan$given, job))
  }
  sums <- vector("list", plan$count)
  for (index in if (plan$count > 0 && tiles > 0) shuffled_tiles(piece$at)) {
    tile <- cut_tile(piece, index)
    if (all(is.na(tile$values))) next
    plan$unordered <- job$folds$unordered | lengths(index) == 1
    sums <- add_splits(sums, sum_held_out(tile, draw_folds(tile, plan), job))
    tiles <- tiles - 1
    if (tiles == 0) break
  }
  sums
}

sum_held_out <- function(piece, folds, job) {
  lapply(seq_len(job$folds$count), function(fold) {
    if (fold <= max(folds)) {
      cells <- hidden_positions(folds, fold)
      piece$values <- fill_cells(piece$values[cells], cells, dim(folds))
      sum_grid(piece, job)
    }
  })
}

# Halves the longest side until a tile is small enough. Each tile is a list of levels by mode.
shuffled_tiles <- function(at) {
  side <- lengths(at)
  while (prod(side) > tile_cells) side[which.max(side)] <- ceiling(max(side) / 2)
  runs <- Map(function(x, n) unname(split(order(x), ceiling(seq_along(x) / n))), at, side)
  choices <- as.matrix(expand.grid(lapply(runs, seq_along)))
  lapply(sample.int(nrow(choices)), function(i) Map(`[[`, runs, choices[i, ]))
}

cut_tile <- function(piece, index) {
  arrays <- names(Filter(is.array, piece))
  piece[arrays] <- lapply(piece[arrays], take, index)
  piece$at <- Map(`[`, piece$at, index)
  piece
}
