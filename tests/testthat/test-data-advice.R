# Each refusal's cure, followed as it is worded, gives what clean data give.

series <- function(t) data.frame(t = t, value = seq_along(t))

# Runs the piece of code that the refusal of `input` quotes and that starts with `start`.
follow_advice <- function(input, start, ...) {
  message <- tryCatch(std_data(input), error = conditionMessage)
  quoted <- strsplit(message, "`", fixed = TRUE)[[1]]
  eval(str2lang(quoted[startsWith(quoted, start)]), list(...))
}

test_that("labels that differ by any kind of space are refused, and the cure joins them", {
  twins <- c("North\u00a0Bay", "North  Bay", "North Bay\u202f", "Nor\u200bth Bay", " North Bay")
  for (twin in c(twins, iconv(twins[1], "UTF-8", "latin1"))) {
    table <- data.frame(site = c("North Bay", twin, "Pond"), t = 1:3, value = 1)
    expect_error(std_data(split(table, 1:3), read = identity), "differ only by spaces")
    table$site <- follow_advice(table, "gsub", labels = table$site)
    expect_identical(std_data(table)$axes$site$values, c("NorthBay", "Pond"))
  }
})

test_that("dates in another order are cured by stating their format", {
  times <- as.POSIXct("2024-02-01 06:30", tz = "UTC") + 0:2 * 42000
  text <- format(times, "%d/%m/%Y %H:%M")
  expect_error(std_data(series(text)), "`format`, such as \"%d/%m/%Y %H:%M\"")
  cured <- as.POSIXct(text, "UTC", format = "%d/%m/%Y %H:%M")
  expect_same_grid(std_data(series(cured)), std_data(series(times)))

  for (days in list(c(20240130, 20240131, 20240207), c(45321, 45322, 45329))) {
    cured <- follow_advice(series(days), "as.Date", x = days)
    expect_equal(std_data(series(cured))$axes$t$values, as.Date("2024-01-30") + c(0, 1, 8))
  }
})

test_that("days that the calendar lacks are named, and can be counted instead", {
  text <- sprintf("2001-%02d-%02d", rep(1:3, each = 30), 1:30)
  expect_error(std_data(series(text)), "\"t\", \"2001-02-29\", \"2001-02-30\" could be")
  counted <- std_data(series(text), coords = list(t = stats::setNames(1:90, text)))
  expect_same_grid(counted, std_data(series(1:90)))
})

test_that("numbers that a reader has spoilt are cured by its arguments", {
  file <- c("t;value", "0,5;1", "1,5;2")
  expect_error(std_data(utils::read.csv(text = file, sep = ";")), "`dec = \",\"`")
  cured <- utils::read.csv(text = file, sep = ";", dec = ",")
  expect_same_grid(std_data(cured), std_data(series(c(0.5, 1.5))))

  for (header in list(c(".5", "1", "1.5"), c("1e-05", "1e-04", "1e-03"))) {
    file <- c(paste(c("t", header), collapse = ","), "1,1,2,3", "2,4,5,6")
    expect_error(std_data(utils::read.csv(text = file)), "`check.names = FALSE`")
    cured <- std_data(utils::read.csv(text = file, check.names = FALSE))
    expect_equal(cured$axes[[2]]$coords, as.double(header))
  }
})

test_that("a table that could be wide is cured in either way that fits it", {
  file <- c("year,a,b,c", "2001,1,2,3", "2003,4,5,NA")
  expect_error(std_data(utils::read.csv(text = file)), "first column names the rows.*every column")
  named <- std_data(utils::read.csv(text = file, row.names = 1))
  expect_equal(named$axes[[1]]$coords, c(2001, 2003))
  expect_identical(std_data(as.matrix(utils::read.csv(text = file)[-1]))$values, named$values)
})

test_that("the modes that a refusal proposes give the grid of the clean table", {
  clean <- merge(data.frame(lon = sin(1:26), lat = cos(1:26)), data.frame(day = 1:4, value = 4:1))
  for (extra in list(letters, 1:104, 1:2)) {
    table <- cbind(extra, clean)
    expect_same_grid(std_data(table, modes = follow_advice(table, "modes =")), std_data(clean))
  }
})

test_that("too sparse a grid gets a cure that suits its form", {
  table <- data.frame(a = factor(1:5000), b = factor(5000:1), value = 1)
  expect_error(std_data(table), "cells: [^.]*\\. A mode of labels.*make a column numeric")
  expect_equal(observed_count(std_data(transform(table, b = 5000:1))), 5000)

  samples <- lapply(1:300, function(i) matrix(i, 2, 2, dimnames = rep(list(1:2 + i / 301), 2)))
  expect_error(std_data(samples), "as a long table")
  rows <- lapply(samples, as.data.frame.table, stringsAsFactors = FALSE)
  long <- cbind(do.call(rbind, rows), sample = rep(1:300, each = 4))
  expect_equal(observed_count(std_data(long, modes = c("Var1", "Var2", "sample"))), 1200)
})

test_that("repeated coordinates are cured as a long table", {
  x <- c("1" = 2, "1" = 4, "2" = 5)
  expect_error(std_data(x), "as a long table")
  expect_equal(c(std_data(data.frame(t = names(x), value = unname(x)))$values), c(3, 5))
})
