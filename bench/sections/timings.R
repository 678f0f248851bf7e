# Every function that users call, arrays of many shapes, and growth with the number of cells.

# The operations in expanding `size` to `extent` mode by mode, in the cheapest order, which is that
# of increasing 1 / size - 1 / extent.
expansion_flops <- function(size, extent) {
  flops <- 0
  for (k in order(1 / size - 1 / extent)) {
    flops <- flops + 2 * prod(size) * extent[k]
    size[k] <- extent[k]
  }
  flops
}

dgemm_rate <- function() {
  previous <- options(matprod = "blas")
  on.exit(options(previous))
  a <- matrix(runif(1e6), 1e3)
  2e9 / median_seconds(function() a %*% a)
}

# As system.time() does, this collects garbage before each run. R collects again before it allocates
# a result of 128 MB, which is counted, and also shown on its own.
time_grid <- function(extent, full_rank) {
  x <- synthetic_array(rep(64, length(extent)))
  fit <- if (full_rank) std_fit(x, 0, 1e-4, control = one_thread()) else synthetic_fit(x)
  grid <- lapply(extent, function(n) seq(1, 64, length.out = n))
  runs <- replicate(15, {
    gc()
    collected <- gc.time()[3]
    c(timed(predict(fit, grid = grid))$seconds, gc.time()[3] - collected)
  })
  seconds <- apply(runs, 1, median)
  products <- expansion_flops(dim(coef(fit)), extent) / dgemm_rate()
  c(seconds[1], products, seconds[1] / products, seconds[2])
}

# Each in a process of its own, since a collection takes longer the more has been loaded.
section_predict <- function() {
  cat(sprintf("dgemm runs at %.1f GFLOP/s\n", dgemm_rate() / 1e9))
  grids <- name_shapes(c(2000, 2000), c(200, 200, 100), c(400, 400, 100))
  # A low rank saves most of the products, so the ridge fits are the harder test.
  grids <- c(grids, stats::setNames(grids, paste0(names(grids), ", full rank")))
  grids <- Map(list, extent = grids, full_rank = endsWith(names(grids), "rank"))
  columns <- c("predict_s", "products_s", "ratio", "collecting_s")
  rows <- measure_each(grids, columns, jobs = 1, function(setting) {
    in_new_process(call("time_grid", setting$extent, setting$full_rank))
  })
  verdict("predict: time / its products' at the dgemm rate, worst case", max(rows$ratio),
    must = 2, aim = 1.2
  )
}

# What users do with a 100 x 100 x 50 array.
everyday_work <- function() {
  x <- synthetic_array(c(100, 100, 50))
  basis <- basis_cosine(24, 1.5)
  fit_with <- function(...) function() synthetic_fit(x, basis = basis, ...)
  fit <- fit_with()()
  points <- vapply(dim(x), function(n) runif(1e6, 1, n), numeric(1e6))
  long <- cbind(expand.grid(lapply(dim(x), seq_len)), value = c(x))
  slices <- asplit(x, 3)
  samples <- synthetic_fit(x, basis = list(basis, basis, basis_identity()))
  list(
    "std_data, array" = function() std_data(x),
    "std_data, long table" = function() std_data(long, value = "value"),
    "std_data, list of matrices" = function() std_data(c(slices)),
    "std_fit" = fit_with(),
    "std_fit, latent" = fit_with(penalty = "latent"),
    "std_fit, weights" = fit_with(weights = array(runif(length(x)), dim(x))),
    "std_fit, Huber" = fit_with(loss = "huber"),
    "std_fit, bounds" = fit_with(lower = quantile(x, 0.01, na.rm = TRUE, names = FALSE)),
    "predict, grid" = function() predict(fit),
    "predict, derivative" = function() predict(fit, deriv = c(mode1 = 1)),
    "predict, 1e6 points" = function() predict(fit, newdata = points),
    "std_impute" = function() std_impute(fit),
    "std_tucker" = function() std_tucker(fit),
    "std_scores, 5 samples" = function() std_scores(samples, x[, , 1:5], mode = 3),
    "print" = function() utils::capture.output(print(fit)),
    "summary" = function() summary(fit),
    "augment" = function() augment(fit),
    "plot" = function() {
      grDevices::png(tempfile())
      on.exit(grDevices::dev.off())
      plot(fit)
    }
  )
}

section_timings <- function() measure_each(everyday_work(), "seconds", median_seconds)

cost_of_fit <- function(extent, ...) {
  x <- synthetic_array(extent)
  cost_of(function() synthetic_fit(x, ...))
}

seconds_of_fit <- function(extent, ...) {
  x <- synthetic_array(extent)
  median_seconds(function() synthetic_fit(x, ...), least = 5)
}

cost_of_tuning <- function(extent) {
  x <- synthetic_array(extent)
  cost_of(function() std_cv(x, control = one_thread()))
}

section_shapes <- function() {
  shapes <- name_shapes(
    c(200, 200, 100), c(512, 3, 3, 512), c(2, 2, 50000), c(20, 20), c(1000, 1000),
    c(20, 20, 20, 20), c(10, 10, 10, 10, 10)
  )
  limit <- patience(80)
  cat("NA: stopped after", limit, "s\n")
  cost <- function(call) {
    measured <- in_new_process(call, timeout = limit)
    if (is.null(measured)) list(NA, NA) else measured
  }
  columns <- c("array_mb", "std_fit_s", "std_fit_mb", "std_cv_s", "std_cv_mb")
  measure_each(shapes, columns, function(extent) {
    c(8e-6 * prod(extent), cost(call("cost_of_fit", extent)), cost(call("cost_of_tuning", extent)))
  })
}

# Each shape beside the one with a tenth of its last mode, at the same basis sizes.
section_scaling <- function() {
  shapes <- name_shapes(c(100, 100, 400), c(200, 20000), c(2, 2, 500000))
  columns <- c("seconds", "megabytes", "time_ratio", "memory_ratio")
  rows <- measure_each(shapes, columns, jobs = 1, function(extent) {
    basis <- lapply(pmin(extent, 20), basis_cosine, decay = 1.5)
    tenth <- replace(extent, length(extent), extent[length(extent)] / 10)
    costs <- lapply(list(tenth, extent), function(size) {
      memory <- in_new_process(call("cost_of_fit", size, basis = basis), reuse_memory = FALSE)
      c(in_new_process(call("seconds_of_fit", size, basis = basis)), memory$megabytes)
    })
    c(costs[[2]], costs[[2]] / costs[[1]])
  })
  verdict("scaling: time for ten times the cells, worst case", max(rows$time_ratio), must = 10)
  verdict("scaling: memory for ten times the cells, worst case", max(rows$memory_ratio), must = 10)
}
