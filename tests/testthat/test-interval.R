waves <- function(rows = 1:60, columns = 1:50) outer(sin(rows / 8), cos(columns / 9))

smooth_fit <- function(x, ...) std_fit(x, 0, 1e-4, ...)

intervals <- function(object, ..., level = 0.9) {
  predict(object, ..., interval = "prediction", level = level)
}

widths <- function(...) with(intervals(...), upr - lwr)

inside <- function(limits, truth) limits$lwr <= truth & truth <= limits$upr

expect_near <- function(x, target, within) expect_lt(abs(x - target), within)

test_that("window sums equal the product of dense kernels", {
  withr::local_seed(1)
  x <- array(rnorm(120), c(4, 5, 1, 6))
  links <- list(runif(3), double(4), double(), c(1, 1, 0.5, 1e-3, 0.9))
  kernel <- function(link) {
    levels <- seq_len(length(link) + 1)
    between <- function(i, j) prod(link[seq(min(i, j), length.out = abs(i - j))])
    outer(levels, levels, Vectorize(between))
  }
  expect_equal(cpp_window_sums(x, links), kronecker_expand(x, lapply(links, kernel)))
})

test_that("the conformal quantile is an order statistic, with a tail beyond the largest", {
  expect_equal(conformal_quantile(19:1, 0.9), 18)
  expect_equal(conformal_quantile(19:1, 0.949), 19)
  expect_equal(conformal_quantile(19:1, 0.99), 19 * qt(0.995, 19) / qt(0.975, 19))
})

test_that("the regression of sizes agrees with a gamma GLM", {
  withr::local_seed(1)
  design <- matrix(rnorm(2e4), ncol = 2)
  errors <- c(exp(design %*% c(0.5, -0.3))) * abs(rnorm(1e4))
  found <- regress_sizes(design, errors)
  peer <- glm(errors ~ design, family = Gamma("log"))
  expect_equal(c(found$intercept, found$slopes), unname(coef(peer)), tolerance = 0.03)
})

test_that("under normal noise the width is the normal one, at any level", {
  withr::local_seed(1)
  truth <- waves() + rnorm(3000, sd = 0.1)
  hidden <- runif(3000) < 0.3
  cv <- std_cv(replace(truth, hidden, NA))
  for (level in c(0.5, 0.9)) {
    limits <- intervals(cv, level = level)
    expect_near(mean(inside(limits, truth)[hidden]), level, 0.05)
    expect_near(mean(limits$upr - limits$fit) / qnorm((1 + level) / 2, sd = 0.1), 1, 0.12)
  }
})

test_that("a noisy station gets wider intervals, and both kinds are covered", {
  withr::local_seed(2)
  noisy <- col(waves()) %% 5 == 0
  truth <- waves() + rnorm(3000, sd = ifelse(noisy, 0.4, 0.1))
  hidden <- runif(3000) < 0.3
  limits <- intervals(smooth_fit(replace(truth, hidden, NA)))
  width <- limits$upr - limits$lwr
  expect_gt(mean(width[noisy]) / mean(width[!noisy]), 2.5)
  # A constant width would cover little over half.
  expect_gt(mean(inside(limits, truth)[hidden & noisy]), 0.78)
  expect_near(mean(inside(limits, truth)[hidden & !noisy]), 0.9, 0.06)
})

test_that("intervals widen towards the middle of a hole", {
  x <- volcano
  x[30:42, 20:32] <- NA
  width <- widths(std_cv(x))
  expect_gt(mean(width[35:37, 25:27]), 1.5 * mean(width[30, 20:32]))
  expect_gt(mean(width[30, 20:32]), median(width))
})

test_that("intervals are calibrated with every penalty, basis, loss and scale", {
  withr::local_seed(3)
  truth <- waves(1:40, 1:40) + 0.1 * rt(1600, df = 3)
  hidden <- runif(1600) < 0.4
  x <- replace(truth, hidden, NA)
  settings <- list(
    list(basis = basis_identity()),
    list(basis = basis_bspline(8), penalty = "latent"),
    list(basis = list(basis_wavelet(8), basis_fourier(9)), loss = "huber"),
    list(basis = list(cbind(1, poly(1:40, 5)) * 6, function(t) outer(t / 40, 0:3, "^"))),
    list(basis = basis_cosine(8), center = "mode1", scale = "mode2")
  )
  for (setting in settings) {
    fit <- do.call(std_fit, c(list(x, lambda = 0.003), setting))
    expect_near(mean(inside(intervals(fit), truth)[hidden]), 0.9, 0.05)
  }
})

test_that("a centre from the data is estimated again in each fold", {
  withr::local_seed(4)
  x <- matrix(rnorm(400), 40) + rnorm(40, sd = 5)
  first_misses <- function(center) {
    found <- validate_fit(std_fit(x, 0, 1e6, basis = basis_identity(), center = center))
    held <- found$folds == 1
    list(held = held, misses = found$misses[seq_len(sum(held))])
  }
  with(first_misses("mode1"), {
    means <- rowMeans(replace(x, held, NA), na.rm = TRUE)
    expect_equal(misses, (x - means)[held], tolerance = 1e-4)
  })
  with(first_misses(2), expect_equal(misses, x[held] - 2, tolerance = 1e-4))
})

test_that("light observations get wider intervals", {
  withr::local_seed(5)
  weights <- array(sample(c(1, 16), 3000, replace = TRUE), c(60, 50))
  width <- widths(smooth_fit(waves() + rnorm(3000, sd = 0.4 / sqrt(weights)), weights = weights))
  expect_near(mean(width[weights == 1]) / mean(width[weights == 16]), 4, 1)
})

