test_that("a long table gives its array, whatever the order or absence of rows", {
  x <- small_spectrum()
  long <- long_table(x)[c(30:16, 1:15), ]
  data <- std_data(long, "y")
  expect_same_grid(data, std_data(x))
  expect_same_grid(std_data(stats::na.omit(long), modes = 1:2), std_data(x))
  expect_same_grid(std_data(long, 3, c("excitation", "emission")), std_data(t(x)))
  expect_same_grid(std_data(as.data.frame.table(x, stringsAsFactors = FALSE)), std_data(x))
  expect_identical(shape_output(data, data$values), long$y)
  expect_identical(mark_gaps(long, "y"), transform(long, y = marked(y)))
})

test_that("columns keep their meaning", {
  days <- as.Date("2024-03-01") + c(2, 0)
  times <- as.POSIXct("2024-03-01 12:00", tz = "America/Denver") + c(0, 3600)
  long <- expand.grid(
    dose = factor(c(10, 5), c(10, 5, 1)), subject = c(1e5, 7), day = days, time = times,
    text = format(days), site = c("b", "B"), stringsAsFactors = FALSE
  )
  expect_identical(lapply(std_data(cbind(long, value = 1))$axes, `[[`, "values"), list(
    dose = c("10", "5"), subject = c("7", "100000"), day = rev(days), time = times,
    text = rev(days), site = c("B", "b")
  ))
})

test_that("whole numbers are subjects if their column, or the user, says so", {
  long <- cbind(expand.grid(subject = 1:3, time = 1:4), value = 1:12)
  clean <- std_data(transform(long, subject = factor(subject)))
  expect_same_grid(std_data(long), clean)
  expect_same_grid(std_data(stats::setNames(long, c("who", "t", "value")), labels = "who"), clean)
  expect_identical(std_data(long, coords = list(subject = 1:3))$axes$subject$kind, "ordered")
})

test_that("coordinates for a column of text must be named", {
  long <- data.frame(month = c("Jan", "Feb", "Mar"), value = 1:3)
  expect_error(std_data(long, coords = list(month = 1:3)), "named by level")
  data <- std_data(long, coords = list(month = c(Jan = 1, Feb = 2, Mar = 3)))
  expect_equal(data$axes$month$coords, as.vector(data$values))
})

test_that("repeated rows keep their weighted sum of squares about any value", {
  long <- data.frame(t = c(2, 1, 2, 2, 0.1 + 0.2, 0.3, 1), value = 1e9 + c(1, 5, 2, 6, 3, 4, NA))
  weights <- c(1, 2, 3, 0.5, 1, 0, 1)
  data <- std_data(long, weights = weights)
  guess <- 1e9 + c(1, 2, 3)
  expect_equal(
    sum(data$scatter + data$weights * (data$values - guess)^2),
    sum(weights * (long$value - shape_output(data, guess))^2, na.rm = TRUE),
    tolerance = 1e-6
  )
  expect_equal(as.vector(data$weights), c(1, 2, 4.5))
  expect_identical(mark_gaps(long, weights = weights)$value, c(long$value[1:5], -1, -1))
  expect_identical(std_data(std_data(long), weights = weights), data)
  expect_error(std_data(long, exclude = 1:7 == 1), "`exclude` differs between rows")
})

test_that("arguments with a value per row follow the rows", {
  long <- long_table(small_spectrum())[30:1, ]
  data <- std_data(long, "y", exclude = long$emission == 304, weights = long$excitation)
  clean <- std_data(small_spectrum(), exclude = 1:6 == 3, weights = c(250, 252.5, 255, 260, 275))
  fields <- c("values", "weights", "exclude")
  expect_identical(data[fields], clean[fields])
})

test_that("columns that are not modes are named", {
  long <- long_table(small_spectrum())
  extras <- list(X = 1:30, noise = sin(1:30), band = long$emission > 305, ev = 1240 / long$emission)
  for (name in names(extras)) {
    wider <- cbind(long, extras[name])
    expect_error(std_data(wider, "y"), paste0("grid without \"", name, "\".*\"emission\""))
    expect_same_grid(std_data(wider, "y", 1:2), std_data(long, "y"))
  }
  expect_error(std_data(ChickWeight, "weight"), "grid without \"Diet\"")
  expect_error(std_data(cbind(long, note = NA), "y"), "\"note\" is empty in row 1")
  expect_error(std_data(long, "z"), "`value` refers to \"z\".*no such column")
  expect_error(std_data(long, "y", 1:3), "not the column `value`")
})

test_that("blank rows are kept out of the grid, and near-twin labels refused", {
  long <- data.frame(site = c("a", "", "b"), t = c(1, NA, 2), value = c(1, NA, 2))
  expect_identical(dim(std_data(long)$values), c(2L, 2L))
  expect_identical(mark_gaps(long), long)
  expect_error(std_data(data.frame(site = c("a", "a "), value = 1:2)), "differ only by spaces")
})

