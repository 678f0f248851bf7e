# Functional principal components, and curves at each subject's own times.

shapes <- function(t) cbind(1, sqrt(3) * (t / 5 - 1)) / sqrt(10)
draw_sparse <- function(subjects, visits) {
  rows <- data.frame(id = factor(rep(seq_len(subjects), each = visits)))
  rows$t <- c(0, 10, runif(nrow(rows) - 2, 0, 10))
  scores <- matrix(rnorm(2 * subjects), subjects) %*% diag(c(3, 1.5))
  signal <- sin(rows$t / 2) + rowSums(shapes(rows$t) * scores[rows$id, ])
  structure(cbind(rows, value = signal + rnorm(nrow(rows), sd = 0.3)), scores = scores)
}
sparse <- with_seed(1, draw_sparse(450, 3))
cv <- std_cv(sparse)
times <- seq(0, 10, 0.02)
pca <- std_fpca(cv, grid = list(t = times), components = 2)

test_that("scattered visits get a local part, and intervals that cover", {
  expect_true(is_scattered(cv$fit$data))
  expect_gt(local_share(cv$fit), 0)
  expect_equal(sigma(cv), 0.3, tolerance = 0.2)
  later <- transform(sparse[1:300, ], t = 10 - t)
  truth <- sin(later$t / 2) + rowSums(shapes(later$t) * attr(sparse, "scores")[later$id, ])
  band <- predict(cv, later, interval = "confidence", level = 0.9)
  expect_gt(mean(band$lwr <= truth & truth <= band$upr), 0.8)
})

test_that("three visits a subject recover the mean, the functions and unshrunk variances", {
  truth <- eigen(cov(attr(sparse, "scores")))
  expect_lt(root_mean_square(pca$mean - sin(times / 2)), 0.1)
  expect_equal(crossprod(pca$functions) * 0.02, diag(2), tolerance = 0.01)
  overlaps <- colSums(pca$functions * shapes(times) %*% truth$vectors) * 0.02
  expect_gt(min(abs(overlaps)), 0.98)
  expect_lt(max(abs(pca$values / truth$values - 1)), 0.12)
  expect_equal(pca$noise, 0.09, tolerance = 0.2)
  misses <- pca$scores[, 1] * sign(overlaps[1]) - attr(sparse, "scores") %*% truth$vectors[, 1]
  expect_equal(sd(misses / pca$scores_se[, 1]), 1, tolerance = 0.2)
})

test_that("noise at times that no two subjects share stays out of the mean curve", {
  for (seed in 1:3) {
    rows <- with_seed(seed, transform(draw_sparse(120, 4), value = value + rnorm(480, sd = 0.5)))
    mean <- std_fpca(std_cv(rows), grid = list(t = times))$mean
    expect_lt(max(abs(diff(mean - sin(times / 2)))), 0.03)
  }
})

test_that("new subjects get the same scores, and one visit gives the textbook's", {
  again <- std_scores(pca, sparse[sparse$id %in% c(7, 3), c("t", "value", "id")])
  for (name in c("scores", "scores_se")) expect_equal(again[[name]], pca[[name]][c("3", "7"), ])
  all <- std_fpca(cv, grid = list(t = 4), components = 100)
  gain <- c(all$values * all$functions) / (sum(all$values * all$functions^2) + all$noise)
  one <- std_scores(all, data.frame(id = "new", t = 4, value = 3))
  expect_equal(c(one$scores), gain * (3 - all$mean))
  expect_warning(std_scores(pca, data.frame(id = "new", t = 40, value = 3)), "no usable")
})

test_that("a centre by time is smooth where subjects have their own times", {
  few <- with_seed(2, draw_sparse(80, 4))
  center <- std_tucker(std_cv(few, center = "t", folds = 3), 1, grid = list(t = times))$center
  expect_lt(root_mean_square(c(center) - sin(times / 2)), 0.3)
})

test_that("complete curves give the weighted sample covariance's eigenvalues, in their own units", {
  t <- seq(0, 2, length.out = 101)
  curves <- with_seed(1, cbind(sin(3 * t), t^2) %*% matrix(rnorm(60), 2))
  x <- aperm(array(c(curves, 1000 * curves[101:1, ]), c(101, 30, 2)), c(1, 3, 2))
  fit <- std_fit(x, 1e-5,
    coords = list(t = t, variable = NULL, subject = NULL), labels = 2:3, scale = "variable"
  )
  found <- std_fpca(fit, components = 2)
  root <- sqrt(c(0.01, rep(0.02, 99), 0.01)) / rep(c(fit$scale), each = 101)
  expected <- prcomp(t(root * matrix(x, 202)))
  expect_equal(found$values, expected$sdev[1:2]^2 * 29 / 30, tolerance = 1e-3)
  expect_equal(abs(root * found$functions), unname(abs(expected$rotation[, 1:2])), tolerance = 1e-2)
  expect_equal(abs(unname(found$scores)), unname(abs(expected$x[, 1:2])), tolerance = 1e-2)
  expect_equal(unname(std_scores(found, x[, , 4])$scores[1, ]), unname(found$scores[4, ]))
  expect_equal(tidy(found, "functions")$value, c(found$functions))
  expect_error(std_fpca(std_fit(volcano, 1)), "runs over the subjects")
})

test_that("several variables at a subject's own times keep the subject as a mode", {
  rows <- rbind(cbind(sparse, variable = "a"), cbind(sparse, variable = "b"))
  expect_named(std_data(rows)$axes, c("id", "t", "variable"))
})

test_that("subjects are not scaled one by one from a few visits", {
  steep <- with_seed(3, matrix(rnorm(600) * rep(exp(rnorm(100, sd = 0.7)), each = 6), 6))
  variables <- function(x) {
    unlist(lapply(candidate_readings(std_data(x, labels = 2)), `[[`, "variables"))
  }
  expect_length(variables(steep), 0)
  expect_equal(variables(steep * rep(10^(1:100 %% 4), each = 6)), 2)
})

test_that("slopes' intervals allow for the noise in a mean curve that many subjects share", {
  age <- c(1:8, seq(8.5, 18, 0.5))
  sizes <- with_seed(1, rnorm(50, 100, 5))
  truth <- outer(dlogis(age, 10, 2) + 1 / 20, sizes)
  covered <- vapply(2:4, function(seed) {
    x <- outer(plogis(age, 10, 2) + age / 20, sizes) + with_seed(seed, rnorm(28 * 50, sd = 0.4))
    cv <- std_cv(x, coords = list(age = age, child = NULL), labels = 2)
    band <- predict(cv, deriv = c(age = 1), interval = "confidence", level = 0.9)
    mean(band$lwr <= truth & truth <= band$upr)
  }, 0)
  expect_gt(mean(covered), 0.7)
})

test_that("splines on uneven ages invent no growth spurt", {
  skip_if_not_installed("fda")
  heights <- fda::growth$hgtf
  cv <- std_cv(heights, coords = list(age = fda::growth$age, child = NULL), basis = basis_bspline())
  slopes <- rowMeans(predict(cv, grid = list(age = seq(3, 4, 0.1)), deriv = c(age = 1)))
  expect_lt(max(abs(slopes - mean(heights["4", ] - heights["3", ]))), 0.5)
})