test_that("with repeated rows, an interval is for one observation and not for their mean", {
  withr::local_seed(6)
  table <- expand.grid(a = 1:20, b = 1:15, copy = 1:6)[1:2]
  table$y <- c(waves(1:20, 1:15)) + rnorm(1800, sd = 0.2)
  limits <- intervals(smooth_fit(table, value = "y"))
  expect_equal(nrow(limits), 1800)
  expect_near(mean(inside(limits, table$y)), 0.9, 0.04)
})

test_that("intervals follow the units and the order of the data, and leave the stream alone", {
  x <- with_gaps(spectra())
  folds <- array(seq_along(x) %% 5, dim(x))
  cv <- std_cv(x, folds = folds, adapt = 0, lambda = 0)
  withr::local_seed(1)
  stream <- .Random.seed
  width <- widths(cv)
  expect_identical(widths(cv$fit), widths(cv$fit))
  expect_identical(.Random.seed, stream)
  tiny <- std_cv(x * 1e-100, folds = folds, adapt = 0, lambda = 0)
  expect_equal(c(widths(tiny)) * 1e100, c(width), tolerance = 0.01)
  mixed <- sample(dim(x)[2])
  shuffled <- std_cv(x[, mixed, ], folds = folds[, mixed, ], adapt = 0, lambda = 0)
  expect_equal(c(widths(shuffled)), c(width[, mixed, ]), tolerance = 0.03)
})

test_that("cells, grids and points agree, within the bounds and outside excluded cells", {
  x <- with_gaps(spectra())
  exclude <- array(seq_along(x) == 2, dim(x))
  fit <- std_fit(x, 0.01, lower = 4, exclude = exclude)
  cells <- intervals(fit)
  expect_equal(min(cells$lwr, na.rm = TRUE), 4)
  expect_equal(which(is.na(cells$upr)), 2)

  grid <- list(who = c("c", "a"), emission = c(397, 371.5), excitation = c(251, 260, 268))
  crossed <- intervals(fit, grid = grid)
  points <- intervals(fit, expand.grid(grid, stringsAsFactors = FALSE))
  expect_equal(points$upr, c(crossed$upr))
  expect_equal(crossed$upr["c", "397", "260"], cells$upr["c", "397", "260"], tolerance = 1e-3)
  expect_equal(nrow(intervals(fit, expand.grid(grid)[0, ])), 0)
})

test_that("between levels, intervals allow for what the grid never saw", {
  withr::local_seed(8)
  truth <- outer(cumsum(rnorm(400)), 2 + sin(1:12)) + rnorm(4800, sd = 0.05)
  kept <- sort(c(1, 400, sample(2:399, 118)))
  fit <- std_fit(truth[kept, ], 1e-3,
    coords = list(kept, NULL), basis = list(basis_cosine(200, decay = 1), basis_identity())
  )
  limits <- intervals(fit, grid = list(mode1 = 1:400))
  expect_near(mean(inside(limits, truth)[-kept, ]), 0.9, 0.08)
  width <- rowMeans(limits$upr - limits$lwr)
  expect_gt(mean(width[-kept]), 2 * mean(width[kept]))
})

test_that("a periodic mode has the same intervals in every cycle", {
  withr::local_seed(9)
  x <- outer(sin(1:36 * pi / 6), 1:10) + rnorm(360, sd = 0.1)
  fit <- smooth_fit(x, basis = list(basis_fourier(5, period = 12), NULL))
  ahead <- widths(fit, grid = list(mode1 = 37:48))
  expect_near(mean(ahead) / mean(widths(fit)), 1, 0.25)
  year <- smooth_fit(x[1:12, ], basis = list(basis_fourier(5), NULL))
  both <- widths(year, grid = list(mode1 = c(0.3, 12.3)))
  expect_equal(both[1, ], both[2, ])
})

test_that("tiny and constant data get sane intervals, or a reason", {
  tiny <- list(c(1, 3), c(1, NA, 2, 5), matrix(c(1, 2, NA, 5), 2), array(c(1:7, NA), c(2, 2, 2)))
  for (x in tiny) {
    for (object in list(std_cv(x), std_fit(x, 0.1))) {
      width <- c(widths(object), widths(object, grid = list(mode1 = 1.5)))
      expect_true(all(is.finite(width) & width > 0))
    }
  }
  flat <- std_fit(matrix(c(NA, rep(3, 19)), 4), 0.1)
  expect_equal(c(widths(flat, grid = list(mode1 = c(1, 1.5)))), double(10))
  expect_error(intervals(std_fit(c(NA, 1, NA), 0.1)), "too few observations")
})

test_that("a plain fit's folds hide whole rows and columns where they cross", {
  x <- example_array(c(30, 28))
  x[c(4, 9, 15, 21, 26), ] <- NA
  x[, c(3, 10, 14, 19, 25)] <- NA
  validation <- validate_fit(std_fit(x, 0.002))
  hidden <- hidden_positions(validation$folds, 2)
  scored <- which(validation$folds == 2)
  expect_gt(length(hidden), length(scored))
  blind <- predict(std_fit(replace(x, hidden, NA), 0.002))
  misses <- validation$misses[sum(validation$folds == 1) + seq_along(scored)]
  expect_equal(misses, (x - blind)[scored], tolerance = 1e-6)
})
