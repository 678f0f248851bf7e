named_cube <- function() {
  x <- example_array(c(30, 24, 12), "random")
  array(x, dim(x), list(lon = 1:30 / 2, lat = 24:1, time = 10 * 1:12))
}

# A file for every three time steps.
write_netcdf <- function(x, folder) {
  vapply(split(1:12, rep(1:4, each = 3)), function(steps) {
    part <- x[, , steps]
    axes <- Map(ncdf4::ncdim_def, names(dimnames(x)), "1", lapply(dimnames(part), as.double))
    path <- file.path(folder, paste0("from-", steps[1], ".nc"))
    file <- ncdf4::nc_create(path, ncdf4::ncvar_def("sst", "K", axes, -999, prec = "double"))
    ncdf4::ncvar_put(file, "sst", part)
    ncdf4::nc_close(file)
    path
  }, "", USE.NAMES = FALSE)
}

read_netcdf <- function(path) {
  file <- ncdf4::nc_open(path)
  on.exit(ncdf4::nc_close(file))
  values <- ncdf4::ncvar_get(file, "sst")
  array(values, dim(values), lapply(file$dim, `[[`, "vals"))
}
environment(read_netcdf) <- globalenv()

test_that("arrays in chunks give the fit that the whole array gives", {
  x <- named_cube()
  x[, , 5] <- NA
  weights <- array(seq_along(x) %% 4, dim(x))
  slice_of <- function(whole) function(i) whole[, , i, drop = FALSE]
  data <- std_data(1:12, read = slice_of(x), weights = slice_of(weights))
  for (size in c(3, 8)) {
    expected <- std_fit(x, 1e-3, basis = basis_cosine(size, 1), weights = weights)
    fit <- std_fit(data, 1e-3, basis = basis_cosine(size, 1))
    expect_same_fit(fit, expected)
  }
  slice <- predict(fit, grid = list(time = 50))
  expect_equal(slice, predict(expected)[, , 5, drop = FALSE], tolerance = 1e-3)
  expect_equal(nobs(fit), nobs(expected))
  expect_output(print(fit), "observations in 12 chunks")
  for (method in list(predict, residuals, summary, std_impute, augment)) {
    expect_error(method(fit), "not in memory")
  }
  expect_error(std_fit(data, 1e-3, loss = "huber"), "chunks .* does not cover Huber")
  labelled <- std_fit(1:12, 0.01, read = slice_of(x), labels = "time")
  expect_warning(predict(labelled, grid = list(lon = 1)), "no observation at \"50\"")
})

test_that("tables in chunks give the fit that the whole table gives", {
  table <- scattered_table(3000)
  table$c <- factor(c("low", "high")[1 + (table$c > 0.5)], c("low", "high"))
  parts <- c(split(table, rep(1:5, c(10, 990, 500, 1400, 100))), list(table[0, ]))
  fit <- std_fit(parts, 1e-3, basis = basis_cosine(6, 1), read = identity)
  expect_same_fit(fit, std_fit(table, 1e-3, basis = basis_cosine(6, 1)))

  curve <- lapply(parts, `[`, c("a", "value"))
  basis <- basis_cosine(6, range = 0:1)
  expect_same_fit(
    std_fit(curve, 1e-3, basis = basis, read = identity),
    std_fit(table[c("a", "value")], 1e-3, basis = basis)
  )
})

test_that("many small chunks, joined or not, give the fit of the whole", {
  x <- named_cube()
  weights <- array(1 + seq_along(x) %% 4, dim(x))
  basis <- list(basis_cosine(4), basis_cosine(4), basis_identity())
  expected <- std_fit(x, 1e-3, basis = basis, weights = weights)
  fibres <- asplit(as.matrix(expand.grid(1:24, 1:12)), 1)
  fibre_of <- function(whole) function(at) whole[, at[1], at[2], drop = FALSE]
  fit <- std_fit(fibres, 1e-3, basis = basis, read = fibre_of(x), weights = fibre_of(weights))
  expect_same_fit(fit, expected)

  table <- cbind(scattered_table(2000), w = 1:2)
  fit_to <- function(x, ...) std_fit(x, 1e-3, basis = basis_cosine(4), modes = 1:3, value = 4, ...)
  fit <- fit_to(split(table, 1:100), read = identity, weights = function(part) part$w)
  expect_same_fit(fit, fit_to(table, weights = table$w))
})

