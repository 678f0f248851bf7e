# Quick to fit, as only the folds matter here.
quick_cv <- function(x, ..., basis = basis_cosine(3, decay = 1)) {
  std_cv(x, lambda = 0, mu = 0.01, basis = basis, adapt = 0, ...)
}

cube <- example_array(c(24, 20, 18))
level <- lapply(1:3, slice.index, x = cube)
scattered <- with_seed(3, array(runif(length(cube)) < 0.15, dim(cube)))
fibres <- with_seed(4, array(runif(24 * 20) < 0.15, dim(cube)))

# By fold, the cells that it holds out when `gaps` are missing.
held_out <- function(gaps, ...) {
  folds <- quick_cv(replace(example_array(dim(gaps)), gaps, NA), ...)$folds
  testthat::expect_true(all(folds[gaps] == 0))
  lapply(seq_len(max(folds)), `==`, folds)
}

test_that("gaps at the ends of fibres are imitated at the ends of what is observed", {
  times <- col(matrix(0, 60, 20))
  last <- with_seed(1, sample(10:20, 60, replace = TRUE))
  for (gaps in list(times > last, times > 17, times < 4)) {
    x <- replace(example_array(c(60, 20)), gaps, NA)
    held <- quick_cv(x, labels = 1)$folds == 1
    outermost <- if (any(gaps[, 1])) times == 4 else times == rowSums(!gaps)
    cut <- rowSums(held) > 0
    expect_gt(mean(held[outermost & cut]), 0.8)
  }
})

# The share of the held-out cells that lie where nothing is left at their levels of `modes`.
share_in_whole <- function(held, gaps, modes) {
  whole <- function(cells) sum(apply(cells, modes, sum)[apply(cells | gaps, modes, all)])
  sum(vapply(held, whole, 0)) / sum(unlist(held))
}

# The share of the held-out cells whose successor along `mode` is hidden too.
share_beside <- function(held, gaps, mode) {
  beside <- function(cells) {
    hidden <- oracle_unfold(cells | gaps, mode)
    sum(oracle_unfold(cells, mode)[-nrow(hidden), ] & hidden[-1, ])
  }
  sum(vapply(held, beside, 0)) / sum(unlist(held))
}

test_that("scattered gaps, and no gaps, are imitated by scattered cells", {
  for (gaps in list(scattered, scattered & FALSE)) {
    held <- held_out(gaps, folds = 4)
    expect_equal(vapply(held, sum, 0), rep(sum(!gaps) / 8, 4), tolerance = 0.02)
    by_chance <- mean(held[[1]] | gaps)
    for (mode in 1:3) expect_lt(abs(share_beside(held, gaps, mode) - by_chance), 0.05)
  }
})

test_that("missing fibres are imitated by whole fibres along the same mode", {
  held <- held_out(fibres)
  expect_gt(share_in_whole(held, fibres, 1:2), 0.95)
  expect_lt(share_in_whole(held, fibres, 2:3), 0.05)
  expect_equal(share_in_whole(held, fibres, 1), 0)
})

test_that("missing slices are imitated by whole slices of the same mode", {
  gaps <- level[[2]] == 4 | level[[2]] == 11 | level[[2]] == 15
  expect_equal(share_in_whole(held_out(gaps), gaps, 2), 1)
})

test_that("missing rows and columns that cross are imitated by both", {
  gaps <- outer(1:60 %in% c(5, 14, 22, 37, 41, 53), 1:50 %in% c(3, 17, 26, 32, 44), "|")
  folds <- quick_cv(replace(example_array(dim(gaps)), gaps, NA))$folds
  # A cell where two folds cross is scored in only one of them.
  whole <- lapply(1:2, function(mode) apply(folds > 0 | gaps, mode, all) & !apply(gaps, mode, all))
  expect_gte(min(vapply(whole, sum, 0)), 5)
  expect_true(all(outer(whole[[1]], whole[[2]], "|")[folds > 0]))
})

