# Small data sets of many kinds. Each function returns what `wide_array()` describes.

# `y` is all that the package sees. Only the gaps and the baselines use the rest: which modes are
# really ordered, and whether the columns are variables, whose errors count in their own units.
wide_array <- function(y, ordered, variables = FALSE, spoil = identity) {
  y <- if (is.null(dim(y))) array(c(y), length(y)) else array(c(y), dim(y), dimnames(y))
  list(y = y, ordered = ordered, variables = variables, spoil = spoil)
}

with_noise <- function(x, sd = 0.05) x + rnorm(length(x), sd = sd * stats::sd(x))
smooth_curves <- function(n, count) {
  s <- seq(0, 1, length.out = n)
  replicate(count, sin(runif(1, 2, 9) * s + runif(1, 0, 6)) + runif(1, -1, 1) * s^2)
}
normals <- function(n, count) matrix(rnorm(n * count), n)
labelled <- function(x, mode, prefix = "v") {
  names <- dimnames(x)
  if (is.null(names)) names <- vector("list", length(dim(x)))
  names[[mode]] <- paste0(prefix, seq_len(dim(x)[mode]))
  `dimnames<-`(x, names)
}

# An isotropic Matern field of smoothness `nu`, cut from a larger periodic one.
random_field <- function(n, m, nu, range = 15) {
  waves <- function(k) (2 * pi * pmin(0:(k - 1), k:1) / k)^2
  amplitude <- (2 * nu / range^2 + outer(waves(2 * n), waves(2 * m), "+"))^(-(nu + 1) / 2)
  field <- Re(fft(amplitude * fft(normals(2 * n, 2 * m)), inverse = TRUE))[1:n, 1:m]
  field / sd(field)
}

in_units <- function(n, units) {
  with_noise(tcrossprod(smooth_curves(n, 2), normals(length(units), 2)) + 4) * rep(units, each = n)
}
subject_curves <- function(n, m) with_noise(tcrossprod(normals(n, 2), smooth_curves(m, 2)))

