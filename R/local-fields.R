# The processes whose posterior means the local part may mix. The likelihood is ruled by the finest
# scales, and has little to say on what fills a long gap best. So held-out cells choose among:
#   smooth   the likeliest process
#   rough    the same with exponential correlations
#   plane    the process that reads two modes as an image, if that was not the likeliest

field_process <- function(process, name) {
  switch(name,
    smooth = process,
    rough = roughened(process),
    plane = process$plane
  )
}

# The distances, times the rate, at which Matern's three correlations fall to 1 / e.
matern_reaches <- c(1, 2.146, 2.905)

# Slopes at the rim of a gap carry far into it, which sharp edges and bursts do not bear out. An
# exponential correlation of the same variance and reach leaves them behind.
roughened <- function(process) {
  kernels <- lapply(split_kernels(process), function(numbers) {
    materns <- numbers[3:5]
    reach <- if (sum(materns) > 0) stats::weighted.mean(matern_reaches, materns) else 1
    replace(numbers, 3:6, c(sum(materns), 0, 0, numbers[6] / reach))
  })
  replace(process, "numbers", list(unlist(kernels, use.names = FALSE)))
}

# The numbers of each kernel. They start with its constant, trend, three Materns and rate.
split_kernels <- function(process) {
  extent <- rep_len(process$extent, ncol(process$layout))
  sizes <- 6 + colSums(process$layout * rbind(3, 1, extent, 1))
  split(process$numbers, rep(seq_along(sizes), sizes))
}

# A product over the modes may suit the pixels and still fill a hole with plaid. Without holes, the
# plane is not worth learning beside it.
rival_plane <- function(process, data, control) {
  reading <- if (is.null(process$sample$reading$plane)) plane_reading(process, data)
  if (!is.null(reading) && has_holes(data, reading$plane)) {
    planar <- sketch_sample(local_sample(data, reading), process$sample$conditionals, data, control)
    saved_process(climb(planar, optimiser_steps[["simpler"]], control), data)
  }
}

# Whether gaps have under half as many observations around them, along the `modes`, as
# observations have.
has_holes <- function(data, modes = which(vapply(data$axes, is_ordered, NA))) {
  ascending <- lapply(data$axes, function(axis) order(axis$coords))
  observed <- take(!is.na(data$values), ascending)
  gaps <- take(replace(is.na(data$values), data$exclude, FALSE), ascending)
  links <- lapply(seq_along(data$axes), function(k) {
    rep(window_decays[["near"]] * (k %in% modes), dim(observed)[k] - 1)
  })
  around <- neighbour_sums(1 * observed, links, NULL)
  isTRUE(mean(around[gaps]) < mean(around[observed]) / 2)
}
