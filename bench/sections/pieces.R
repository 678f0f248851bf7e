# Each hand-tuned piece beside a build without it, on work that it is for.

half_observed_matrix <- function() {
  set.seed(3)
  x <- tcrossprod(matrix(rnorm(1e4), 1000), matrix(rnorm(1e4), 1000)) + rnorm(1e6)
  x[runif(1e6) < 0.5] <- NA
  function() std_fit(x, 0.09, basis = basis_identity(), center = FALSE, control = one_thread())
}

tuning_of_a_cube <- function() {
  x <- synthetic_array(c(40, 40, 30))
  function() std_cv(x, control = one_thread())
}

full_rank_fit <- function() std_fit(synthetic_array(rep(64, 3)), 0, 1e-4, control = one_thread())

large_grid_prediction <- function() {
  fit <- full_rank_fit()
  grid <- lapply(c(400, 400, 100), function(n) seq(1, 64, length.out = n))
  function() predict(fit, grid = grid)
}

scattered_prediction <- function() {
  fit <- full_rank_fit()
  points <- matrix(runif(9e5, 1, 64), ncol = 3)
  function() predict(fit, points)
}

# A piece is taken out by an `edit` of a file, or by forcing another `backend`.
hand_tuned_pieces <- list(
  "AVX2 lanes" = list(
    work = "half_observed_matrix",
    edit = c("src/core/runtime/lanes.h", "if (has_avx2()) return", "if (false) return")
  ),
  "huge pages" = list(
    work = "large_grid_prediction",
    edit = c("src/core/runtime/memory.h", "#ifdef MADV_HUGEPAGE", "#if 0")
  ),
  "gradient steps" = list(
    work = "half_observed_matrix",
    edit = c("src/core/solver/proximal_gradient.cpp", "kMostUneven = 1.4", "kMostUneven = 0")
  ),
  "panels" = list(
    work = "scattered_prediction",
    edit = c("R/predict-panels.R", "ifelse(divisible,", "ifelse(divisible & FALSE,")
  ),
  "kernel, reference BLAS" = list(work = "tuning_of_a_cube", backend = "eigen", blas = "reference")
)

# Installs a copy of this checkout with the edit, and returns its library.
build_with <- function(edit) {
  copy <- tempfile()
  dir.create(copy)
  file.copy(c("DESCRIPTION", "NAMESPACE", "R", "src", "tools"), copy, recursive = TRUE)
  path <- file.path(copy, edit[1])
  text <- readLines(path)
  stopifnot("a piece is no longer where it was" = sum(grepl(edit[2], text, fixed = TRUE)) == 1)
  writeLines(sub(edit[2], edit[3], text, fixed = TRUE), path)
  build_copy(copy)
}

seconds_of_work <- function(work, backend = NULL) {
  options(smoothtucker.backend = backend)
  median_seconds(match.fun(work)(), least = 3, budget = 2)
}

section_pieces <- function() {
  columns <- c("with_s", "without_s", "ratio")
  rows <- measure_each(hand_tuned_pieces, columns, jobs = 1, function(piece) {
    edited <- if (!is.null(piece$edit)) build_with(piece$edit)
    time_in <- function(library, backend) {
      blas <- c(piece$blas, "openblas")[1]
      with_library(library, call("seconds_of_work", piece$work, backend), blas)
    }
    runs <- replicate(5, c(time_in(NULL, NULL), time_in(edited, piece$backend)))
    seconds <- apply(runs, 1, median)
    c(seconds, seconds[2] / seconds[1])
  })
  verdict("pieces: time without / with one, the least", min(rows$ratio), ">=", must = 1.1)
}
