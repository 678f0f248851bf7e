# Fits through a summary: a hundred million cells, a million scattered points, and files that are
# larger than the memory allowed.

# A smooth field on the unit cube, with a drifting bump that no low rank describes exactly.
large_field <- function(a, b, c) {
  sin(5 * a + 2 * b) * cos(3 * c) + exp(-30 * ((a - 0.3 - 0.4 * c)^2 + (b - 0.4)^2))
}

# The field at some of `extent[3]` times, with noise of sd 0.1 and 30% missing. Each slice draws a
# window from one pool of noise, which is much quicker than drawing it afresh.
large_slices <- function(extent, times = seq_len(extent[3])) {
  cells <- prod(extent[1:2])
  set.seed(times[1])
  pool <- replace(rnorm(2 * cells, sd = 0.1), runif(2 * cells) < 0.3, NA)
  plane <- expand.grid(lapply(extent[1:2], function(n) seq_len(n) / n))
  vapply(times, FUN.VALUE = array(0, extent[1:2]), function(time) {
    large_field(plane[[1]], plane[[2]], time / extent[3]) + pool[sample.int(cells, 1) + 1:cells]
  })
}

large_bases <- function() lapply(c(48, 48, 40), basis_cosine, decay = 1.5)

# The difference between a short and a long run leaves out the pass over the data.
seconds_per_iteration <- function(x) {
  x <- std_data(x)
  run <- function(iterations) {
    control <- one_thread(tol = 1e-14, max_iter = iterations)
    timed(suppressWarnings(std_fit(x, 1e-3, basis = large_bases(), control = control)))$seconds
  }
  (run(55) - run(5)) / 50
}

large_grid <- function() {
  x <- large_slices(c(512, 512, 400))
  cost <- cost_of(function() synthetic_fit(x, basis = large_bases()))
  large <- seconds_per_iteration(x)
  small <- seconds_per_iteration(large_slices(c(128, 128, 100)))
  tuned <- timed(std_cv(x, control = one_thread()))
  cv <- tuned$value
  cold <- timed(std_fit(x, cv$lambda, cv$mu, cv$fit$basis, control = one_thread()))
  print_row("", c("fit_s", "extra_MB", "iteration_s", "at_128_s", "cv_s", "cold_fit_s", "cv_error"))
  print_row(shape_name(dim(x)), c(cost, large, small, tuned$seconds, cold$seconds, cv$error))
  verdict("large: extra memory / the array's size", cost$megabytes / (8e-6 * length(x)), must = 0.5)
  verdict("large: time per iteration / that at 128 x 128 x 100", large / small, must = 1.5)
  verdict("large: std_cv / one cold fit", tuned$seconds / cold$seconds, must = 20)
}

large_points <- function() {
  set.seed(1)
  draw <- function(n, edge) {
    points <- data.frame(lapply(c(a = n, b = n, c = n), runif, edge, 1 - edge))
    cbind(points, value = do.call(large_field, points))
  }
  training <- draw(1e6, 0)
  training$value <- training$value + rnorm(1e6, sd = 0.1)
  held_out <- draw(1e5, 1e-4)
  loadNamespace("mgcv")
  runs <- list(
    std_cv = timed(std_cv(training, control = one_thread())),
    bam = timed(mgcv::bam(value ~ te(a, b, c, k = 12), data = training, discrete = TRUE))
  )
  rows <- measure_each(runs, c("seconds", "error"), jobs = 1, function(run) {
    c(run$seconds, sqrt(mean((predict(run$value, held_out) - held_out$value)^2)))
  })
  verdict("large: bam's time / std_cv's on 1e6 points", rows$seconds[2] / rows$seconds[1], ">=", 5)
  verdict("large: std_cv's error / bam's on 1e6 points", rows$error[1] / rows$error[2], must = 1)
}

write_slices <- function(values, times, path) {
  levels <- list(a = seq_len(nrow(values)), b = seq_len(ncol(values)), time = times)
  axes <- Map(ncdf4::ncdim_def, names(levels), "1", levels)
  file <- ncdf4::nc_create(path, ncdf4::ncvar_def("value", "1", axes, NaN, prec = "double"))
  on.exit(ncdf4::nc_close(file))
  ncdf4::ncvar_put(file, "value", values)
}

read_slices <- function(path) {
  file <- ncdf4::nc_open(path)
  on.exit(ncdf4::nc_close(file))
  values <- ncdf4::ncvar_get(file, "value")
  dimnames(values) <- lapply(file$dim, `[[`, "vals")
  values
}

fit_files <- function(files) {
  run <- timed(synthetic_fit(files, basis = large_bases(), read = read_slices))
  c(seconds = run$seconds, gap = run$value$gap, observed = nobs(run$value))
}

large_files <- function(kilobytes = 6e5, extent = c(512, 512, 904)) {
  batches <- split(seq_len(extent[3]), (seq_len(extent[3]) - 1) %/% 8)
  files <- tempfile(names(batches), fileext = ".nc")
  on.exit(unlink(files))
  Map(function(times, path) write_slices(large_slices(extent, times), times, path), batches, files)
  result <- in_new_process(call("fit_files", files), kilobytes = kilobytes)
  print_row("", names(result))
  print_row(paste(length(files), "NetCDF files"), result)
  ratio <- sum(file.size(files)) / (1024 * kilobytes)
  verdict("large: size of the files fitted / the cap on virtual memory", ratio, ">=", must = 3)
}

section_large <- function() {
  large_grid()
  large_points()
  large_files()
}
