# std_cv(x) on kinds of data and of gaps that one smooth low-rank model gets wrong.

fill_error <- function(x, truth, ..., where = is.na(x)) {
  root_mean_square((predict(std_cv(x, ...)) - truth)[where])
}

line_error <- function(x, truth) {
  lines <- apply(as.matrix(x), 2, function(y) approx(seq_along(y), y, seq_along(y), rule = 2)$y)
  root_mean_square((lines - truth)[is.na(x)])
}

observe <- function(truth, sd, missing) {
  with_seed(5, replace(truth + rnorm(length(truth), sd = sd), runif(length(truth)) < missing, NA))
}

low_rank <- function(rows, columns, rank = 2) {
  with_seed(1, tcrossprod(matrix(rnorm(rows * rank), rows), matrix(rnorm(columns * rank), columns)))
}

test_that("regular gaps are interpolated", {
  expect_lt(max(abs(std_impute(std_cv(replace(1:41, 2 * 1:20, NA))) - 1:41)), 0.1)
  x <- replace(volcano[1:43, 1:30], row(volcano[1:43, 1:30]) %% 3 != 1, NA)
  expect_lt(fill_error(x, volcano[1:43, 1:30]), line_error(x, volcano[1:43, 1:30]))
})

test_that("a wave seen at every fourth level is not taken for its aliases", {
  truth <- outer(1:80, 1:30, function(i, j) sin((i - 1.3 * j) / 3))
  x <- replace(observe(truth, 0.1, 0), row(truth) %% 4 != 1, NA)
  expect_lt(fill_error(x, truth), line_error(x, truth))
})

test_that("a floor under the signal does not cut noise out of the intervals", {
  truth <- outer(pmax(sin(1:40 / 4), 0), pmax(cos(1:30 / 5), 0))
  measured <- observe(truth, 0.02, 0)
  x <- observe(truth, 0.02, 0.3)
  band <- predict(std_cv(x), interval = "prediction", level = 0.9)
  expect_equal(min(band$fit), 0)
  expect_gt(mean((band$lwr <= measured & measured <= band$upr)[is.na(x)]), 0.8)
})

test_that("a long series keeps its daily cycle across an outage, and print() names it", {
  hours <- seq_len(24 * 100)
  truth <- sin(2 * pi * hours / 24) + sin(hours / 300)
  x <- replace(observe(truth, 0.1, 0.1), 1000:1060, NA)
  cv <- std_cv(x)
  expect_lt(root_mean_square((predict(cv) - truth)[1000:1060]), 0.1)
  expect_output(print(cv), "cycles of (24|23[.]9)")
})

test_that("the error has no cliffs", {
  sizes <- rep(10^(1:10 %% 3), each = 120)
  truth <- low_rank(120, 10)
  x <- observe(truth, 0.1, 0.2) * sizes
  error <- function(fitted) root_mean_square((fitted / sizes - truth)[is.na(x)])
  fitted_by <- function(x, ...) suppressWarnings(predict(std_cv(x, ...), grid = list()))
  sorted <- order(rowMeans(truth))
  unit <- rep(c(1e4, rep(1, 9)), each = 120)
  changed <- list(
    shifted = fitted_by(x, coords = list(1:120 + 1000, 0:9)),
    empty_slice = fitted_by(rbind(x, NA))[1:120, ],
    one_more = fitted_by(rbind(x, x[1, ] / 2))[1:120, ],
    sorted = fitted_by(x[sorted, ])[order(sorted), ],
    labels = fitted_by(x, labels = 1:2),
    unit = fitted_by(x * unit) / unit,
    chunks = fitted_by(list(1:4, 5:10), read = function(j) `dimnames<-`(x[, j], list(1:120, j)))
  )
  plain <- error(fitted_by(x))
  expect_lt(plain, sd(truth) / 10)
  for (name in names(changed)) {
    expect_lt(abs(log(error(changed[[name]]) / plain)), log(1.25), label = name)
  }
})

test_that("one unrelated variable in huge units does not decide for the rest", {
  truth <- cbind(low_rank(100, 7, 1), with_seed(2, rnorm(100)))
  x <- observe(truth, 0.1, 0.2)
  related <- is.na(x) & col(x) < 8
  rescaled <- x * rep(c(rep(1, 7), 1e4), each = 100)
  errors <- vapply(list(x, rescaled), fill_error, 0, truth, labels = 1:2, where = related)
  expect_lt(errors[2], 1.5 * errors[1])
})

test_that("rows of a few values are not taken for variables by chance", {
  taken <- vapply(1:40, function(seed) {
    readings <- candidate_readings(std_data(with_seed(seed, matrix(rnorm(400), 100)), labels = 1:2))
    length(readings) > 1
  }, NA)
  expect_lt(mean(taken), 0.2)
})

test_that("levels that only load differently are not scaled", {
  expect_length(std_cv(observe(low_rank(100, 60), 0.5, 0.5), labels = 1:2)$fit$scale, 1)
})

test_that("one more label, on either side, does not change the error", {
  truth <- low_rank(301, 301, 4)
  x <- observe(truth, 0.5, 0.8)
  errors <- vapply(list(c(300, 100), c(301, 100), c(301, 301)), function(n) {
    part <- function(x) x[seq_len(n[1]), seq_len(n[2])]
    # Least squares with the true rank would have this error.
    fill_error(part(x), part(truth), labels = 1:2) / (0.5 * sqrt(4 * sum(n) / (0.2 * prod(n))))
  }, 0)
  expect_lt(abs(log(errors[2] / errors[1])), log(1.2))
  expect_lt(errors[3], 1.2)
})

