# The choice among cells, points and a summary changes the cost, and never the model.

rms <- function(x) sqrt(mean(x^2))

# The three stores for the same array and settings.
every_store <- function(x, ..., weights = NULL, folds = list(count = 0)) {
  fit <- std_fit(x, ..., weights = weights, control = std_control(tol = 1))
  model <- stated_model(fit$data, fit_settings(fit), std_control(), folds = folds)
  list(
    fit = fit, cells = cell_store(fit$data, model), points = open_points(fit$data, model),
    summary = if (is.null(summary_obstacle(model, fit$data))) open_summary(fit$data, model)
  )
}

visits <- function(subjects, each, seed = 1) {
  withr::local_seed(seed)
  id <- rep(seq_len(subjects), each = each)
  t <- runif(length(id))
  truth <- rnorm(subjects)[id] + rnorm(subjects)[id] * t + sin(4 * t)
  data.frame(id, t, truth, value = truth + rnorm(length(id), sd = 0.2))
}

test_that("every store has the moments of the observations, by level and once standardised", {
  x <- example_array(c(30, 4, 3), "random")
  weights <- array(1 + seq_along(x) %% 3, dim(x))
  center <- array(1:4, c(1, 4, 1))
  scale <- array(1:3, c(1, 1, 3))
  basis <- basis_cosine(3)
  stores <- every_store(x, 0.1, 0, basis, center = center, scale = scale, weights = weights)
  y <- (x - slice.index(x, 2)) / slice.index(x, 3)
  for (modes in list(2, 3, 2:3)) {
    by_level <- function(terms) apply(weights * terms, modes, sum, na.rm = TRUE)
    means <- by_level(y) / by_level(!is.na(y))
    for (store in stores[-1]) {
      moments <- level_moments(store, modes, center, scale)
      expect_equal(c(moments$weight), c(by_level(!is.na(y))))
      expect_equal(c(moments$mean), c(means))
      expect_equal(c(moments$variance), c(by_level(y^2) / by_level(!is.na(y)) - means^2))
    }
  }
})

test_that("moments by level are right in runs longer than the core's buffer", {
  x <- example_array(c(3, 700, 2, 4), "random")
  for (modes in list(1, 2, 3, 4, c(1, 3), c(2, 4))) {
    moments <- level_moments(cell_store(list(values = x)), modes)
    expect_equal(c(moments$mean), c(apply(x, modes, mean, na.rm = TRUE)))
    expect_equal(c(moments$count), c(apply(!is.na(x), modes, sum)))
  }
})

test_that("every store reaches the oracle's optimum", {
  x <- example_array(c(12, 9, 3), "random")
  x[which(!is.na(x))[c(3, 30)]] <- c(4, -5)
  weights <- array(1 + seq_along(x) %% 3, dim(x))
  basis <- list(basis_cosine(4, 1), basis_fourier(3), basis_identity())
  options <- list(
    list(), list(center = "mode3", scale = "mode3"), list(penalty = "latent", mu = 0.01),
    list(center = "mode1", scale = "mode2"), list(loss = "huber", threshold = 0.2)
  )
  for (option in options) {
    stores <- do.call(every_store, c(list(x, 0.01, basis = basis, weights = weights), option))
    for (store in Filter(Negate(is.null), stores[-1])) {
      fit <- solve_problem(pose_problem(0, store), fit_settings(stores$fit), stores$fit$data)
      expect_optimal(fit, x, weights)
    }
  }
})

test_that("points are evaluated rightly whichever modes are multiplied out", {
  x <- example_array(c(6, 5, 4), "random")
  stores <- every_store(x, 0.01, basis = lapply(c(4, 3, 2), basis_cosine))
  for (tabulated in asplit(as.matrix(expand.grid(rep(list(c(FALSE, TRUE)), 3))), 1)) {
    problem <- pose_problem(0, replace(stores$points, "tabulated", list(c(tabulated))))
    expect_optimal(solve_problem(problem, fit_settings(stores$fit), stores$fit$data), x)
  }
})

test_that("every store gives a fold the same held-out error, with its own centre and scale", {
  units <- rep(c(1, 100, 0.01), each = 40 * 30)
  x <- (example_array(c(40, 30, 3), "random") + 5) * units
  folds <- array(seq_along(x) %% 7, dim(x)) * (seq_along(x) %% 7 < 3)
  basis <- list(basis_cosine(5, 1), basis_cosine(4, 1), basis_identity())
  standard <- list(center = "mode3", scale = "mode3")
  fit_to <- function(x) do.call(std_fit, c(list(x, 0, 1e-3, basis), standard))
  misses <- lapply(1:2, function(fold) {
    (x - predict(fit_to(replace(x, folds == fold, NA))))[folds == fold]
  })
  plan <- plan_folds(folds, std_data(x), c(FALSE, FALSE, TRUE), 1)
  stores <- do.call(every_store, c(list(x, 0, 1e-3, basis, folds = plan), standard))
  for (store in stores[-1]) {
    store$model$standard <- standardisation("mode3", "mode3", stores$fit$data)
    fixed <- list(lambda = 0, mu = 1e-3, adapt = 0, rough = logical(3))
    found <- run_search(store, stores$fit$data, fixed)
    expect_equal(found$candidates[[1]]$error, rms(na.omit(unlist(misses))), tolerance = 5e-3)
  }
})

