test_that("numbers are coordinates in the order given, however read.csv() spelt them", {
  for (numbers in list(c(275, 260, 254), c(254, 250, 275, 252.5), c(-10, -2.5, 0, 5), 1:4)) {
    expect_equal(axis_of(as.character(numbers))$coords, numbers)
    expect_equal(axis_of(make.names(numbers))$coords, numbers)
    expect_equal(axis_of(paste(numbers, "nm"))$coords, numbers)
    expect_equal(axis_of(make.names(paste(numbers, "nm")))$coords, numbers)
  }
  tenths <- seq(250, 252, 0.1)
  expect_equal(axis_of(make.names(tenths))$coords, tenths)
  expect_equal(axis_of(make.names(c(-113.8, -111.3)))$coords, c(-113.8, -111.3))
  expect_equal(axis_of(c(" 1", "1e+05", ".5"))$coords, c(1, 1e5, 0.5))
})

test_that("names that read.csv() has made ambiguous are refused", {
  header <- function(...) make.names(c(...), unique = TRUE)
  expect_error(axis_of(header(".5", "1", "1.5")), "X.5.*negative number or for a fraction")
  expect_error(axis_of(header("0", ".5", "1")), "check.names = FALSE")
  expect_error(axis_of(header(250, 252, 252, 254)), "X252.1.*repeated column")
  expect_error(axis_of(header("998", "1,000", "1,002")), "thousands separator")
  expect_error(axis_of(header(1e-5, 1e-4)), "exponent")
})

test_that("dates and times count in days", {
  days <- as.Date("2024-01-30") + c(0, 1, 5)
  for (text in list(format(days), make.names(days), format(days, "%Y/%m/%d"))) {
    expect_identical(axis_of(text)$values, days)
  }
  expect_equal(diff(axis_of(c("2023-11", "2023-12", "2024-01"))$coords), c(30, 31))
  expect_equal(diff(axis_of(make.names(c("2023-11", "2023-12", "2024-01")))$coords), c(30, 31))
  times <- c("2024-01-01", "2024-01-01 06:00", "2024-01-01T18:00:00")
  expect_equal(diff(axis_of(times)$coords), c(0.25, 0.5))
  expect_equal(diff(axis_of(make.names(times))$coords), c(0.25, 0.5))
})

test_that("coordinates in an unclear notation do not pass for labels", {
  expect_error(axis_of(c("01/02/2024", "02/02/2024")), "01/02/2024.*as.Date")
  expect_error(axis_of(c("1 Feb 2024", "2 Feb 2024")), "could be a date")
  expect_error(axis_of(c("Jan-24", "Feb-24")), "could be a date")
  expect_error(axis_of(c("2024-02-28", "2024-02-30")), "could be a date")
  expect_error(axis_of(c("250", "252,5")), "252,5.*decimal comma")
  expect_error(axis_of(c("250", "252", "254", "Total")), "\"Total\" cannot be read")
  expect_identical(axis_of(c("250", "252", "254", "Total"), labels = "m")$kind, "label")
  expect_equal(axis_of(c("250", "252,5"), coords = list(c(250, 252.5)))$coords, c(250, 252.5))
})

test_that("other text is labels, kept exactly", {
  latin1 <- iconv("Z\u00fcrich", "UTF-8", "latin1")
  labels <- list(c("s1", "s2"), c("0x1A", "Inf"), c("0-4", "5-9"), c("X", "Y"), c(latin1, "%s"))
  for (text in labels) {
    axis <- axis_of(text)
    expect_identical(axis$kind, "label")
    expect_identical(axis$values, text)
  }
})

test_that("station numbers are labels, or refused when nothing says what they are", {
  expect_identical(axis_of(c("028468", "050109", "050114"))$kind, "label")
  expect_identical(axis_of(c("X028468", "X050109", "X050114"))$kind, "label")
  stations <- c("72469", "72476", "94017")
  for (name in c("station", "Station.No", "wmoID", "site_code")) {
    expect_identical(axis_of(stations, name)$values, stations)
  }
  expect_error(axis_of(stations), "could be identifiers.*labels = \"m\"")
  expect_error(axis_of(c("20240130", "20240131", "20240201")), "dates")
  expect_equal(axis_of(stations, coords = list(m = c(3, 1, 2)))$coords, c(3, 1, 2))
})

test_that("padded and large numbers that measure something stay coordinates", {
  expect_equal(axis_of(c("01", "02", "12"))$coords, c(1, 2, 12))
  expect_equal(axis_of(c("001", "017", "033"))$coords, c(1, 17, 33))
  expect_equal(axis_of(c("10000", "12500", "40000"))$coords, c(10000, 12500, 40000))
  expect_equal(axis_of(c("1", "2", "7"), "sample_time")$coords, c(1, 2, 7))
  expect_equal(axis_of(c("1", "2", "7"), "grid")$coords, c(1, 2, 7))
})

test_that("coordinates must be distinct, finite and one per level", {
  expect_error(axis_of(c("250", "252", "250.0")), "coordinate 250 more than once")
  expect_error(axis_of(c("a", "b"), coords = list(c(1, 1))), "more than once")
  expect_error(axis_of(c("a", "b"), coords = list(c(1, NA))), "finite")
  expect_error(axis_of(c("a", "b"), coords = list(1:3)), "each of its 2 levels")
  expect_error(axis_of(c("a", "b"), coords = list(c(TRUE, FALSE))), "numbers, dates or times")
  expect_error(axis_of(c("a", "b"), coords = 1:2), "must be a list")
  expect_error(axis_of(c("a", "b"), coords = list(1:2), labels = 1), "both")
  expect_equal(axis_of(c("a", "b"), coords = list(c(b = 7, a = 3)))$coords, c(3, 7))
})

