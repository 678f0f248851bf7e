# Folds for data that are summarised. On a grid they imitate the gaps as usual, but only within a
# few tiles, which bounds their cost and still holds out plenty.

tile_cells <- 2^20
validation_tiles <- 8

# Their `count`, and either the `seed` to draw them from or the folds that were `given`.
summary_folds <- function(folds, data, seed) {
  if (length(folds) <= 1 && !is.list(folds)) {
    check_fold_count(folds)
    return(list(count = folds %||% if (observed_count(data) < 15000) 5 else 3, seed = seed))
  }
  if (is_chunked(data)) abort("For data in chunks, `folds` must be a count.")
  given <- given_folds(folds, if (has_grid(data)) data else std_data(data$source$observed))
  list(count = max(given), given = given, seed = seed)
}

# As on a grid, no fold takes more than an eighth.
draw_row_folds <- function(rows, count) {
  lots <- c(seq_len(count), integer(max(8 - count, 0)))
  if (count == 0) integer(rows) else sample(lots, rows, replace = TRUE)
}

# The tiles are spread evenly over the groups of chunks that have observations.
tiles_by_group <- function(counts) {
  usable <- which(counts > 0)
  wanted <- max(validation_tiles, validation_tiles * tile_cells / mean(counts[usable]))
  chosen <- usable[round(seq(1, length(usable), length.out = min(length(usable), wanted)))]
  replace(integer(length(counts)), chosen, ceiling(validation_tiles / length(chosen)))
}

# The sums of what each fold holds out.
sum_grid_folds <- function(piece, job, tiles) {
  if (!is.null(piece$folds)) {
    return(sum_held_out(piece, piece$folds, job))
  }
  sums <- vector("list", job$folds)
  for (index in if (job$folds > 0 && tiles > 0) shuffled_tiles(piece$at)) {
    tile <- cut_tile(piece, index)
    if (all(is.na(tile$values))) next
    unordered <- job$unordered | lengths(index) == 1
    sums <- add_splits(sums, sum_held_out(tile, draw_folds(tile, unordered, job$folds), job))
    tiles <- tiles - 1
    if (tiles == 0) break
  }
  sums
}

sum_held_out <- function(piece, folds, job) {
  lapply(seq_len(job$folds), function(fold) {
    if (fold <= max(folds)) {
      cells <- hidden_cells(folds, fold)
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
  piece$axes <- lapply(piece$at, function(at) list(coords = at))
  piece
}
