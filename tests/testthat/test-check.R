test_that("check_number() names the argument, the rule and what it was given", {
  expect_identical(check_number(2, "size", min = 1, whole = TRUE), 2)
  expect_null(check_number(NULL, "size", null = TRUE))
  expect_error(check_number(1.5, "size", 1, whole = TRUE), "`size`.*whole.*at least 1, not 1.5")
  expect_error(check_number(2, "level", 0, 1), "from 0 to 1, not 2")
  expect_error(check_number(2, "shift", max = 1), "at most 1")
  for (bad in list(NULL, NA_real_, Inf, "1", TRUE, 1:2)) {
    expect_error(check_number(bad, "mu"), "`mu` must be one finite number")
  }
})

test_that("flags and choices are checked", {
  expect_false(check_flag(FALSE, "adapt"))
  expect_error(check_flag(NA, "adapt"), "`adapt` must be TRUE or FALSE, not NA")
  expect_identical(check_choice(c("a", "b"), c("a", "b"), "loss"), "a")
  expect_identical(check_choice("b", c("a", "b"), "loss"), "b")
  expect_error(check_choice("%s", c("a", "b"), "loss"), '"a", "b", not "%s"', fixed = TRUE)
})

test_that("stray arguments are named without being evaluated", {
  expect_null(check_dots_empty())
  expect_error(check_dots_empty(1, lamda = stop("evaluated")), 'Unknown argument "lamda"')
  expect_error(check_dots_empty(1), "unnamed")
})

test_that("a missing package comes with the command that installs it", {
  expect_error(check_installed("not.a.package", "to read x"), "install.packages")
})

test_that("long lists of names are cut short", {
  expect_identical(quote_names(letters, most = 2), '"a", "b" and 24 more')
})

test_that("with_seed() ignores the caller's generator and leaves it as it was", {
  withr::local_seed(1, .rng_kind = "Mersenne-Twister")
  expected <- runif(2)
  withr::local_seed(5, .rng_kind = "L'Ecuyer-CMRG")
  before <- .Random.seed
  expect_identical(with_seed(1, runif(2)), expected)
  expect_error(with_seed(1, stop("inside")), "inside")
  expect_identical(.Random.seed, before)

  rm(".Random.seed", envir = globalenv())
  with_seed(1, runif(1))
  expect_false(exists(".Random.seed", globalenv()))
  expect_identical(RNGkind()[1], "L'Ecuyer-CMRG")
})