generated_arrays <- list(
  smooth_field = function() wide_array(with_noise(random_field(60, 50, 2.5)), c(TRUE, TRUE)),
  rough_field = function() wide_array(with_noise(random_field(70, 60, 0.5)), c(TRUE, TRUE)),
  slanted_wave = function() {
    wide_array(with_noise(sin(outer(1:60 / 5, 1:50 / runif(1, 4, 8), "-"))), c(TRUE, TRUE))
  },
  edge = function() {
    y <- with_noise(random_field(60, 50, 2) + 3 * (outer(1:60, 1:50 * runif(1, 0.3, 1), "+") > 45))
    wide_array(y, c(TRUE, TRUE))
  },
  trends = function() {
    wide_array(labelled(with_noise(outer(1:70, runif(15, 1, 2)), 0.02), 2), c(TRUE, FALSE))
  },
  narrow_peaks = function() {
    peaks <- sapply(sample(50:1450, 6), function(at) 1 / (1 + ((1:1500 - at) / runif(1, 2, 6))^2))
    wide_array(labelled(with_noise(peaks %*% matrix(runif(48), 6)), 2), c(TRUE, FALSE))
  },
  unnamed_subjects = function() wide_array(subject_curves(800, 24), c(FALSE, TRUE)),
  sorted_subjects = function() {
    y <- subject_curves(800, 24)
    wide_array(y[order(rowMeans(y)), ], c(FALSE, TRUE))
  },
  two_groups = function() {
    y <- subject_curves(700, 24) + outer(rep(0:1, each = 350), smooth_curves(24, 1)[, 1])
    wide_array(y, c(FALSE, TRUE))
  },
  subject_offsets = function() {
    y <- labelled(with_noise(outer(rnorm(120, 0, 3), smooth_curves(30, 1)[, 1], "+"), 0.03), 1)
    wide_array(y, c(FALSE, TRUE))
  },
  units_named = function() {
    wide_array(labelled(in_units(90, 10^runif(8, -3, 4)), 2), c(TRUE, FALSE), TRUE)
  },
  units_numbered = function() {
    wide_array(`colnames<-`(in_units(90, 10^runif(8, -3, 4)), 0:7), c(TRUE, FALSE), TRUE)
  },
  units_in_blocks = function() {
    wide_array(in_units(80, rep(c(1, 1e4), each = 8)), c(TRUE, FALSE), TRUE)
  },
  noisy_sensors = function() {
    y <- tcrossprod(smooth_curves(150, 2), normals(12, 2))
    y <- labelled(y + normals(150, 12) * rep(c(0.03, 0.03, 1), each = 150), 2)
    wide_array(y, c(TRUE, FALSE), TRUE)
  },
  hourly = function() {
    hour <- 1:9000
    cycles <- 3 * sin(2 * pi * hour / 24) + sin(4 * pi * hour / 24 + 1) + sin(2 * pi * hour / 168)
    wide_array(with_noise(cycles + 0.2 * c(arima.sim(list(ar = 0.98), 9000))), TRUE)
  },
  random_walk = function() wide_array(cumsum(rnorm(2000)), TRUE),
  doses = function() {
    dose <- 10^seq(-3, 3, length.out = 340)
    y <- with_noise(sapply(10^runif(6, -2, 2), function(half) dose / (dose + half)), 0.03)
    wide_array(labelled(`rownames<-`(y, dose), 2), c(TRUE, FALSE))
  },
  skewed_field = function() {
    wide_array(exp(with_noise(random_field(60, 50, 1.5), 0.1)), c(TRUE, TRUE))
  },
  counts = function() {
    wide_array(array(rpois(3000, exp(1.5 + random_field(60, 50, 2))), c(60, 50)), c(TRUE, TRUE))
  },
  many_labels = function() {
    y <- labelled(labelled(with_noise(tcrossprod(normals(330, 4), normals(310, 4)), 0.2), 1), 2)
    wide_array(y, c(FALSE, FALSE))
  },
  jumpy_cube = function() {
    y <- replicate(14, random_field(30, 24, 1.5) * 0.3 + rnorm(1, 0, 2))
    y <- y + c(random_field(30, 24, 0.5))
    wide_array(with_noise(y, 0.02), c(TRUE, TRUE, FALSE))
  },
  one_bad_reading = function() {
    spoil <- function(x) replace(x, which(!is.na(x))[sum(!is.na(x)) %/% 2], -9999)
    wide_array(with_noise(random_field(50, 40, 2.5)), c(TRUE, TRUE), spoil = spoil)
  }
)

by_subject <- function(data, value, time, subject) {
  tapply(data[[value]], list(data[[time]], paste0("s", data[[subject]])), mean)
}
as_variables <- function(data, ordered) wide_array(as.matrix(data), c(ordered, FALSE), TRUE)

real_arrays <- list(
  volcano = function() wide_array(datasets::volcano, c(TRUE, TRUE)),
  co2 = function() wide_array(datasets::co2, TRUE),
  air_passengers = function() wide_array(datasets::AirPassengers, TRUE),
  nottingham = function() wide_array(datasets::nottem, TRUE),
  sunspots = function() wide_array(datasets::sunspot.year, TRUE),
  residents = function() wide_array(datasets::austres, TRUE),
  stocks = function() as_variables(unclass(datasets::EuStockMarkets), TRUE),
  seatbelts = function() as_variables(unclass(datasets::Seatbelts)[, 1:7], TRUE),
  air_quality = function() as_variables(`rownames<-`(datasets::airquality[1:4], NULL), TRUE),
  states = function() as_variables(datasets::state.x77, FALSE),
  judges = function() as_variables(datasets::USJudgeRatings, FALSE),
  iris = function() as_variables(datasets::iris[1:4], FALSE),
  chicks = function() {
    wide_array(by_subject(datasets::ChickWeight, "weight", "Time", "Chick"), c(TRUE, FALSE))
  }
)
