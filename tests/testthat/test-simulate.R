test_that("the truth is the product of the core and factors, with the ranks asked for", {
  for (kind in c("cosine", "power", "rough")) {
    sim <- std_simulate(c(9, 8, 7), c(4, 3, 2), factors = kind, seed = 1)
    product <- Reduce(kronecker, rev(sim$factors)) %*% c(sim$core)
    expect_equal(sim$truth, array(product, c(9, 8, 7)))
    ranks <- vapply(1:3, function(k) qr(apply(sim$truth, k, c))$rank, 0)
    expect_equal(ranks, c(4, 3, 2))
    expect_equal(mean(sim$truth^2), sum(sim$core^2))
  }
})

test_that("the first power factors are the paper's functions", {
  factors <- std_simulate(rep(10, 4), 2, factors = "power", seed = 1)$factors
  z <- 1:10 / 10
  for (k in 1:4) {
    expect_equal(sd(factors[[k]][, 1] / list(z, z^2, sqrt(z), z)[[k]]), 0)
  }
})

test_that("a cosine array lies in the span of as many cosines as its rank", {
  sim <- std_simulate(c(12, 9), 3, sd = 0, seed = 1)
  fit <- std_fit(sim$x, lambda = 0, mu = 1e-9, basis = basis_cosine(3), center = FALSE)
  expect_equal(fitted(fit), sim$truth, tolerance = 1e-4, ignore_attr = TRUE)
})

test_that("the noise has the standard deviation asked for", {
  sim <- std_simulate(c(100, 100), sd = 0.3, seed = 1)
  expect_equal(sd(sim$x - sim$truth), 0.3, tolerance = 0.03)
})

test_that("a seed repeats the array and leaves the caller's stream alone", {
  withr::local_seed(1)
  before <- .Random.seed
  expect_identical(std_simulate(seed = 2), std_simulate(seed = 2))
  expect_identical(.Random.seed, before)
  expect_false(identical(std_simulate(), std_simulate()))
})

test_that("impossible shapes are refused by name", {
  expect_error(std_simulate(10), "`dim` must give")
  expect_error(std_simulate(c(10, 2.5)), "`dim[2]`", fixed = TRUE)
  expect_error(std_simulate(c(10, 2)), "`ranks[2]`", fixed = TRUE)
  expect_error(std_simulate(ranks = 1:2), "one for each of the 3 modes")
  expect_error(std_simulate(ranks = c(5, 2, 2)), "No array has these `ranks`")
  expect_error(std_simulate(sd = -1), "`sd`")
  expect_error(std_simulate(factors = "smooth"), "`factors`")
})