test_that("variables in different units are tuned alike as cells, as a summary and in chunks", {
  withr::local_seed(1)
  unit <- rep(10^c(0, 2, -5, 1), each = 80^2)
  wave <- function(s) outer(sin(1:80 / s), cos(1:80 / 13))
  truth <- vapply(c(a = 9, b = 7, c = 11, d = 5), wave, diag(80))
  dimnames(truth)[1:2] <- list(1:80, 1:80)
  x <- replace((truth + 3 + rnorm(length(truth), sd = 0.1)) * unit, runif(length(truth)) < 0.5, NA)
  tuned <- list(
    std_cv(x), std_cv(x, control = short_of_memory(x, 4)),
    std_cv(list(1:30, 31:80), read = function(j) x[, j, ])
  )
  expect_equal(vapply(tuned, function(cv) cv$fit$summarised, NA), c(FALSE, TRUE, FALSE))
  errors <- vapply(tuned, function(cv) rms(predict(cv, grid = list()) / unit - 3 - truth), 0)
  expect_lt(max(errors), min(0.015, 1.25 * errors[1]))
})

test_that("chunks find a numbered mode whose order means nothing", {
  withr::local_seed(1)
  truth <- outer(rnorm(300), sin(1:20 / 4)) + outer(rnorm(300), 1:20 / 20)
  table <- expand.grid(user = 1:300, t = 1:20)
  table$value <- replace(c(truth) + rnorm(6000, sd = 0.05), runif(6000) < 0.3, NA)
  cv <- std_cv(split(table, table$t > 10), read = identity)
  expect_equal(cv$fit$basis$user$family, "identity")
  expect_lt(rms(predict(cv, table[1:2]) - c(truth)), 0.05)
})

test_that("a preview takes every so many levels, from cells and from chunks alike", {
  x <- array(seq_len(1500 * 1500) / 2, c(1500, 1500), list(a = 1500:1, b = 1:1500))
  expected <- unname(x[seq(2, 1500, 2), ])
  expect_equal(preview_store(std_data(x))$values, expected)
  chunks <- std_data(list(1:701, 702:1500), read = function(i) x[i, ])
  expect_equal(preview_store(chunks)$values, expected)
})

test_that("a few points in three dimensions are tuned at a cost that follows their number", {
  for (n in c(60, 150)) {
    table <- scattered_table(n, noise = 0)
    cv <- std_cv(table, control = std_control(memory = 0.05))
    fresh <- scattered_table(300, noise = 0, seed = 2) * 0.6 + 0.2
    expect_lt(rms(predict(cv, fresh) - smooth_field(fresh)), sd(smooth_field(fresh)) * 10 / n)
  }
})

test_that("visits at distinct times get a centre by subject, and intervals that cover", {
  table <- visits(150, 16)
  test <- seq(1, nrow(table), 4)
  cv <- std_cv(table[-test, c("id", "t", "value")], basis = basis_cosine(range = 0:1), weights = 1)
  for (object in list(cv, cv$fit)) {
    limits <- predict(object, table[test, ], interval = "prediction", level = 0.9)
    expect_lt(rms(limits$fit - table$truth[test]), 0.15)
    covered <- limits$lwr < table$value[test] & table$value[test] < limits$upr
    expect_lt(abs(mean(covered) - 0.9), 0.05)
  }
  many <- visits(400, 4)[c("id", "t", "value")]
  centred <- std_fit(many, 0.01, center = "id")
  expect_null(centred$data$values)
  expect_equal(c(centred$center), unname(c(tapply(many$value, many$id, mean))))
  again <- std_fit(many, 0.01, basis = centred$basis, center = centred$center)
  expect_equal(again$objective, centred$objective)
  limits <- predict(centred, interval = "prediction")
  expect_true(all(limits$lwr < limits$fit & limits$fit < limits$upr))
})

test_that("scattered points take Huber's loss, bounds and any basis, at the oracle's optimum", {
  table <- scattered_table(200)
  table$value[c(5, 90)] <- c(9, -7)
  basis <- list(basis_cosine(4, 1), basis_wavelet(4), function(t) cbind(1, t))
  options <- list(list(), list(loss = "huber", threshold = 0.2), list(lower = 0, upper = 1))
  for (option in options) {
    fit <- do.call(std_fit, c(list(table, 0.005, basis = basis), option))
    problem <- oracle_points(fit, table)
    problem$threshold <- fit$threshold %||% Inf
    problem[c("lower", "upper")] <- list(fit$lower - fit$center, fit$upper - fit$center)
    expect_optimal(fit, problem = problem)
  }
})
