# Awkward data, from input to prediction. Each case is held to its clean form or to the truth.

surface <- function(emission, excitation) {
  exp(-((emission - 350) / 40)^2) * (2 + cos((excitation - 250) / 15))
}

spectrum <- function(emission = seq(300, 399, 3), excitation = c(250, 252.5, 254, 260, 275)) {
  x <- outer(emission, excitation, surface)
  dimnames(x) <- list(emission = emission, excitation = excitation)
  x
}

with_gaps <- function(x) replace(x, seq(3, length(x), 7), NA)

with_noise <- function(x, sd = 0.005, seed = 1) {
  x + withr::with_seed(seed, stats::rnorm(length(x), sd = sd))
}

tight_fit <- function(x, lambda = 1e-3, mu = 1e-4, ...) {
  std_fit(x, lambda, mu, ..., control = std_control(tol = 1e-9))
}

expect_close <- function(object, expected, within = 1e-3) {
  testthat::expect_length(object, length(expected))
  testthat::expect_lt(max(abs(as.vector(object) - as.vector(expected))), within)
}

test_that("descending and shuffled axes give the fit of sorted ones", {
  x <- with_gaps(spectrum())
  clean <- tight_fit(x)
  points <- data.frame(excitation = c(251, 270), emission = c(350, 301))
  for (rows in list(34:1, order(sin(1:34)))) {
    mixed <- x[rows, c(4, 1, 5, 3, 2)]
    fit <- tight_fit(mixed)
    expect_identical(dimnames(predict(fit)), dimnames(mixed))
    expect_close(predict(fit)[rownames(x), colnames(x)], predict(clean))
    expect_close(predict(fit, points), predict(clean, points[2:1]))
  }
})

test_that("an uneven axis is used as it is spaced, also between its points", {
  fit <- tight_fit(spectrum(excitation = c(250, 252, 254, 260, 266, 275)), 1e-4, 1e-6)
  at <- list(emission = c(350, 351.5), excitation = c(253, 257))
  expect_close(predict(fit, grid = at), outer(at$emission, at$excitation, surface), 0.03)
  expect_close(predict(fit, data.frame(emission = 350, excitation = 254)), surface(350, 254), 0.01)
})

test_that("every form of one spectrum gives one fit", {
  x <- with_gaps(spectrum())
  clean <- predict(tight_fit(x))
  wide <- utils::read.csv(text = utils::capture.output(utils::write.csv(x)), row.names = 1)
  expect_close(predict(tight_fit(wide)), clean, 1e-6)
  long <- long_table(x)
  rows <- order(cos(seq_along(x)))
  fit <- tight_fit(cbind(long, batch = "b")[rows, ], value = "y", modes = names(dimnames(x)))
  expect_close(predict(fit), clean[rows], 1e-6)
  expect_equal(residuals(fit), long$y[rows] - fitted(fit))
  expect_close(predict(tight_fit(unname(x), coords = lapply(dimnames(x), as.double))), clean, 1e-6)
})

test_that("repeated rows count as the observations they are", {
  long <- long_table(with_gaps(spectrum()))
  twice <- rbind(transform(long, y = y + 0.1), transform(long, y = y - 0.1))
  fit <- tight_fit(twice, value = "y")
  once <- tight_fit(long, value = "y")
  expect_close(predict(fit), rep(predict(once), 2))
  expect_equal(fit$objective, once$objective + 0.1^2 / 2, tolerance = 1e-6)
  seen <- !is.na(twice$y)
  expect_identical(std_impute(fit)$y[seen], twice$y[seen])
})

test_that("station numbers and subject numbers are not smoothed over", {
  x <- with_gaps(spectrum())
  clean <- predict(tight_fit(`colnames<-`(x, letters[1:5])))
  colnames(x) <- c("028468", "050109", "050114", "050125", "057936")
  expect_close(predict(tight_fit(x)), clean, 1e-6)
  long <- data.frame(time = seq(300, 399, 3), subject = rep(1:5, each = 34), value = c(x))
  expect_close(predict(tight_fit(long)), clean, 1e-6)
})

