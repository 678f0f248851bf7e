# What must hold for any problem, tried on random shapes, masks, bases and scales.

pick <- function(...) list(...)[[sample.int(...length(), 1)]]

random_basis <- function() {
  size <- sample(4:6, 1)
  decay <- pick(0, 1, 2.5)
  pick(
    basis_cosine(size - 2, decay), basis_fourier(size - 1, decay), basis_bspline(size, decay),
    basis_wavelet(4, decay), basis_identity()
  )
}

random_mask <- function(extent) {
  cells <- array(0, extent)
  mask <- pick(
    cells > 0,
    stats::runif(length(cells)) < pick(0.3, 0.8),
    slice.index(cells, 1) == 2,
    slice.index(cells, 1) > extent[1] / 2 & slice.index(cells, 2) > extent[2] / 2
  )
  replace(mask, sample.int(length(mask), 2), FALSE)
}

# The arguments of std_fit(), and the `unit` of the values.
random_problem <- function(seed) {
  withr::local_seed(seed)
  extent <- pick(sample(2:9, 2, TRUE), c(sample(2:5, 2, TRUE), sample(1:4, 1)), c(3, 2, 2, 3))
  unit <- 10^stats::runif(1, -9, 9)
  signal <- Reduce(outer, lapply(extent, function(n) sin(seq_len(n) / 2 + stats::runif(1))))
  x <- unit * (signal + stats::rnorm(length(signal), sd = pick(0.01, 0.3)) + pick(0, 1000))
  penalties <- pick(c(1, 0), c(0, 1), c(1, 1)) * 10^stats::runif(2, -3, -1)
  list(unit = unit, args = list(
    x = replace(x, random_mask(extent), NA), lambda = penalties[1] * unit, mu = penalties[2],
    basis = lapply(extent, function(n) random_basis()),
    coords = lapply(extent, function(n) 10^stats::runif(1, -6, 6) * cumsum(stats::runif(n, 1, 3))),
    penalty = pick("overlapped", "latent")
  ))
}

fit_problem <- function(args, ...) {
  do.call(std_fit, c(args, list(control = std_control(..., max_iter = 50000))))
}

# Levels that an identity basis knows nothing about are NA, with a warning.
quiet_predict <- function(fit) suppressWarnings(predict(fit))

unknown_cells <- function(args) {
  unknown <- array(FALSE, dim(args$x))
  for (k in which(vapply(args$basis, function(basis) basis$family == "identity", NA))) {
    unknown <- unknown | slice.index(unknown, k) %in% which(apply(is.na(args$x), k, all))
  }
  unknown
}

permute_modes <- function(args, order) {
  args$x <- aperm(args$x, order)
  args[c("basis", "coords")] <- lapply(args[c("basis", "coords")], `[`, order)
  args
}

permute_levels <- function(args, index) {
  args$x <- take(args$x, index)
  args$coords <- Map(`[`, args$coords, index)
  args
}

test_that("random problems give finite values and an honest gap", {
  for (seed in 1:20) {
    args <- random_problem(seed)$args
    fit <- fit_problem(args, tol = 1e-3)
    expect_identical(is.finite(quiet_predict(fit)), !unknown_cells(args), info = seed)
    expect_optimal(fit, args$x)
  }
})

test_that("the order of modes and of levels does not matter", {
  for (seed in 21:50) {
    problem <- random_problem(seed)
    args <- problem$args
    order <- with_seed(seed, sample(length(dim(args$x))))
    index <- with_seed(seed, lapply(dim(args$x), sample))
    fits <- lapply(
      list(args, permute_modes(args, order), permute_levels(args, index)), fit_problem,
      tol = 1e-8
    )
    objectives <- vapply(fits, `[[`, 0, "objective") / problem$unit^2
    expect_equal(objectives, rep(objectives[1], 3), tolerance = 1e-7, info = seed)
    values <- lapply(fits, function(fit) quiet_predict(fit) / problem$unit)
    moved <- c(aperm(values[[1]], order), take(values[[1]], index))
    expect_lt(max(abs(moved - unlist(values[-1])), na.rm = TRUE), 1e-3, label = paste("Seed", seed))
  }
})
