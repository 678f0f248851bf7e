# Gross values, such as a code for "missing" or a cosmic ray, which one squared error would let
# spoil the whole fit.

# With fewer observations, nothing shows what is usual.
least_for_outliers <- 20
most_outlier_share <- 0.05
# Gross values lie this many times as far from the median as any other. The two largest draws from
# even an exponential or a lognormal tail are seldom so far apart.
gross_ratio <- 4
# A peak whose half-width is half a step still raises its neighbours by this share of its height.
supporting_share <- 0.2

# Their positions among the data's values. Each short mode's levels are also searched on their own
# scales, since they may be different variables.
gross_values <- function(data) {
  piece <- holding(data)$piece(data)
  short <- if (piece$crossed) which(dim(piece$values) %in% 2:most_short_levels)
  found <- lapply(c(0, short), function(k) {
    deviations <- deviations_by_level(piece$values, k)
    suspects <- far_values(deviations)
    if (piece$crossed) unsupported_cells(suspects, deviations, piece) else suspects
  })
  sort(unique(unlist(found)))
}

# From the median. Along mode k, unless that is 0, in units of each level's usual spread.
deviations_by_level <- function(values, k) {
  if (k == 0) {
    return(values - stats::median(values, na.rm = TRUE))
  }
  by_level <- apply(unfold(values, k), 1, function(level) {
    deviations <- level - stats::median(level, na.rm = TRUE)
    spread <- stats::quantile(abs(deviations), 1 - most_outlier_share, na.rm = TRUE, type = 1)
    if (sum(!is.na(level)) >= least_for_outliers && spread > 0) deviations / spread else NA * level
  })
  refold(t(matrix(by_level, ncol = dim(values)[k])), k, dim(values))
}

far_values <- function(deviations) {
  sizes <- abs(deviations[!is.na(deviations)])
  if (length(sizes) < least_for_outliers) {
    return(integer())
  }
  usual <- length(sizes) - ceiling(most_outlier_share * length(sizes))
  largest <- sort(sort(sizes, partial = usual)[usual:length(sizes)])
  below <- largest[-length(largest)]
  limit <- below[below > 0 & largest[-1] > gross_ratio * below]
  which(abs(deviations) > c(limit, Inf)[1])
}

# A real peak lifts the nearest observation along some mode. A repeat of the same code does not
# count, unless most of a slice holds it.
unsupported_cells <- function(suspects, deviations, piece) {
  extent <- dim(deviations)
  supported <- logical(length(suspects))
  for (k in which(extent > 1 & length(suspects) > 0)) {
    for (neighbours in nearest_observed(suspects, piece, k)) {
      lifted <- deviations[neighbours] / deviations[suspects] > supporting_share
      supported[which(lifted & piece$values[neighbours] != piece$values[suspects])] <- TRUE
    }
    level <- arrayInd(suspects, extent)[, k]
    counts <- c(level_moments(cell_store(piece), k)$count)[level]
    supported <- supported | counts >= least_for_outliers & tabulate(level)[level] > counts / 2
  }
  suspects[!supported]
}

# The nearest observed cell below each of `cells` along mode k, and the nearest above, or NA.
nearest_observed <- function(cells, piece, k) {
  by_fibre <- unfold(array(seq_along(piece$values), dim(piece$values)), k)
  by_fibre <- by_fibre[order(piece$at[[k]]), , drop = FALSE]
  seen <- which(!is.na(piece$values[c(by_fibre)]))
  own <- match(cells, by_fibre[seen])
  fibre <- function(i) (seen[i] - 1) %/% nrow(by_fibre)
  lapply(c(-1, 1), function(side) {
    beside <- replace(own + side, own + side < 1, NA)
    ifelse(fibre(beside) == fibre(own), by_fibre[seen[beside]], NA)
  })
}