test_that("a grid far larger than its data is refused before it is made", {
  labelled <- data.frame(a = factor(1:5000), b = factor(5000:1), value = 1)
  expect_error(std_data(labelled), "5000 values.*2.5e\\+07 cells")
  samples <- lapply(1:300, function(i) matrix(1, 2, 2, dimnames = rep(list(1:2 + i / 301), 2)))
  expect_error(std_data(samples), "would need a grid")
})

test_that("a spectrum survives a CSV file", {
  x <- small_spectrum()
  path <- withr::local_tempfile()
  utils::write.csv(x, path)
  for (check in c(TRUE, FALSE)) {
    for (row_names in list(1, NULL)) {
      wide <- utils::read.csv(path, row.names = row_names, check.names = check)
      expect_same_grid(std_data(wide), std_data(x))
      expect_equal(mark_gaps(wide), marked(wide))
    }
  }
  utils::write.csv2(x, path)
  expect_same_grid(std_data(utils::read.csv2(path, row.names = 1)), std_data(x))
  expect_error(std_data(utils::read.csv(path, sep = ";", row.names = 1)), "holds text.*`dec`")
  utils::write.csv(long_table(x), path)
  expect_same_grid(std_data(utils::read.csv(path, row.names = 1), "y"), std_data(x))
  expect_error(std_data(utils::read.csv(path), "y"), "grid without \"X\"")
})

test_that("a spreadsheet's habits are tolerated or named", {
  wide <- c("nm,250,252.5,255", "300,1,2,", "302,4,5,6")
  long <- c("em,ex,value", "300,250,1", "302,250,4", "300,255,", "302,255,6")
  read_wide_csv <- function(lines) std_data(utils::read.csv(text = lines, row.names = 1))
  read_long_csv <- function(lines) std_data(utils::read.csv(text = lines))
  expect_same_grid(read_wide_csv(paste0(wide, ",,")), read_wide_csv(wide))
  expect_same_grid(read_long_csv(c(paste0(long, ","), ",,,")), read_long_csv(long))
  expect_error(read_wide_csv(c(wide, "Total,5,7,6")), "\"Total\" cannot be read")
  expect_error(read_wide_csv(c("Title,,,", wide)), "\"nm\" cannot be read")
  expect_error(read_long_csv(append(long, "nm,nm,", 1)), "\"nm\" cannot be read")
  expect_error(read_wide_csv(chartr(",", ";", wide)), "`sep`")
  expect_error(read_long_csv(chartr(",", ";", long)), "`sep`")
})

test_that("a long table is never taken for a wide one", {
  long <- long_table(small_spectrum())
  scattered <- data.frame(a = sin(1:9), b = cos(1:9), y = 1:9)
  tables <- list(
    long, long[-4, ], long[30:1, ], long[c(1, 1:30), ], long[6:1, -2], long[7:12, ], scattered[-4, ]
  )
  for (table in tables) {
    expect_error(std_data(table), "not clear how to read.*`value`")
  }
  series <- utils::read.csv(text = "year,a,b,c\n2001,1,2,3\n2003,4,5,NA", row.names = 1)
  expect_same_grid(std_data(series), std_data(as.matrix(series)))
})

test_that("tibbles come back as tibbles", {
  skip_if_not_installed("tibble")
  x <- small_spectrum()
  long <- tibble::as_tibble(long_table(x))
  expect_identical(mark_gaps(long, "y"), marked(long))
  wide <- tibble::as_tibble(x, rownames = "emission")
  expect_same_grid(std_data(wide), std_data(x))
  expect_identical(mark_gaps(wide), marked(wide))
})

test_that("what is constant within a subject is offered as a covariate, never as a mode", {
  advice <- "`covariates = \"Diet\"`, or left out with `modes = c\\(\"Time\", \"Chick\"\\)`\\.$"
  expect_error(std_data(ChickWeight, "weight"), advice)
  visits <- data.frame(age = rep(30 + 1:20, each = 3), id = rep(1:20, each = 3), t = sin(1:60))
  expect_error(std_data(cbind(visits, value = 1)), "`covariates = \"age\"`.*\"id\", \"t\"")
  named <- merge(data.frame(name = letters, lon = sin(1:26), lat = cos(1:26)), list(day = 1:4))
  expect_error(std_data(cbind(named, value = 1)), "`modes = c\\(\"lon\", \"lat\", \"day\"\\)`\\.$")
})

test_that("a wide table's blank rows are left out, and left blank", {
  wide <- c("day,250,252.5,255", "2024-01-01,1,2,", "2024-01-03,4,5,6")
  spaced <- utils::read.csv(text = c(append(wide, "  ,,,", 2), ",,,", ",,,"))
  expect_same_grid(std_data(spaced), std_data(utils::read.csv(text = wide)))
  expect_identical(mark_gaps(spaced)$X255, c(-1, NA, 6, NA, NA))
})

test_that("labels are found without the spaces that follow a file's separators", {
  data <- std_data(utils::read.csv(text = c("t, site, value", "1, Pond, 2", "2, Inlet, 3")))
  expect_identical(locate_points(data, data.frame(t = 1, site = "Pond"))$site, 2)
  expect_error(std_data(c("\u22121", "2")), "holds text, such as")
})