test_that("two small spectra with offset axes are each read at their own wavelengths", {
  excitation <- c(250, 255, 260, 265)
  x <- list(
    a = spectrum(seq(320, 340, 5), excitation), b = 2 * spectrum(seq(321, 341, 5), excitation)
  )
  gappy <- x
  gappy$b[3, 2] <- NA
  fit <- tight_fit(gappy, 1e-4, 1e-6)
  filled <- std_impute(fit)
  expect_identical(filled$a, x$a)
  expect_identical(dimnames(filled$b), dimnames(x$b))
  expect_close(filled$b, x$b, 0.1)
  between <- predict(fit, data.frame(emission = 331, excitation = 255, sample = "a"))
  expect_close(between, surface(331, 255), 0.05)
})

test_that("short modes, oversized bases and plain vectors are fitted", {
  for (extent in 1:3) {
    x <- spectrum(excitation = 250 + 2 * seq_len(extent))
    for (basis in list(NULL, basis_cosine(50, decay = 2))) {
      filled <- std_impute(tight_fit(replace(x, 10, NA), 1e-4, 1e-6, basis = basis))
      expect_identical(dimnames(filled), dimnames(x))
      expect_close(filled, x, 0.05)
    }
  }
  curve <- spectrum()[, 1]
  fit <- tight_fit(replace(curve, 10, NA), 1e-4, 1e-6)
  expect_named(std_impute(fit), names(curve))
  expect_close(std_impute(fit), curve, 0.02)
  expect_close(predict(fit, 350), surface(350, 250), 0.02)
})

test_that("NaN is missing and zero is not", {
  x <- with_gaps(spectrum())
  expect_identical(std_impute(tight_fit(replace(x, 3, NaN))), std_impute(tight_fit(x)))
  x[1:12, ] <- 0
  fit <- tight_fit(x)
  expect_identical(nobs(fit), sum(!is.na(x)))
  expect_close(predict(fit)[1:8, ], x[1:8, ], 0.1)
  expect_error(tight_fit(replace(x, 1, Inf)), "infinite value at emission = 300")
})

test_that("a constant array, or a single observation, gives that constant", {
  for (x in list(with_gaps(matrix(7, 6, 5)), replace(matrix(NA, 6, 5), 8, 7))) {
    fit <- std_fit(x, 0.1)
    expect_true(fit$converged)
    expect_equal(std_impute(fit), matrix(7, 6, 5))
  }
  expect_equal(std_impute(std_fit(with_gaps(matrix(0, 6, 5)), 0.1, scale = TRUE)), matrix(0, 6, 5))
  expect_error(std_fit(matrix(NA, 6, 5), 0.1), "no observed value")
})

test_that("a lost column, a lost step and a late start are filled from their neighbours", {
  truth <- outer(spectrum(excitation = seq(250, 280, 3)), c(a = 1, b = 0.8, c = 1.3, d = 0.6))
  x <- truth
  x[, 5, "a"] <- NA
  x[20, , ] <- NA
  x[1:10, , "b"] <- NA
  expect_close(std_impute(std_fit(x, 1e-4)), truth, 0.15)
})

test_that("land stays empty, and what is stored there has no effect", {
  x <- with_gaps(outer(spectrum(), 1:3))
  land <- row(spectrum()) < 8 & col(spectrum()) < 3
  filled <- std_impute(std_fit(replace(x, land, NA), 1e-3, exclude = land))
  expect_identical(which(is.na(filled)), which(rep(land, 3)))
  expect_identical(std_impute(std_fit(replace(x, land, -9999), 1e-3, exclude = land)), filled)
})

test_that("variables in other units give the same fit in those units", {
  x <- with_gaps(spectrum())
  colnames(x) <- letters[1:5]
  units <- rep(10^c(-4, 0, 2, 4, 5), each = nrow(x))
  fit_of <- function(x) predict(tight_fit(x, center = "excitation", scale = "excitation"))
  expect_close(fit_of((x + 5) * units) / units - 5, fit_of(x))
})

