# Modes whose labels have places.

stations <- with_seed(1, data.frame(lon = runif(40, 6, 15), lat = runif(40, 48, 55)))
weather <- function(d) 20 + 5 * sin(d$lon / 2 + d$day / 6) + 3 * cos(d$lat / 2) * sin(d$day / 3)
daily <- merge(stations, data.frame(day = 1:25))
daily$value <- weather(daily) + with_seed(2, rnorm(1000, sd = 0.2))
cv <- std_cv(daily)

test_that("columns that name recurring places are one mode, unless gridded or given a basis", {
  modes <- function(x, ...) names(visible_axes(std_fit(x, 0.1, ...)$data$axes))
  expect_equal(modes(daily), c("site", "day"))
  expect_equal(modes(daily, basis = basis_cosine(3)), c("lon", "lat", "day"))
  expect_equal(modes(daily, basis = list(day = basis_cosine(3))), c("site", "day"))
  grid <- expand.grid(lon = 1:5, lat = 1:4, day = 1:3, value = 1)
  expect_equal(modes(grid[grid$lon >= grid$lat + 2, ]), c("lon", "lat", "day"))
  expect_output(print(cv), "site +40 places in lon, lat")
  expect_equal(std_impute(cv), daily)
  expect_error(std_data(replace(daily, cbind(1, 1), "n/a")), "Column \"lon\" must hold numbers")
  expect_error(std_data(transform(daily, lat = 2 * lat)), "latitude must be")
})

test_that("distances on the globe are chords, across the date line too", {
  places <- cbind(lon = c(179, -179, 179, 0), lat = c(0, 0, 60, 90))
  axis <- station_axis("site", 1:4, places)
  chords <- c(dist(in_frame(axis, places)))[1:3] * axis$frame$unit
  expect_equal(chords, 2 * sinpi(c(2, 60, 90) / 360))
})

test_that("new places and maps are kriged, with intervals that cover them", {
  map <- list(lon = seq(8, 13, 0.5), lat = 50:53, day = c(3, 10.5))
  points <- expand.grid(map)
  band <- predict(cv, grid = map, interval = "confidence")
  expect_equal(dimnames(band$fit), lapply(map, as.character))
  expect_lt(root_mean_square(c(band$fit) - weather(points)), 0.2)
  expect_gt(mean(band$lwr <= weather(points) & weather(points) <= band$upr), 0.85)
  expect_equal(predict(cv, points), c(band$fit))
  expect_equal(predict(cv, daily[1:5, 1:3]), fitted(cv)[1:5])
  expect_equal(dim(simulate(cv, 2, grid = map)), c(88, 2))
  expect_error(predict(cv, points[-2]), "must have all of \"lon\", \"lat\"")
  expect_error(predict(cv, points, deriv = c(lon = 1)), "places of stations")
})

test_that("a new place has the value that it would have as a station without observations", {
  place <- data.frame(lon = 10, lat = 51, day = 1:25)
  extended <- std_data(rbind(daily, cbind(place, value = NA)))
  process <- learned_parts(cv$fit)$process
  k <- match(TRUE, rowSums(!is.na(extended$values)) == 0)
  extended$axes$site$frame <- cv$fit$data$axes$site$frame
  process$extent[1] <- 41L
  field <- local_field(process, extended, list(), std_control(1e-8))$field
  expect_equal(predict(cv, place), field[k, ], tolerance = 1e-3)
})

test_that("a station without observations is filled, and its own offset stays with it", {
  offsets <- with_seed(3, rnorm(40, sd = 4))
  x <- matrix(20 + offsets + rep(3 * sin(1:25), each = 40) + with_seed(4, rnorm(1000)), 40)
  own <- std_cv(replace(x, row(x) == 1, NA), coords = list(station = stations, day = 1:25))
  expect_lt(abs(mean(std_impute(own)[1, ]) - 20), 4)
  expect_lt(sd(rowMeans(fitted(own))[-1] - offsets[-1]), 0.5)
  map <- predict(own, grid = list(lon = seq(8, 13, 0.25), lat = 50:53))
  expect_lt(sd(rowMeans(map)), sd(offsets) / 2)
})

test_that("places may come as a matrix or as sf points, in any order if they are named", {
  x <- matrix(daily$value, 40, dimnames = list(station = paste0("s", 1:40), day = 1:25))
  places <- function(given) std_data(x, coords = list(station = given))$axes$station$places
  named <- `rownames<-`(as.matrix(stations), rownames(x))
  expect_equal(places(named[40:1, ]), as.matrix(stations))
  expect_error(places(unname(named[-1, ])), "each of its 40 levels")
  skip_if_not_installed("sf")
  expect_equal(places(sf::st_as_sf(stations, coords = 1:2, crs = 4326)), as.matrix(stations))
})

test_that("one survey in metres comes near the kriging that knows its covariance", {
  survey <- with_seed(1, data.frame(x = sample(178000:182000, 400), y = sample(329000:333000, 400)))
  prior <- exp(-as.matrix(dist(survey)) / 800)
  truth <- with_seed(2, c(crossprod(chol(prior), rnorm(400))))
  survey$value <- truth + with_seed(3, rnorm(400, sd = 0.2))
  seen <- 1:200
  best <- prior[-seen, seen] %*% solve(prior[seen, seen] + diag(0.04, 200), survey$value[seen])
  tuned <- std_cv(survey[seen, ])
  expect_lt(sd(predict(tuned, survey[-seen, ]) - truth[-seen]), 1.1 * sd(best - truth[-seen]))
  again <- do.call(std_fit, c(list(survey[seen, ]), fit_settings(tuned$fit)))
  expect_equal(fitted(again), fitted(tuned), tolerance = 1e-3)
})

test_that("kriging among stations is exact, also where they are too many for one matrix", {
  control <- std_control(tol = 1e-10)
  for (count in c(30, 2100)) {
    places <- with_seed(1, cbind(lon = runif(count, 0, 40), lat = runif(count, 0, 30)))
    x <- replace(sin(places[, 1] / 5) + with_seed(2, rnorm(count, sd = 0.3)), 1:10, NA)
    process <- sketch_process(std_data(x, coords = list(places)), control)
    numbers <- kernel_numbers(process$prior, process$parameters)
    kriged <- cpp_krige(process$sample, process$prior$layout, numbers, control, TRUE)
    dual <- solve(oracle_observed(process), process$sample$values)
    expected <- oracle_covariances(process)$signal[1:10, -(1:10)] %*% dual
    expect_equal(kriged$field[1:10], c(expected), tolerance = 1e-4)
  }
})
