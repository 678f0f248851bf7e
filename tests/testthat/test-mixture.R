# The parts that held-out cells mix, and the folding of cycles.

test_that("the shares are those of least squares, and a useless part gets none", {
  misses <- with_seed(1, matrix(rnorm(3e5), ncol = 3)) %*% rbind(c(1, 0, 1), c(0, 2, 0), c(0, 0, 3))
  colnames(misses) <- c("tucker", "smooth", "rough")
  mixed <- best_mixture(misses, 1, 0.01)
  expect_equal(mixed$shares, c(tucker = 0.8, smooth = 0.2), tolerance = 0.01)
  expect_equal(mixed$misses, c(misses[, 1:2] %*% mixed$shares))
  expect_equal(best_mixture(misses, 1, 0.2)$shares, c(tucker = 1))
  expect_equal(best_mixture(0 * misses[1:5, ], 1, 0.01)$misses, double(5))
})

test_that("screening puts out a useless field only if it is far behind", {
  tucker <- with_seed(1, rnorm(1000))
  misses <- cbind(tucker, smooth = 1.2 * tucker, rough = 2 * tucker)
  fields <- c("smooth", "rough")
  expect_identical(promising_fields(fields, misses, rep(1, 1000), 0.01, fields), "smooth")
  expect_length(promising_fields(fields, misses, rep(1, 1000), 0.01), 0)
})

test_that("the rough process has the smooth one's variance, and falls to 1 / e with it", {
  numbers <- c(0.1, 0, 0, 0, 2, 0.5, 0)
  rough <- roughened(list(numbers = numbers, layout = cbind(c(0, 1, 0, 0)), extent = 9))$numbers
  u <- 0.5 / rough[6]
  expect_equal(rough[-6], c(0.1, 0, 2, 0, 0, 0))
  expect_equal(exp(-u) * (1 + u + u^2 / 3), exp(-1), tolerance = 1e-3)
})

test_that("a week of hours is folded by day and week, and filled across an outage", {
  hour <- seq_len(24 * 7 * 8) - 1
  is_weekend <- hour %/% 24 %% 7 > 4
  work <- ifelse(hour %% 24 %in% 8:17, ifelse(is_weekend, 1, 4), 0)
  truth <- work + 3 * sinpi(hour / 12) + hour / 500
  outage <- c(400:440, 900:930)
  x <- replace(truth + with_seed(1, rnorm(length(hour), sd = 0.1)), outage, NA)
  cv <- std_cv(x, folds = 3)
  expect_equal(learned_parts(cv$fit)$local$cycles$extent, c(24, 7, 8))
  expect_lt(root_mean_square((fitted(cv) - truth)[outage]), 0.1)
  again <- std_fit(x, cv$lambda, cv$mu, cv$fit$basis)
  expect_equal(fitted(again), fitted(cv), tolerance = 1e-3)
})

test_that("folding keeps each value, also on a shuffled axis that lacks a level", {
  data <- std_data(matrix(1:14, 2), coords = list(NULL, c(3, 0, 1, 2, 7, 5, 6)))
  folding <- list(mode = 2, steps = data$axes[[2]]$coords, extent = c(4, 2))
  folded <- folded_data(data, folding)$values
  expect_equal(folded[, , 1], cbind(c(3, 5, 7, 1), c(NA, 11, 13, 9)))
  expect_equal(unfolded_cells(folded, folding, data), data$values)
})

test_that("holes are told from scattered gaps", {
  holes <- function(gaps) has_holes(std_data(replace(volcano, gaps, NA)), 1:2)
  expect_true(holes(abs(row(volcano) - 40) < 10 & abs(col(volcano) - 30) < 10))
  expect_false(holes(with_seed(1, sample(length(volcano), 4500))))
})