test_that("tiny, huge and offset values give the same fit, rescaled", {
  x <- with_gaps(spectrum())
  clean <- predict(tight_fit(x))
  for (unit in c(1e-12, 1e12)) expect_close(predict(tight_fit(x * unit, 1e-3 * unit)) / unit, clean)
  expect_close(predict(tight_fit(x + 1e9)) - 1e9, clean)
  for (unit in c(1e-12, 1e12)) {
    coords <- lapply(dimnames(x), function(text) unit * as.double(text))
    expect_close(predict(tight_fit(x, coords = coords)), clean)
  }
})

test_that("where nothing is known the answer is NA, with the reason", {
  x <- spectrum()
  colnames(x) <- letters[1:5]
  x[, "c"] <- NA
  fit <- std_fit(x, 1e-3)
  expect_warning(filled <- std_impute(fit), "no observation at \"c\"")
  expect_identical(filled, x)
  points <- data.frame(emission = c(350, 500), excitation = "a")
  expect_warning(values <- predict(fit, points, deriv = c(emission = 1)), "outside")
  expect_identical(is.na(values), c(FALSE, TRUE))
})

test_that("misspelt names and unseen labels are errors", {
  x <- spectrum()
  colnames(x) <- letters[1:5]
  fit <- std_fit(x, 1e-3)
  expect_error(predict(fit, data.frame(emission = 350, excitation = "z")), "\"z\"")
  expect_error(predict(fit, data.frame(emision = 350, excitation = "a")), "\"emision\"")
  expect_error(predict(fit, grid = list(emision = 350)), "\"emision\"")
  expect_error(predict(fit, new_data = data.frame(emission = 350)), "\"new_data\"")
  expect_error(std_fit(x, 1e-3, wieghts = 1), "\"wieghts\"")
  expect_error(std_fit(x, 1e-3, basis = list(emision = basis_cosine())), "\"emision\"")
})

test_that("pictures of a shuffled array are those of the sorted one", {
  x <- with_gaps(spectrum())
  picture <- function(x) fit_picture(tight_fit(x), "slices")
  expect_equal(picture(x[34:1, c(4, 1, 5, 3, 2)]), picture(x), tolerance = 1e-3)
})

test_that("tuning copes with the smallest and the dullest data", {
  for (x in list(with_gaps(matrix(7, 6, 5)), replace(matrix(NA, 6, 5), 8, 7), c(7, NA))) {
    expect_equal(std_impute(std_cv(x)), replace(x, TRUE, 7))
  }
  for (extent in 1:3) {
    x <- spectrum(excitation = 250 + 2 * seq_len(extent))
    expect_close(std_impute(std_cv(replace(with_noise(x), 10, NA))), x, 0.05)
  }
  curve <- spectrum()[, 1]
  expect_close(std_impute(std_cv(replace(curve, 10, NA))), curve, 0.05)
})

test_that("a long gap at the end of a seasonal series is filled within reason", {
  for (seed in 1:3) {
    month <- 1:120
    truth <- outer(sin(2 * pi * month / 12) + month / 200, c(a = 1, b = 2, c = 1.5))
    x <- with_noise(truth, 0.1, seed)
    x[month > 84, ] <- NA
    for (series in list(x, x[, "a"])) {
      limits <- range(series, na.rm = TRUE)
      beyond <- c(-1, 1) * (range(std_impute(std_cv(series))) - limits)
      expect_lte(max(beyond), diff(limits) / 4)
    }
  }
})

test_that("tuning fills each variable well, whatever its units", {
  truth <- outer(spectrum(), c(pressure = 1, ozone = 1, wind = 1)) + rep(c(0, 1, 3), each = 170)
  units <- rep(c(1e5, 1e-7, 1), each = 170)
  expect_close(std_impute(std_cv(with_gaps(with_noise(truth)) * units)) / units, truth, 0.1)
})

test_that("tuning gives the same fit for rescaled values and reordered axes", {
  x <- with_gaps(with_noise(spectrum(), 0.05))
  clean <- predict(std_cv(x))
  for (unit in c(1e-12, 1e12)) expect_close(predict(std_cv(x * unit)) / unit, clean)
  expect_close(predict(std_cv(x + 1e9)) - 1e9, clean)
  mixed <- predict(std_cv(x[order(sin(1:34)), 5:1]))
  expect_close(mixed[rownames(x), colnames(x)], clean, 0.05)
})
