test_that("a summarised grid reaches the oracle's optimum, with an honest gap", {
  x <- example_array(c(24, 20, 3), "random")
  x[5:14, 3:12, 1] <- NA
  weights <- array(1 + seq_along(x) %% 3, dim(x))
  smooth <- list(basis_cosine(4, 1), basis_fourier(3), basis_identity())
  settings <- list(
    list(lambda = 0.01), list(lambda = 0, mu = 1e-3), list(lambda = 0.003, mu = 0.01, scale = TRUE),
    list(lambda = 0.01, penalty = "latent"), list(lambda = 0.01, center = FALSE),
    list(lambda = 0.01, mode_weights = c(1, 0, 0), center = 2, scale = 3)
  )
  for (setting in settings) {
    arguments <- list(x, basis = smooth, weights = weights, control = short_of_memory(x))
    fit <- do.call(std_fit, c(arguments, setting))
    expect_true(fit$summarised)
    expect_optimal(fit, x, weights)
  }
})

test_that("every kind of basis gives the fit that the cells give", {
  x <- example_array(c(90, 70, 4), "random")
  coords <- list(rev(sqrt(1:90)), NULL, NULL)
  adapted <- complete_basis(basis_cosine(6, 1), std_data(x)$axes[[2]])
  adapted[c("margin", "level", "transform")] <- list(0.2, 3, cos(outer(1:6, 1:3)))
  bases <- list(
    list(basis_bspline(7, 1), basis_bspline(2), basis_identity()),
    list(basis_fourier(6, period = 3), adapted, cbind(1, 1:4)),
    list(basis_cosine(3), basis_wavelet(8), basis_cosine(1))
  )
  for (basis in bases) {
    fit <- std_fit(x, 1e-3, basis = basis, coords = coords, control = short_of_memory(x))
    expect_true(fit$summarised)
    expect_same_fit(fit, std_fit(x, 1e-3, basis = basis, coords = coords))
  }
})

test_that("the sums of a grid are right when it is cut into slabs along two modes", {
  withr::local_seed(1)
  x <- array(runif(1500 * 1500 * 2), c(1500, 1500, 2))
  x[x < 0.3] <- NA
  factors <- list(matrix(rnorm(3000), 2), matrix(rnorm(4500), 3), NULL)
  sums <- function(power) cpp_grid_moments(list(values = x), 0.5, factors, power, 2L)
  y <- replace(x - 0.5, is.na(x), 0)
  expect_equal(sums(0)[, , 1], factors[[1]] %*% (!is.na(x[, , 1])) %*% t(factors[[2]]))
  expect_equal(sums(1)[, , 2], factors[[1]] %*% y[, , 2] %*% t(factors[[2]]))
  expect_equal(sums(2)[, , 2], factors[[1]] %*% y[, , 2]^2 %*% t(factors[[2]]))
  expect_equal(unname(cpp_totals(x)), c(sum(!is.na(x)), sum(x, na.rm = TRUE)))
})

test_that("a large offset or a constant costs a summary no digits", {
  x <- example_array(c(60, 50), "random")
  fit_to <- function(x) std_fit(x, 1e-3, basis = basis_cosine(6), control = short_of_memory(x))
  expect_equal(fit_to(x + 1e8)$objective, fit_to(x)$objective, tolerance = 1e-6)
  expect_equal(predict(fit_to(0 * x + 7)), array(7, dim(x)), ignore_attr = TRUE)
  expect_error(fit_to(x * 1e200), "too large or too small")
  expect_error(fit_to(x * 1e-200), "too large or too small")
})

test_that("what a summary does not cover is refused by name", {
  x <- example_array(c(60, 50), "random")
  fit_with <- function(...) {
    std_fit(x, 1e-3, basis = basis_cosine(6), control = short_of_memory(x), ...)
  }
  expect_error(fit_with(loss = "huber"), "does not cover Huber's loss")
  expect_error(fit_with(lower = 0), "does not cover `lower`")
  fine <- list(seq(1, 60, 0.01), seq(1, 50, 0.1))
  expect_error(predict(fit_with(), grid = fine, se.fit = TRUE), "more than the fit's `memory`")
})

test_that("the held-out error from summaries is that of the held-out cells", {
  x <- example_array(c(60, 50, 3), "random")
  folds <- array(seq_along(x) %% 7, dim(x)) * (seq_along(x) %% 7 < 3)
  basis <- basis_cosine(6, 1)
  control <- short_of_memory(x, 3)
  cv <- std_cv(x, 0, 1e-4, basis, adapt = 0, folds = folds, scale = 5, control = control)
  misses <- lapply(1:2, function(fold) {
    (x - predict(std_fit(replace(x, folds == fold, NA), 0, 1e-4, basis, scale = 5)))[folds == fold]
  })
  expect_true(cv$fit$summarised)
  expect_equal(cv$error, sqrt(mean(unlist(misses)^2, na.rm = TRUE)), tolerance = 1e-3)
})

test_that("std_cv() on a summary denoises, knows its error, and is reproduced by std_fit()", {
  truth <- example_array(c(70, 60, 30), noise = 0)
  x <- example_array(c(70, 60, 30), "random")
  cv <- std_cv(x, control = short_of_memory(x, 4))
  expect_true(cv$fit$summarised)
  expect_lt(sqrt(mean((predict(cv) - truth)^2)), 0.01)
  expect_equal(cv$error, 0.1, tolerance = 0.03)
  expect_same_fit(cv$fit, std_fit(x, cv$lambda, cv$mu, cv$fit$basis))
})

test_that("the sizes that std_cv() leaves open fit in the default memory", {
  for (extent in list(c(64, 64, 2000), c(512, 512, 400), c(40, 40, 40, 900), c(4e5, 30))) {
    axes <- lapply(extent, function(n) ordered_axis("mode", seq_len(n)))
    data <- list(axes = axes, source = list(form = "chunks", crossed = TRUE))
    model <- summarised_model(data = data, list(
      recipes = lapply(axes, mode_recipes, recipe = NULL, unordered = FALSE), open = extent > 0,
      tunes = TRUE, folds = list(count = 3), nuclear = length(extent)
    ))
    room <- list(extent = node_counts(model, data), levels = extent)
    expect_lte(sum(needed_gigabytes(model, room)), std_control()$memory)
  }
})
