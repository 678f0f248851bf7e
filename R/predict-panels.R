# A point costs the product of the free modes' sizes. But on a short stretch of a mode, a panel,
# smooth functions are linearly dependent to within rounding: on a sixth of their range, 48 cosines
# span about 20 dimensions. So points are grouped by panel, and each box of panels gets a small
# core of its own.
expand_by_panel <- function(model, points, threads) {
  counts <- panel_counts(model, length(points$slices))
  panels <- lapply(seq_along(counts), function(k) {
    if (counts[k] > 1) split_mode(model, k, points$at[[k]], points$orders[k], counts[k])
  })
  descend <- function(model, rows, modes) {
    if (length(modes) == 0) {
      return(expand_by_chunk(model, points, rows, threads))
    }
    k <- modes[1]
    panel <- panels[[k]]$index[rows]
    values <- numeric(length(rows))
    for (j in which(tabulate(panel) > 0)) {
      inside <- which(panel == j)
      local <- project_model(model, k, panels[[k]]$directions[[j]])
      values[inside] <- descend(local, rows[inside], modes[-1])
    }
    values
  }
  descend(model, seq_along(points$slices), which(counts > 1))
}

# Panels pay only for a large core, and while each box keeps enough points to repay its projection.
panel_counts <- function(model, n) {
  extent <- dim(model$core)[seq_along(model$bases)]
  families <- vapply(model$bases, `[[`, "", "family")
  divisible <- families %in% c("cosine", "fourier", "bspline") & extent >= 24 & prod(extent) >= 1e4
  boxes <- n / max(4000, 500 * length(model$core) / prod(extent))
  ifelse(divisible, pmin(extent %/% 6, floor(boxes^(1 / sum(divisible)))), 1)
}

# The panel of each coordinate, and for each panel the combinations of functions that matter there.
split_mode <- function(model, k, at, deriv, count) {
  basis <- model$bases[[k]]
  if (!is.null(basis$period)) at <- at %% basis$period
  breaks <- min(at) + diff(range(at)) * (0:count) / count
  chebyshev <- (1 - cospi(seq(0, 1, length.out = 3 * basis$size))) / 2
  directions <- lapply(seq_len(count), function(j) {
    probes <- breaks[j] + chebyshev * (breaks[j + 1] - breaks[j])
    parts <- svd(basis_matrix(basis, model$axes[[k]], probes, deriv), nu = 0)
    parts$v[, parts$d >= 1e-12 * parts$d[1], drop = FALSE]
  })
  list(index = findInterval(at, breaks, all.inside = TRUE), directions = directions)
}