test_that("an image's slanted structure is followed into a hole", {
  truth <- outer(1:50, 1:40, function(i, j) tanh((i - j) / 2) + sin((i - j) / 3))
  x <- replace(observe(truth, 0.05, 0), row(truth) %in% 15:30 & col(truth) %in% 15:30, NA)
  expect_lt(fill_error(x, truth), line_error(x, truth) / 3)
})

test_that("gross values are set aside, and print() says where", {
  truth <- outer(sin(1:40 / 6), cos(1:30 / 7))
  x <- observe(truth, 0.05, 0.2)
  x[c(7, 20), 9] <- c(NA, NA)
  spoiled <- replace(x, cbind(c(7, 20), 9), -9999)
  cv <- std_cv(spoiled)
  expect_equal(cv$fit$outliers, c(7, 20) + 8 * 40)
  expect_equal(predict(cv), predict(std_cv(x)))
  expect_output(print(cv), "Set aside 2 gross values.*mode1 = 7, mode2 = 9")
  again <- do.call(std_fit, c(list(spoiled), fit_settings(cv$fit)))
  expect_equal(predict(again), predict(cv), tolerance = 0.01)
  expect_length(std_cv(spoiled, loss = "squared")$fit$outliers, 0)
})

test_that("a narrow peak is no outlier, and keeps its height", {
  truth <- outer(100 / (1 + (1:200 - 80)^2), seq(0.5, 1, length.out = 8))
  cv <- std_cv(observe(truth, 0.5, 0))
  expect_length(cv$fit$outliers, 0)
  expect_equal(fitted(cv)[80, ], truth[80, ], tolerance = 0.03, ignore_attr = TRUE)
})

test_that("under Huber's loss a spike stays in its own sample", {
  truth <- outer(sin(1:100 / 10), seq(1, 2, length.out = 12))
  x <- replace(observe(truth, 0.05, 0), cbind(50, 3), 1000)
  expect_lt(max(abs(fitted(std_cv(x, labels = 2, loss = "huber")) - truth)), 0.2)
})

test_that("under Huber's loss a ridge one cell wide is learned despite spikes", {
  ridge <- 5 * outer(1:24, 1:12, function(i, j) i == 2 * j) + outer(sin(1:24 / 5), cos(1:12 / 4))
  truth <- outer(seq(1, 2, length.out = 15), ridge)
  x <- observe(truth, 0.05, 0.3)
  spikes <- with_seed(1, sample(which(!is.na(x)), 100))
  spiked <- replace(x, spikes, c(-15, 20))
  clean <- fill_error(x, truth, labels = 1, center = TRUE)
  expect_lt(fill_error(spiked, truth, labels = 1, loss = "huber"), 1.5 * clean)
})

test_that("values that press against zero are not filled with negatives, and others may be", {
  signed <- observe(outer(sin(1:40 / 4), cos(1:30 / 5)), 0.1, 0.3)
  rain <- std_cv(pmax(signed, 0))
  expect_equal(min(predict(rain)), 0)
  expect_output(print(rain), "Held at or above 0")
  expect_null(learned_parts(std_cv(observe(matrix(-0.1, 30, 30), 1, 0.3))$fit)$floor)
})

test_that("a peak's unobserved tail is not held at its last level", {
  truth <- outer(dnorm(1:60, 36, 3), 1:20)
  expect_lt(fill_error(replace(truth, row(truth) > 40, NA), truth), sd(truth) / 2)
})

test_that("the decomposition is of the whole fit, and counts the components above the noise", {
  factors <- with_seed(1, lapply(c(15, 12, 10), function(n) matrix(rexp(2 * n), n)))
  truth <- kronecker_expand(array(c(1, rep(0, 6), 1), c(2, 2, 2)), factors)
  cv <- std_cv(observe(truth, 0.1, 0.2))
  tucker <- std_tucker(cv)
  expect_equal(tucker$center, 0)
  expect_equal(unname(tucker$signal_ranks), c(2, 2, 2))
  expect_equal(unname(std_tucker(std_fit(observe(0 * truth, 1, 0), 0.02))$signal_ranks), c(0, 0, 0))
})

test_that("a rough survey is fitted about as well on a grid as at scattered points", {
  points <- with_seed(1, data.frame(a = runif(1000), b = runif(1000)))
  truth <- with_seed(2, c(crossprod(chol(exp(-as.matrix(dist(points)) / 0.15)), rnorm(1000))))
  points$value <- truth + with_seed(3, rnorm(1000, sd = 0.1))
  fits <- lapply(c(700, 715), function(n) std_cv(points[seq_len(n), ]))
  expect_equal(vapply(fits, function(cv) is_scattered(cv$fit$data), NA), c(FALSE, TRUE))
  errors <- vapply(fits, function(cv) sd((predict(cv, points) - truth)[-(1:715)]), 0)
  expect_lt(abs(log(errors[2] / errors[1])), log(1.15))
})

test_that("a working week is kept across an outage, with its many harmonics", {
  step <- seq_len(24 * 7 * 12)
  truth <- (step %% 24 %in% 8:17) * ifelse(step %/% 24 %% 7 < 5, 1, 0.2)
  x <- replace(observe(truth, 0.05, 0.05), 24 * 32 + 1:48, NA)
  expect_lt(fill_error(x, truth, where = 24 * 32 + 1:48), sd(truth) / 3)
})
