layers <- function(count, ...) {
  terra::rast(nrows = 2, ncols = 3, nlyrs = count, vals = c(NA, 2:(6 * count)), ...)
}

test_that("a raster keeps its variables, depths and kind of time", {
  skip_if_not_installed("terra")
  variable <- function(name) {
    x <- layers(2)
    terra::varnames(x) <- name
    terra::longnames(x) <- toupper(name)
    terra::depth(x) <- c(0, 10)
    x
  }
  for (x in list(variable("salt"), c(variable("salt"), variable("heat")))) {
    filled <- mark_gaps(x)
    expect_equal(terra::values(filled), marked(terra::values(x)))
    for (property in list(terra::varnames, terra::longnames, terra::depth)) {
      expect_identical(property(filled), property(x))
    }
  }
  for (step in c("days", "months", "yearmonths", "years")) {
    x <- layers(3)
    terra::time(x, step) <- as.Date(c("2020-12-01", "2021-01-01", "2022-06-01"))
    expect_identical(terra::time(mark_gaps(x)), terra::time(x))
    expect_identical(terra::timeInfo(mark_gaps(x))$step, step)
  }
})

test_that("dated rasters of one layer are stacked along time", {
  skip_if_not_installed("terra")
  days <- as.Date("2024-01-01") + c(0, 1, 8)
  rasters <- lapply(days, function(day) layers(1, time = day))
  whole <- std_data(do.call(c, rasters))
  expect_same_grid(std_data(rasters), whole)
  expect_identical(std_data(rasters, read = identity)$axes$time$values, days)
  expect_identical(terra::time(mark_gaps(rasters)[[3]]), days[3])

  skip_if_not_installed("sf")
  terra::crs(rasters[[2]]) <- "EPSG:3035"
  expect_error(std_data(rasters), "element 2.*reference system")
  expect_error(std_data(rasters, read = identity), "chunk 2.*reference system")
})

test_that("points are placed on a raster through its reference system", {
  skip_if_not_installed("terra")
  skip_if_not_installed("sf")
  data <- std_data(layers(1))
  points <- sf::st_transform(sf::st_sfc(sf::st_point(c(10, 40)), crs = 4326), 3035)
  expect_equal(locate_points(data, points), list(x = 10, y = 40))
})

test_that("a cube takes a mask of its own class", {
  skip_if_not_installed("stars")
  cube <- stars::st_as_stars(list(a = array(c(NA, 2:6), c(x = 3, y = 2))))
  expect_identical(which(std_data(cube, exclude = is.na(cube))$exclude), 1L)
  expect_error(std_data(cube, exclude = cube > 3), "without NA")
})

test_that("times in a model's calendar count from one origin", {
  skip_if_not_installed("CFtime", "1.5.0")
  times <- function(origin, calendar = "360_day") {
    CFtime::CFtime(paste("days since", origin), calendar, c(0, 59))
  }
  coords <- function(...) std_data(1:2, coords = list(times(...)))$axes[[1]]$coords
  expect_equal(coords("1980-01-01"), 3600 + c(0, 59))
  expect_equal(coords("1980-01-01", "standard"), 3652 + c(0, 59))

  skip_if_not_installed("stars", "0.7-0")
  cube <- function(origin) {
    x <- stars::st_as_stars(list(a = array(1:12, c(x = 3, y = 2, time = 2))))
    attr(x, "dimensions")$time$values <- times(origin)
    x
  }
  data <- std_data(c("2020-01-01", "2030-01-01"), read = cube)
  expect_equal(data$axes$time$coords, 18000 + c(0, 59, 3600, 3659))
})