test_that("a bad chunk stops the call and is named", {
  x <- named_cube()
  spoil <- function(change) {
    function(i) if (i == 7) change(x[, , i, drop = FALSE]) else x[, , i, drop = FALSE]
  }
  expect_error(std_data(1:12, read = spoil(function(x) stop("100% lost"))), "chunk 7.*100% lost")
  expect_error(std_data(1:12, read = spoil(function(x) x / 0)), "chunk 7.*infinite")
  expect_error(std_data(1:12, read = spoil(function(x) NULL)), "chunk 7")
  expect_error(std_data(1:12, read = spoil(aperm)), "modes of chunk 7")
  expect_error(std_data(1:12, read = function(i) x[, , i]), "chunks 1, 2.*same cell")
  expect_error(std_data(1:12, read = "file"), "`read` must be a function")
  data <- std_data(1:12, read = spoil(identity))
  x[, 1:3, 4] <- NA
  expect_error(std_fit(data, 0.01), "chunk 4.*has changed")
})

test_that("progress goes through progressr", {
  skip_if_not_installed("progressr")
  x <- named_cube()
  steps <- 0
  withr::local_options(progressr.enable = TRUE)
  withCallingHandlers(
    std_data(1:12, read = function(i) x[, , i, drop = FALSE]),
    progression = function(news) if (news$type == "update") steps <<- steps + news$amount
  )
  expect_equal(steps, 12)
})

test_that("NetCDF files are fitted and tuned on a cluster of two workers", {
  skip_on_cran()
  skip_if_not_installed("future")
  skip_if_not_installed("ncdf4")
  x <- named_cube()
  folder <- withr::local_tempdir()
  files <- write_netcdf(x, folder)
  alone <- std_cv(files, read = read_netcdf, adapt = 0)

  cluster <- parallel::makeCluster(2)
  withr::defer(for (k in 1:2) try(parallel::stopCluster(cluster[k]), silent = TRUE))
  previous <- future::plan(future::cluster, workers = cluster)
  withr::defer(future::plan(previous))
  signed <- function(path) {
    file.create(file.path(folder, paste0("worker-", Sys.getpid())))
    read_netcdf(path)
  }
  data <- std_data(files, read = signed)
  basis <- basis_cosine(5, 1)
  expect_same_fit(std_fit(data, 1e-3, basis = basis), std_fit(x, 1e-3, basis = basis))
  expect_equal(std_cv(data, adapt = 0)$path, alone$path, tolerance = 1e-4)
  expect_equal(alone$error, 0.1, tolerance = 0.1)
  expect_length(setdiff(dir(folder, "worker"), paste0("worker-", Sys.getpid())), 2)

  writeLines("not NetCDF", files[3])
  expect_error(capture.output(std_fit(data, 1e-3)), "chunk 3 .*from-7.nc")
  fatal <- function(path) if (path == files[2]) quit("no") else read_netcdf(files[1])
  expect_error(std_data(files, read = fatal), "worker failed at chunk 2 .*from-4.nc")
})

test_that("without a plan, future's limit on sizes does not apply", {
  skip_if_not_installed("future")
  withr::local_options(future.globals.maxSize = 1000)
  x <- named_cube()
  data <- std_data(1:12, read = function(i) x[, , i, drop = FALSE])
  expect_equal(observed_count(data), sum(!is.na(x)))
})

test_that("the vignette's reader places NetCDF files that each have their own origin", {
  skip_if_not_installed("ncdf4")
  skip_if_not_installed("CFtime", "1.5.0")
  # The first is in a checkout, and the second in a package that was built with its vignettes.
  built <- system.file("doc", "large.Rmd", package = "smoothtucker")
  paths <- c(test_path("..", "..", "vignettes", "large.Rmd"), built)
  skip_if_not(any(file.exists(paths)), "the vignette is not at hand")
  lines <- readLines(paths[file.exists(paths)][1])
  lines <- lines[grep("^read_sst <- ", lines):length(lines)]
  read_sst <- eval(str2expression(lines[seq_len(match("}", lines))]))

  folder <- withr::local_tempdir()
  write_month <- function(month, day, calendar) {
    origin <- paste0("days since 2020-", month, "-01")
    time <- ncdf4::ncdim_def("time", origin, day, calendar = calendar)
    sst <- ncdf4::ncvar_def("sst", "K", list(ncdf4::ncdim_def("lon", "degrees_east", 1:4), time))
    file <- ncdf4::nc_create(file.path(folder, month), sst)
    ncdf4::ncvar_put(file, sst, 1:4)
    ncdf4::nc_close(file)
    file$filename
  }
  days <- function(calendar) {
    files <- Map(write_month, c("01", "02", "04"), c(15.5, 14.5, 15), calendar)
    std_data(files, read = read_sst)$axes$time$coords
  }
  expect_equal(days(NA), c(15.5, 45.5, 106))
  expect_equal(days("360_day"), c(15.5, 44.5, 105))
})