test_that("modes are found by name or position, never by a guess", {
  axes <- std_data(small_spectrum())$axes
  expect_identical(mode_index(c("excitation", "emission"), axes, "a"), 2:1)
  expect_identical(per_mode(c(excitation = 1), axes, "a"), list(emission = NULL, excitation = 1))
  expect_identical(per_mode(list(NULL, 1), axes, "a"), list(emission = NULL, excitation = 1))
  expect_error(per_mode(list(emision = 1), axes, "grid"), "`grid`.*\"emision\".*\"emission\"")
  expect_error(per_mode(1, axes, "deriv"), "`deriv` must name its modes")
  expect_error(per_mode(list(excitation = 1, 2), axes, "a"), "twice")
  expect_error(mode_index(1.5, axes, "a"), "no such mode")
  expect_error(mode_index(TRUE, axes, "a"), "names or positions")
})

test_that("points are matched to modes by name", {
  data <- std_data(small_spectrum())
  expected <- list(emission = c(301, 305), excitation = c(251, 270))
  points <- data.frame(note = "a", excitation = c(251, 270), emission = c(301, 305))
  expect_identical(locate_points(data, points), expected)
  expect_identical(locate_points(data, as.matrix(points[-1])), expected)
  expect_identical(locate_points(data, unname(as.matrix(points[3:2]))), expected)
  expect_identical(locate_points(data, data.frame(lapply(points, factor))), expected)
  expect_error(locate_points(data, data.frame(em = 1, ex = 2)), "column called \"emission\"")
  expect_error(locate_points(data, cbind(1, 2, 3)), "column called")
  expect_error(locate_points(data, cbind(NA, 2)), "missing value")
  expect_error(locate_points(data, expected), "use `grid`")
  expect_identical(locate_points(std_data(1:3), 1.5), list(mode1 = 1.5, mode2 = 1))
})

test_that("labels are looked up as text, or as the numbers they spell", {
  axis <- axis_of(c("100000", "028468", "7"), labels = 1)
  expect_identical(axis_coords(axis, factor(c("7", "028468")), "a"), c(3, 2))
  expect_identical(axis_coords(axis, c(1e5, 28468), "a"), c(1, 2))
  expect_error(axis_coords(axis, 2, "newdata"), "`newdata`.*\"2\", which the data do not have")
  expect_error(axis_coords(axis_of(c("a", "b", "a")), "a", "grid"), "more than one level")
})

test_that("times are located in the right zone and unit", {
  noon <- as.POSIXct("2024-06-01 12:00", tz = "Asia/Tokyo")
  instants <- axis_of(c("a", "b"), coords = list(noon + c(0, 3600)))
  for (same in list(noon, "2024-06-01 12:00", "2024-06-01T03:00Z", as.POSIXlt(noon, "UTC"))) {
    expect_identical(axis_coords(instants, same, "a"), instants$coords[1])
  }
  expect_equal(axis_coords(instants, as.Date("2024-06-01"), "a"), instants$coords[1] - 0.5)
  clock <- axis_of(c("2024-06-01 12:00", "2024-06-01 13:00"))
  expect_identical(axis_coords(clock, noon, "a"), clock$coords[1])
  hours <- axis_of(c("a", "b"), coords = list(as.difftime(1:2, units = "hours")))
  expect_identical(axis_coords(hours, as.difftime(90, units = "mins"), "a"), 1.5)
  expect_error(axis_coords(axis_of(c("1", "2")), noon, "a"), "takes finite numbers")
})

test_that("a grid moves only the modes it names", {
  data <- std_data(matrix(1:4, 2, dimnames = list(day = c("2024-01-01", "2024-01-09"), s = 1:2)))
  moved <- locate_grid(data, list(day = "2024-01-03"))
  expect_identical(moved$day$values, as.Date("2024-01-03"))
  expect_identical(moved$s, data$axes$s)
  expect_error(locate_grid(data, list(s = numeric())), "empty")
})

test_that("times with an offset from UTC are instants, also as the clocks change", {
  times <- as.POSIXct("2023-10-28 22:00", tz = "UTC") + 3600 * 0:4
  for (zone in c("Europe/Berlin", "America/St_Johns")) {
    text <- format(times, "%Y-%m-%dT%H:%M:%S%z", tz = zone)
    for (spelt in list(text, sub("(..)$", ":\\1", text), sub("T(.{8})", " \\1 ", text))) {
      axis <- axis_of(spelt)
      expect_equal(axis$values, times)
      expect_identical(axis_coords(axis, as.POSIXlt(times, zone), "a"), axis$coords)
      expect_identical(axis_coords(axis, spelt, "a"), axis$coords)
    }
  }
  expect_equal(axis_of(c("2023-10-29 00:00+02", "2023-10-28 23:00 UTC"))$values, times[1:2])
  expect_error(axis_of(c("2023-10-29 00:00+02", "2023-10-29 01:00")), "no time zone")
  expect_error(axis_of(make.names(text)), "sign of its offset")
})

test_that("typeset spaces and minus signs are read as plain ones", {
  expect_equal(axis_of(c("\u22125\u00a0nm", "\u22122 nm", "1\u202fnm"))$coords, c(-5, -2, 1))
})
