skip_if_not_installed("sf")

places <- with_seed(1, data.frame(lon = runif(12, 6, 15), lat = runif(12, 48, 55)))
table <- merge(places, data.frame(day = 1:6))
table$value <- replace(sin(table$lon / 2 + table$day / 6) + cos(table$lat / 2), c(3, 40), NA)
as_points <- function(x, crs = 4326, ...) sf::st_as_sf(x, coords = c("lon", "lat"), crs = crs, ...)
points <- as_points(table)
plain <- std_fit(table, 1e-3, modes = c("day", "lon", "lat"))
new <- rbind(table[1:3, 1:3], data.frame(lon = 10, lat = 51, day = 2))

test_that("a table of points is one mode of stations, and comes back as it was", {
  fit <- std_fit(points, 1e-3)
  expect_same_grid(fit$data, plain$data)
  expect_equal(fit$data$axes$site$places, plain$data$axes$site$places)
  expect_equal(std_impute(fit), as_points(std_impute(plain)))
  expect_same_grid(std_data(as_points(table, remove = FALSE)), plain$data)
  expect_same_grid(std_data(points, modes = c("day", "geometry")), plain$data)
  expect_named(visible_axes(std_data(points[1:12, "value"])$axes), "site")
  expect_named(std_fit(points, 0.1, basis = basis_cosine(3))$data$axes, c("day", "lon", "lat"))
  expect_error(std_data(sf::st_buffer(sf::st_set_crs(points, NA), 1)), "must be points")
})

test_that("new points are transformed to the system of the data", {
  fit <- std_fit(points, 1e-3)
  projected <- sf::st_transform(as_points(new), 3035)
  for (model in list(fit, plain)) {
    expect_equal(predict(model, as_points(new)), predict(plain, new))
    expect_equal(predict(model, projected), predict(plain, new), tolerance = 1e-6)
  }
  expect_s3_class(augment(fit, projected), "sf")
  expect_error(predict(fit, as_points(new, NA)), "Only one .* reference system")
  apart <- std_fit(points, 1e-3, basis = basis_cosine(3))
  expect_equal(predict(apart, projected), predict(apart, new), tolerance = 1e-6)
})

test_that("heights that tell points apart are a mode", {
  profile <- merge(table[1:12, 1:2], data.frame(z = 1:3, value = 4:6))
  expect_named(std_data(sf::st_as_sf(profile, coords = 1:3))$axes, c("site", "z"))
  elevated <- sf::st_as_sf(transform(table, z = 10 * lat), coords = c("lon", "lat", "z"))
  expect_named(std_data(elevated)$axes, c("day", "site"))
})

test_that("what describes a point is not a mode", {
  named <- cbind(points, name = letters[1:12])
  expect_error(std_data(named), "without \"name\".*`modes = c\\(\"day\", \"geometry\"\\)`\\.$")
  survey <- cbind(points[1:12, "value"], soil = 1:2)
  expect_error(std_data(survey), "`covariates = \"soil\"`.*`modes = \"geometry\"`")
  expect_identical(dim(std_data(survey, modes = "geometry")$values), c(12L, 1L))
})

test_that("a cube along points has a mode of stations", {
  skip_if_not_installed("stars")
  values <- array(table$value, c(station = 12, day = 6))
  along <- stars::st_dimensions(station = sf::st_geometry(points)[1:12], day = 1:6)
  cube <- stars::st_as_stars(list(value = values), dimensions = along)
  fit <- std_fit(cube, 1e-3)
  expect_equal(fit$data$axes$station$places, as.matrix(places))
  filled <- std_impute(fit)
  expect_identical(stars::st_dimensions(filled), along)
  expect_identical(c(filled$value), replace(table$value, c(3, 40), fitted(fit)[c(3, 40)]))
  chunks <- std_data(list(1:3, 4:6), read = function(days) cube[, , days])
  expect_identical(chunks$axes$station$places, fit$data$axes$station$places)
  known <- transform(new[1:3, ], day = fit$data$axes$day$coords[1])
  expect_equal(predict(fit, sf::st_transform(as_points(known), 3035)), fitted(fit)[1:3])
})
