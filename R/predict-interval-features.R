# What the surroundings of a cell say about its error, which a stationary process cannot: that it
# lies on a peak, or where the fit does badly. A feature is a function of a scene_view() and some
# cells (NULL for all). It gives the logarithm of a ratio that is near 1, with a floor.

# A fit and its errors, as arrays that are sorted along every mode. `held` is of held_out_errors().
error_scene <- function(fit, held) {
  data <- fit$data
  ascending <- lapply(data$axes, function(axis) order(axis$coords))
  sorted <- function(x) take(x, ascending)
  scaled <- function(x) sorted(replace(x, is.na(x), 0) / on_cells(fit$scale, data))
  at_held <- function(x) sorted(replace(array(0, dim(fitted)), held$rows$position, x))
  fitted <- evaluate_values(fit, own_sites(data))
  scores <- at_held(abs(held$rows$error) / held$rows$total)
  list(
    place = order(sorted(array(seq_along(fitted), dim(fitted)))),
    steps = Map(level_steps, fit$basis, data$axes), observed = sorted(!is.na(data$values)),
    tested = at_held(!is.na(held$rows$total)) > 0, scores = replace(scores, is.na(scores), 0),
    fitted = sorted(fitted), scale = sorted(0 * fitted + on_cells(fit$scale, data)),
    predicted = at_held(held$rows$predicted), typical_error = mean(abs(held$rows$error)),
    residuals = scaled(abs(data$values - fitted))
  )
}

# The distances between a mode's sorted levels, in typical steps. Labels are infinitely far apart.
level_steps <- function(basis, axis) {
  steps <- axis_steps(axis)
  if (basis$family == "identity" || !is_ordered(axis)) steps + Inf else steps / stats::median(steps)
}

# What a fit knew and predicted without the positions that were `hidden`, of which it `scored` some.
scene_view <- function(scene, hidden = integer(), scored = integer()) {
  known <- replace(1 * scene$observed, scene$place[hidden], 0)
  scored <- scene$place[scored]
  list(
    known = known, tested = known * scene$tested,
    fitted = replace(scene$fitted, scored, scene$predicted[scored])
  )
}

# Windows reach about one, two, three and ten steps.
window_decays <- c(close = 0.35, near = 0.6, wide = 0.7, far = 0.9)

error_features <- function(scene) {
  steps <- scene$steps
  modes <- which(lengths(steps) > 0)
  labels <- modes[vapply(steps[modes], function(x) x[1] == Inf, NA)]
  window <- function(reach, pooled = NULL) window_links(steps, window_decays[[reach]], pooled)
  bundles <- lapply(modes, function(k) window("close", k))
  slices <- lapply(modes, function(k) window_links(steps, 0, setdiff(modes, k)))
  around <- list(window("near"), window("wide", labels))
  residuals <- relative(scene$residuals, scene$observed)
  scores <- relative(scene$scores, scene$tested)
  c(
    lapply(c(bundles, slices, around), size_feature, residuals, "known"),
    lapply(c(slices, list(window("near"), window("far"))), size_feature, scores, "tested"),
    size_feature(window("near"), steepness(scene, setdiff(modes, labels)), "known"),
    height_feature(scene, mean(scene$fitted[scene$observed])),
    height_feature(scene, stats::quantile(scene$fitted[scene$observed], 0.02))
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

# A held-out cell has had a say in its neighbours' errors, and a gap has not. One or two neighbours
# would thus give its own error away, unless they are pooled with this many ordinary ones.
imagined_neighbours <- 3

# The mean of `x` over the neighbours in the view's `mask`, which tends to 1 where there are few.
size_feature <- function(links, x, mask) {
  function(view, cells) {
    total <- neighbour_sums(x * view[[mask]], links, cells)
    count <- neighbour_sums(view[[mask]], links, cells)
    log((total + imagined_neighbours) / (count + imagined_neighbours) + 0.02)
  }
}

# How fast the fit changes at each cell, along the ordered `modes`. Only known cells can tell: in a
# hole the fit is smooth whatever the truth is.
steepness <- function(scene, modes) {
  x <- scene$fitted / scene$scale
  change <- 0 * x
  for (k in modes) {
    n <- dim(x)[k]
    change <- change + abs(x - take_levels(x, k, c(2:n, n - 1))) +
      abs(x - take_levels(x, k, c(2, 1:(n - 1))))
  }
  relative(change, scene$observed)
}

# How far the prediction lies from `origin`. Distances well below a typical miss count as none.
height_feature <- function(scene, origin) {
  miss <- max(scene$typical_error, .Machine$double.xmin)
  typical <- mean(abs(scene$fitted[scene$observed] - origin)) + miss
  function(view, cells) log(abs(at_cells(view$fitted, cells) - origin) / typical + 0.2)
}
