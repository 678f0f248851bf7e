# Other packages' vectors, tables and series keep their meaning, and come back in their class.

test_that("a class that is not known is refused by name, even if it is a list", {
  for (class in list("spectra", c("spectra", "list"))) {
    expect_error(std_data(structure(list(1:3, 4:6), class = class)), "class \"spectra\"")
  }
})

test_that("a data.table and its fit do not change one another", {
  skip_if_not_installed("data.table")
  plain <- long_table(small_spectrum())
  table <- data.table::as.data.table(plain)
  data.table::setindexv(table, "y")
  fit <- std_fit(table, 0.01, value = "y")
  data.table::setorderv(table, "y")
  expected <- std_fit(plain, 0.01, value = "y")
  for (method in list(std_impute, augment)) {
    result <- method(fit)
    expect_s3_class(result, "data.table")
    expect_equal(as.data.frame(result), method(expected), ignore_attr = c("out.attrs", "index"))
    data.table::set(result, 1L, "emission", -1L)
  }
  expect_null(data.table::indices(std_impute(fit)))
  expect_identical(std_impute(fit)$emission, plain$emission)
})

test_that("64-bit integers count as the numbers that they are", {
  skip_if_not_installed("bit64")
  table <- data.frame(expand.grid(a = 1:4, b = -2:1), value = c(NA, 2:16))
  large <- list2DF(lapply(table, bit64::as.integer64))
  counts <- rep(1:2, 8)
  data <- std_data(large, labels = "b", weights = bit64::as.integer64(counts))
  fields <- c("values", "weights", "axes")
  expect_identical(data[fields], std_data(table, labels = "b", weights = counts)[fields])
  expect_identical(mark_gaps(large)$value, c(-1, 2:16))
  expect_identical(locate_points(data, large), locate_points(data, table))
  expect_equal(c(std_data(matrix(1, 4, 4), weights = bit64::as.integer64(counts))$weights), counts)

  ids <- paste0("900719925474099", 2:5)
  large$b <- bit64::as.integer64(rep(ids, each = 4))
  expect_error(std_data(large), "too many digits")
  expect_identical(std_data(large, labels = "b")$axes$b$values, ids)
})

test_that("coordinates with units are converted", {
  skip_if_not_installed("units")
  measured <- function(x, unit) units::set_units(x, unit, mode = "standard")
  table <- data.frame(depth = measured(c(0, 1, 3), "km"), value = measured(c(1, NA, 3), "K"))
  data <- std_data(table, weights = measured(1:3, "m2"))
  at <- function(x) axis_coords(data$axes$depth, x, "grid")
  expect_equal(c(at(measured(500, "m")), at(2)), c(0.5, 2))
  expect_error(at(measured(1, "s")), "\"s\", which does not convert to \"km\"")
  expect_error(axis_coords(axis_of(c("1", "2")), measured(1, "m"), "grid"), "have no unit")
  expect_identical(mark_gaps(table)$value, measured(c(1, -1, 3), "K"))
  for (unit in c("mins", "hours", "weeks")) {
    axis <- ordered_axis("t", as.difftime(1:2, units = unit))
    expected <- as.double(as.difftime(90, units = "secs"), units = unit)
    expect_equal(axis_coords(axis, measured(90, "s"), "grid"), expected)
  }
  hours <- ordered_axis("t", measured(1:2, "h"))
  expect_equal(axis_coords(hours, as.difftime(90, units = "mins"), "grid"), 1.5)

  deeper <- data.frame(depth = measured(4000, "m"), value = measured(4000, "mK"))
  fit <- function(x, ...) std_fit(x, 0.01, basis = basis_cosine(3), ...)
  chunks <- fit(list(table, deeper), read = identity)
  whole <- fit(data.frame(depth = c(0, 1, 3, 4), value = c(1, NA, 3, 4)))
  expect_equal(predict(chunks, 0:4), predict(whole, 0:4), tolerance = 1e-3)
  bare <- transform(deeper, value = 4)
  expect_error(std_data(list(table, bare), read = identity), "chunk 2.*no unit.*\"K\"")
  expect_error(std_data(list(measured(1:2, "km"), measured(1:2, "m"))), "element 2.*one unit")
})

test_that("chunks whose difftimes are in different units give the fit of the whole", {
  start <- as.POSIXct("2024-01-01", tz = "UTC")
  for (count in c(4, 1500)) {
    read <- function(hour) {
      seconds <- 3600 * (hour + (seq_len(count) - 1) / count)
      data.frame(t = start + seconds - start, value = sin(seconds / 3600))
    }
    fit <- function(x, ...) std_fit(x, 1e-3, basis = basis_cosine(6), ...)
    at <- data.frame(t = as.difftime(c(0.5, 1.5, 2.5), units = "hours"))
    whole <- fit(do.call(rbind, lapply(0:2, read)))
    expect_equal(predict(fit(0:2, read = read), at), predict(whole, at), tolerance = 1e-2)
  }
})

test_that("zoo and xts series lie at their own times, and come back", {
  skip_if_not_installed("xts")
  days <- as.Date("2024-01-01") + c(0, 1, 5, 7)
  values <- cbind(a = c(1, NA, 3, 4), b = c(5, 6, NA, 8))
  for (make in list(zoo::zoo, xts::xts)) {
    for (own in list(values, values[, 1], unname(values))) {
      x <- make(own, days)
      expect_identical(std_data(x)$axes$time$values, days)
      expect_identical(mark_gaps(x), make(marked(own), days))
    }
    x <- make(values, days)
    expect_identical(std_data(x)$axes$series$values, c("a", "b"))
    expect_identical(which(std_data(x, weights = make(1:4, days))$weights == 4), c(4L, 8L))
    expect_error(std_data(x, weights = make(1:4, days + 1)), "calls the levels")
  }
  months <- zoo::as.yearmon(2024 + 0:3 / 12)
  expect_equal(std_data(zoo::zoo(1:4, months))$axes$time$coords, 2024 + 0:3 / 12)
})

test_that("a tsibble is read by its index and keys", {
  skip_if_not_installed("tsibble")
  months <- as.Date(c("2024-01-01", "2024-02-01", "2024-04-01"))
  as_series <- function(sales) {
    month <- tsibble::yearmonth(rep(months, 2))
    tsibble::tsibble(month, shop = rep(c("a", "b"), each = 3), sales, key = "shop", index = "month")
  }
  x <- as_series(c(1, NA, 3:6))
  data <- std_data(x)
  expect_identical(lapply(data$axes, `[[`, "values"), list(month = months, shop = c("a", "b")))
  expect_identical(mark_gaps(x), as_series(c(1, -1, 3:6)))
  expect_equal(locate_points(data, x)$month, rep(as.double(months), 2))
  x$cost <- 6:1
  expect_same_grid(std_data(x, "sales"), data)
})

test_that("the places of stations keep their units", {
  skip_if_not_installed("units")
  table <- merge(data.frame(x = sin(1:9), y = cos(1:9)), data.frame(day = 1:3, value = 1))
  table[1:2] <- lapply(table[1:2], units::set_units, "km", mode = "standard")
  data <- std_data(table)
  points <- data.frame(x = units::set_units(500, "m", mode = "standard"), y = 0.2, day = 1)
  expect_equal(locate_points(data, points), locate_points(data, transform(points, x = 0.5)))
})

test_that("a bound with units is converted to those of the values", {
  skip_if_not_installed("units")
  x <- units::set_units(volcano[1:9, 1:7], "m", mode = "standard")
  fit <- std_fit(x, 0.1, upper = units::set_units(0.105, "km", mode = "standard"))
  expect_equal(fit$upper, 105)
})
