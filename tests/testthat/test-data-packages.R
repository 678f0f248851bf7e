test_that("rTensor tensors go in and come back", {
  skip_if_not_installed("rTensor")
  x <- small_spectrum()
  expect_same_grid(std_data(rTensor::as.tensor(x)), std_data(x))
  expect_identical(mark_gaps(rTensor::as.tensor(x)), rTensor::as.tensor(marked(x)))
})

test_that("regular and irregular functional data go in and come back", {
  skip_if_not_installed("funData")
  x <- unname(small_spectrum())
  at <- c(0, 0.1, 0.3, 0.7, 1)
  curves <- funData::funData(at, x)
  clean <- std_data(x, labels = 1, coords = list(NULL, at))
  expect_same_grid(std_data(curves), clean)
  expect_identical(mark_gaps(curves), funData::funData(at, marked(x)))
  expect_same_grid(std_data(funData::as.irregFunData(curves)), clean)

  times <- list(c(0, 1), c(0, 0.5, 0.7))
  sparse <- funData::irregFunData(times, list(c(1, 2), c(3, NA, 5)))
  expect_identical(mark_gaps(sparse), funData::irregFunData(times, list(c(1, 2), c(3, -1, 5))))
  images <- funData::funData(list(1:3, at), array(x, c(2, 3, 5)))
  expect_named(std_data(images)$axes, c("sample", "argvals1", "argvals2"))
})

test_that("eemR spectra go in and come back", {
  skip_if_not_installed("eemR")
  folder <- system.file("extdata/cary/scans_day_1", package = "eemR")
  eems <- eemR::eem_read(folder, import_function = "cary")
  eems[[2]] <- eemR::eem_cut(eems[[2]], ex = 220:250, em = 500:600, exact = FALSE)
  eems[[2]]$x[3, 4] <- NA
  data <- std_data(eems)
  expect_identical(data$axes$sample$values, eemR::eem_names(eems))
  own <- list(
    match(eems[[2]]$em, data$axes$emission$coords), match(eems[[2]]$ex, data$axes$excitation$coords)
  )
  expect_identical(data$values[own[[1]], own[[2]], 2], unname(eems[[2]]$x))
  expected <- eems
  expected[[2]]$x[3, 4] <- -1
  expect_identical(mark_gaps(eems), expected)
  expect_identical(mark_gaps(eems[[2]]), expected[[2]])
})

test_that("albatross spectra go in and come back", {
  skip_if_not_installed("albatross")
  x <- small_spectrum()
  as_feem <- function(x) albatross::feem(x, as.double(rownames(x)), as.double(colnames(x)), 2)
  as_cube <- function(x) albatross::feemcube(list("1" = as_feem(x), "2" = as_feem(x)), TRUE)
  expect_same_grid(std_data(as_feem(x)), std_data(x))
  expect_same_grid(std_data(as_cube(x)), std_data(list(x, x)))
  expect_same_grid(std_data(list(as_feem(x), x)), std_data(list(x, x)))
  expect_identical(mark_gaps(as_feem(x)), as_feem(marked(x)))
  expect_identical(mark_gaps(as_cube(x)), as_cube(marked(x)))
})

test_that("stars cubes go in and come back", {
  skip_if_not_installed("stars")
  scene <- stars::read_stars(system.file("tif/L7_ETMs.tif", package = "stars"))[, 3:6, 11:13]
  scene[[1]][2, 3, 4] <- NA
  cells <- as.data.frame(scene)
  data <- std_data(scene)
  expect_equal(expand.grid(lapply(data$axes, `[[`, "values")), cells[1:3], ignore_attr = TRUE)
  expect_identical(as.vector(data$values), cells[[4]])
  expected <- scene
  expected[[1]][2, 3, 4] <- -1
  expect_identical(mark_gaps(scene), expected)

  days <- as.Date("2024-01-01") + c(0, 1, 2, 5, 9, 10)
  dated <- stars::st_set_dimensions(c(a = scene, b = scene), 3, days, names = "day")
  names(dated) <- c("a", "b")
  expect_error(std_data(dated), "Choose one with `value`")
  expect_identical(std_data(dated, "b")$axes$day$values, days)
  expect_identical(vapply(mark_gaps(dated, "b"), anyNA, NA), c(a = TRUE, b = FALSE))
})

test_that("a NetCDF cube with units is read", {
  skip_if_not_installed("stars")
  cube <- stars::read_stars(system.file("nc/reduced.nc", package = "stars"), quiet = TRUE)
  expect_identical(dim(std_data(cube, "sst")$values), unname(dim(cube)))
  expect_identical(units(mark_gaps(cube, "sst")$sst), units(cube$sst))
})

test_that("terra rasters go in and come back, also after being saved", {
  skip_if_not_installed("terra")
  x <- terra::rast(
    nrows = 3, ncols = 4, nlyrs = 2, xmin = 0, xmax = 8, ymin = 10, ymax = 13, vals = c(NA, 2:24)
  )
  expect_identical(std_data(x)$axes$layer$values, names(x))
  terra::time(x) <- as.Date("2024-01-01") + c(0, 16)
  data <- unserialize(serialize(std_data(x), NULL))
  expect_identical(data$axes$time$values, terra::time(x))
  cells <- expand.grid(x = data$axes$x$coords, y = data$axes$y$coords)
  expect_equal(terra::extract(x, as.matrix(cells))[[2]], as.vector(data$values[, , 2]))

  filled <- fill_input(data, array(-1, c(4, 3, 2)))
  expect_true(terra::compareGeom(filled, x, lyrs = TRUE))
  expect_identical(terra::time(filled), terra::time(x))
  expect_equal(terra::values(filled), marked(terra::values(x)))
  expect_identical(which(std_data(x, exclude = is.na(x[[1]]))$exclude), c(1L, 13L))
})
