control <- std_control(tol = 1e-12)

# At arbitrary parameters, with a season along the first mode.
arbitrary_process <- function(x, ...) {
  process <- sketch_process(std_data(x, ...), control)
  process$sample$modes[[1]][c("seasons", "season_starts")] <- list(1.3, 0.1)
  process <- new_process(process$sample)
  shifts <- with_seed(1, rnorm(length(process$parameters), sd = 0.3))
  process$parameters <- process$parameters + shifts
  process
}

uneven <- list(c(9, 1, 2, 2.5, 4, 7, 7.1), NULL, NULL)

test_that("the deviance and its gradient are the exact ones on few observations", {
  x <- example_array(c(7, 3, 2), "random")
  process <- arbitrary_process(x, coords = uneven, labels = 2, weights = array(1:3, dim(x)))
  found <- penalised_deviance(process, process$parameters, control)
  expect_equal(found$value, oracle_deviance(process$parameters, process), tolerance = 1e-8)
  slopes <- oracle_gradient(process$parameters, process)
  expect_equal(unname(found$gradient), slopes, tolerance = 1e-5)
})

test_that("so are they where the seasons are worked out by lag", {
  process <- arbitrary_process(example_array(c(40, 1), "random"))
  found <- penalised_deviance(process, process$parameters, control)
  expect_equal(found$value, oracle_deviance(process$parameters, process), tolerance = 1e-8)
  slopes <- oracle_gradient(process$parameters, process)
  expect_equal(unname(found$gradient), slopes, tolerance = 1e-5)
})

test_that("so are they on a plane, and kriging there gives the exact mean", {
  x <- example_array(c(6, 3, 5), "random")
  data <- std_data(x, labels = 2)
  sketch <- sketch_process(data, control)
  sample <- local_sample(data, c(sketch$sample$reading, list(plane = c(1, 3))))
  process <- sketch_sample(sample, sketch$sample$conditionals, data, control)
  at <- process$parameters + with_seed(1, rnorm(length(process$parameters), sd = 0.3))
  found <- penalised_deviance(process, at, control)
  expect_lt(abs(found$value - oracle_deviance(at, process)), 1e-6)
  expect_equal(unname(found$gradient), oracle_gradient(at, process), tolerance = 1e-5)

  seen <- oracle_cells_seen(sample)
  dual <- solve(oracle_observed(process, at), sample$values)
  numbers <- kernel_numbers(process$prior, at)
  kriged <- cpp_krige(sample, process$prior$layout, numbers, control, TRUE)
  expected <- oracle_covariances(process, at)$signal[-seen, seen] %*% dual
  expect_equal(kriged$field[-seen], c(expected), tolerance = 1e-5)
})

test_that("kriging gives the exact posterior mean in the gaps, with an honest gap", {
  for (extent in list(c(7, 6, 5), c(150, 3), 400)) {
    x <- example_array(c(extent, 1), "random")
    process <- arbitrary_process(x, coords = list(mode1 = with_seed(2, runif(extent[1]))))
    sample <- process$sample
    krige <- function(control) {
      numbers <- kernel_numbers(process$prior, process$parameters)
      cpp_krige(sample, process$prior$layout, numbers, control, TRUE)
    }
    seen <- oracle_cells_seen(sample)
    observed <- oracle_observed(process)
    dual <- solve(observed, sample$values)
    expected <- oracle_covariances(process)$signal[-seen, seen] %*% dual
    expect_equal(krige(control)$field[-seen], c(expected), tolerance = 1e-5)

    rough <- krige(std_control(tol = 1e-2))
    reached <- sum(rough$dual * (2 * sample$values - observed %*% rough$dual))
    expect_lte(sum(dual * sample$values) / reached - 1, rough$gap + 1e-10)
    expect_lte(rough$gap, 1e-2)
  }
})

test_that("a large hole is kriged to its posterior mean, however many observations there are", {
  truth <- outer(1:200, 1:150, function(i, j) sin(i / 30 + j / 50))
  x <- replace(truth + with_seed(1, rnorm(3e4, sd = 0.3)), row(truth) > 120 & col(truth) > 70, NA)
  data <- std_data(x)
  process <- saved_process(sketch_process(data, control), data)
  field <- function(control) local_field(process, data, list(), control)$field
  expect_lt(max(abs(field(std_control()) - field(std_control(1e-9)))), 0.02)
})

# A deviance of 2 is the price of one parameter in Akaike's criterion.
test_that("the learned variances are within 6 of the best exact deviance", {
  walk <- with_seed(1, cumsum(rnorm(150)) + rnorm(150, sd = 0.5))
  surface <- volcano[seq(1, 80, 5), seq(1, 60, 5)]
  for (x in list(replace(walk, 40:60, NA), replace(surface, row(surface) %% 3 == 0, NA))) {
    process <- finish_process(sketch_process(std_data(x), control), std_data(x), control)
    best <- optim(
      process$parameters, oracle_deviance,
      process = process, method = "BFGS", control = list(maxit = 10)
    )
    expect_lt(oracle_deviance(process$parameters, process) - best$value, 6)
  }
})

test_that("a fit with a local part multiplies out, decomposes and is reproduced", {
  x <- replace(volcano[1:40, 1:30], with_seed(2, runif(1200)) < 0.7, NA)
  cv <- std_cv(x)
  fit <- cv$fit
  expect_output(print(cv), "Local part: [0-9]+% of the fit")
  expect_lte(fit$gap, fit$control$tol)
  product <- kronecker_expand(coef(cv), std_bases(cv))
  expect_equal(fit$center + c(fit$scale) * product, fitted(cv), ignore_attr = TRUE)
  tucker <- std_tucker(cv)
  product <- kronecker_expand(tucker$core, tucker$factors)
  expect_equal(product, fitted(cv), ignore_attr = TRUE, tolerance = 1e-5)
  again <- do.call(std_fit, c(list(x), fit_settings(fit)))
  expect_equal(fitted(again), fitted(cv), tolerance = 1e-3)
  expect_equal(fitted(std_fit(x, fit$lambda, fit$mu, fit$basis)), fitted(cv), tolerance = 1e-3)
})

test_that("stated settings leave the local part out", {
  x <- replace(with_seed(1, cumsum(rnorm(200))), 50:60, NA)
  expect_true(has_local_part(std_cv(x)$fit))
  for (stated in list(list(lambda = 0), list(center = TRUE), list(basis = basis_cosine()))) {
    expect_false(has_local_part(do.call(std_cv, c(list(x), stated))$fit))
  }
})