test_that("blocks are imitated by blocks, also on a shuffled axis", {
  gaps <- matrix(FALSE, 70, 60)
  gaps[11:18, 6:13] <- gaps[41:48, 21:28] <- gaps[26:33, 45:52] <- TRUE
  mixed <- order(sin(1:70))
  x <- replace(example_array(dim(gaps)), gaps, NA)
  folds <- quick_cv(x[mixed, ], coords = list(mixed, NULL))$folds[order(mixed), ]
  for (held in list(held_out(gaps), lapply(seq_len(max(folds)), `==`, folds))) {
    for (mode in 1:2) expect_gt(share_beside(held, gaps, mode), 0.7)
    for (mode in 1:2) expect_equal(share_in_whole(held, gaps, mode), 0)
  }
})

test_that("a mix of gaps is imitated in about its proportions", {
  slices <- level[[3]] == 4 | level[[3]] == 9 | level[[3]] == 14
  gaps <- slices | scattered
  # Taken together, as a cell where two folds cross is scored in only one of them.
  share <- share_in_whole(list(Reduce(`|`, held_out(gaps, folds = 3))), gaps, 3)
  expect_lt(abs(share - sum(slices) / sum(gaps)), 0.1)
})

test_that("excluded cells are neither held out nor imitated", {
  held <- held_out(scattered | fibres, exclude = fibres)
  expect_equal(share_in_whole(held, scattered | fibres, 1:2), 0)
  expect_true(all(quick_cv(cube, exclude = fibres)$folds[fibres] == 0))
})

test_that("no fold hides a label altogether", {
  x <- replace(cube, level[[1]] == 3 | level[[1]] == 8, NA)
  dimnames(x) <- list(letters[1:24], NULL, NULL)
  folds <- quick_cv(x)$folds
  expect_equal(share_in_whole(lapply(seq_len(max(folds)), `==`, folds), is.na(x), 1), 0)
})

test_that("folds owe nothing to a mask drawn after set.seed(1)", {
  masks <- list(
    withr::with_seed(1, runif(length(cube)) < 0.125),
    withr::with_seed(1, seq_along(cube) %in% sample(length(cube), length(cube) / 8))
  )
  folds <- quick_cv(cube)$folds
  for (mask in masks) {
    for (fold in seq_len(max(folds))) expect_lt(abs(cor(mask, c(folds == fold))), 0.05)
  }
})

test_that("a seed leaves the caller's stream alone, and NULL draws from it", {
  x <- cube[, , 1]
  withr::local_seed(5)
  stream <- .Random.seed
  folds <- std_cv(x)$folds
  expect_identical(.Random.seed, stream)
  expect_false(identical(quick_cv(x, seed = 2)$folds, folds))

  drawn <- quick_cv(x, seed = NULL)$folds
  expect_false(identical(quick_cv(x, seed = NULL)$folds, drawn))
  expect_identical(withr::with_seed(5, quick_cv(x, seed = NULL)$folds), drawn)
  expect_identical(quick_cv(x)$folds, folds)
})

test_that("the user's folds are kept, numbered from 1, on the observed cells", {
  x <- replace(cube, scattered, NA)
  folds <- array(c(10, 0, 30, NA, 20), dim(x))
  cv <- quick_cv(x, folds = folds)
  expect_equal(cv$folds, replace(folds / 10, is.na(folds) | scattered, 0))
  expect_length(cv$misses, sum(cv$folds > 0))
})

test_that("unusable folds are refused", {
  x <- cube[, , 1]
  for (folds in list(1, 2.5, "a", NA, x, x * 0, x * 0 + 1, x * 0 - 1, matrix(1:2, 5, 4))) {
    expect_error(quick_cv(x, folds = folds), "`folds`")
  }
  expect_error(quick_cv(x, folds = array(c("a", "b"), dim(x))), "`folds`")
  expect_error(quick_cv(x, seed = "a"), "`seed`")
})
