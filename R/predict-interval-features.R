# What the surroundings of a cell say about its error. A feature is a function of a scene_view()
# and some cells (NULL for all). It gives the logarithm of a ratio that is near 1, with a floor.

error_features <- function(scene) {
  steps <- scene$steps
  modes <- which(lengths(steps) > 0)
  labels <- modes[vapply(steps[modes], function(x) x[1] == Inf, NA)]
  line <- function(k) {
    links <- if (k %in% labels) window_links(steps, 0, k) else window_links(steps, 0.6)
    replace(window_links(steps, 0), k, links[k])
  }
  near <- window_links(steps, 0.35)
  bundles <- lapply(modes, function(k) window_links(steps, 0.35, pooled = k))
  slices <- lapply(modes, function(k) window_links(steps, 0, pooled = setdiff(modes, k)))
  wide <- window_links(steps, 0.7, pooled = labels)
  residuals <- relative(abs(scene$residuals) + (scene$scatter %||% 0), scene$observed)
  misses <- relative(abs(scene$misses), scene$folds > 0)
  c(
    lapply(c(lapply(modes, line), list(near)), density_feature, scene$observed),
    lapply(c(bundles, slices, list(wide)), size_feature, residuals, "known"),
    size_feature(window_links(steps, 0.9), misses, "tested"),
    slope_feature(scene, setdiff(modes, labels), near),
    height_feature(scene, mean(scene$fitted[scene$observed])),
    height_feature(scene, stats::quantile(scene$fitted[scene$observed], 0.02)),
    if (!is.null(scene$weights)) weight_feature(scene, near)
  )
}

# A window whose weights fall by the factor `link` per step, and not at all along `pooled` modes.
window_links <- function(steps, link, pooled = NULL) {
  links <- lapply(steps, function(x) link^x)
  replace(links, pooled, lapply(lengths(steps[pooled]), rep, x = 1))
}

window_means <- function(x, links) {
  cpp_window_sums(x, links) / cpp_window_sums(array(1, dim(x)), links)
}

# No cell sees itself, so an observed one is described as if it had been held out.
neighbour_sums <- function(x, links, cells) {
  at_cells(cpp_window_sums(x, links), cells) - at_cells(x, cells)
}

at_cells <- function(x, cells) if (is.null(cells)) x else x[cells]

relative <- function(x, cells) x / max(mean(x[cells]), 1e-6 * max(x), .Machine$double.xmin)

# How many neighbours are known.
density_feature <- function(links, observed) {
  typical <- max(mean(neighbour_sums(1 * observed, links, NULL)), 1e-6)
  function(view, cells) log(neighbour_sums(view$known, links, cells) / typical + 0.001)
}

# The mean of `x` over the neighbours in the view's `mask`, which tends to 1 where there are few.
size_feature <- function(links, x, mask) {
  function(view, cells) {
    total <- neighbour_sums(x * view[[mask]], links, cells)
    log((total + 0.4) / (neighbour_sums(view[[mask]], links, cells) + 0.4) + 0.02)
  }
}

# How fast the fit changes nearby, along the ordered `modes`.
slope_feature <- function(scene, modes, links) {
  x <- scene$anomalies
  change <- 0 * x
  for (k in modes) {
    n <- dim(x)[k]
    change <- change + abs(x - take_levels(x, k, c(2:n, n - 1))) +
      abs(x - take_levels(x, k, c(2, 1:(n - 1))))
  }
  logs <- log(relative(window_means(change, links), scene$observed) + 0.1)
  function(view, cells) at_cells(logs, cells)
}

# How far the prediction lies from `origin`. Distances well below a typical miss count as none.
height_feature <- function(scene, origin) {
  miss <- max(mean(abs(scene$predicted - scene$fitted)[scene$folds > 0]), .Machine$double.xmin)
  typical <- mean(abs(scene$fitted[scene$observed] - origin)) + miss
  function(view, cells) log(abs(at_cells(view$fitted, cells) - origin) / typical + 0.2)
}

# The weight of an observation. Where there is none, that of its neighbours.
weight_feature <- function(scene, links) {
  observed <- scene$observed
  logs <- log(scene$weights) - mean(log(scene$weights[observed]))
  logs[!observed] <- 0
  nearby <- cpp_window_sums(logs, links) / (cpp_window_sums(1 * observed, links) + 1e-6)
  logs[!observed] <- nearby[!observed]
  function(view, cells) at_cells(logs, cells)
}
