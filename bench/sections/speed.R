# All of std_cv beside the peers, on two threads, and under the reference BLAS.

section_peers <- function() {
  load_peers()
  columns <- c("our_s", "multiway", "multiway_cut", "mgcv", "mgcv_cut")
  rows <- measure_each(tuned_cases(), columns, function(case) {
    beside <- function(peer, aim) {
      run <- run_peer(case, peer, patience(min(aim * case$seconds, 15)))
      list(run$seconds / case$seconds, run$stopped)
    }
    mgcv <- beside("mgcv", 20)
    c(case$seconds, if (is.matrix(case$x)) mgcv else beside("multiway", 10), mgcv)
  })
  verdict("peers: multiway's time / std_cv's, geometric mean", geometric_mean(rows$multiway), ">=",
    must = 3, aim = 10, lower_bound = any(rows$multiway_cut)
  )
  verdict("peers: mgcv's time / std_cv's, geometric mean", geometric_mean(rows$mgcv), ">=",
    must = 5, aim = 20, lower_bound = any(rows$mgcv_cut)
  )
}

# One case for each array, taking the patterns in turn.
sample_cases <- function() {
  patterns <- rep_len(field_patterns, length(field_modes))
  cases <- field_cases()
  cases[names(cases) %in% paste(names(field_modes), patterns)]
}

section_threads <- function() {
  tuning_on <- function(threads, x) function() std_cv(x, control = std_control(threads = threads))
  rows <- measure_each(sample_cases(), c("one_s", "two_s", "ratio"), jobs = 1, function(case) {
    seconds <- seconds_in_turn(lapply(1:2, tuning_on, case$x), rounds = 5)
    c(seconds, seconds[1] / seconds[2])
  })
  verdict("threads: std_cv on one / on two, geometric mean", geometric_mean(rows$ratio), ">=",
    must = 1.6, aim = 1.9
  )
}

# The seconds of a range of work in this process, and the BLAS that it has loaded.
time_with_this_blas <- function() {
  tuning <- lapply(sample_cases(), function(case) function() std_cv(case$x, control = one_thread()))
  names(tuning) <- sprintf("std_cv, %s", names(tuning))
  large_matrix <- synthetic_array(c(500, 500))
  everyday <- everyday_work()[c("std_fit", "predict, grid", "predict, 1e6 points", "std_tucker")]
  work <- c(tuning, everyday,
    "std_fit, identity 500 x 500" = function() {
      std_fit(large_matrix, 0.05, basis = basis_identity(), control = one_thread())
    }
  )
  list(blas = extSoftVersion()[["BLAS"]], seconds = vapply(work, median_seconds, 0))
}

section_blas <- function() {
  kinds <- c("openblas", "reference")
  if (any(lengths(lapply(kinds, blas_folders)) == 0)) skip_section("it needs Debian's two BLASes")
  runs <- map_jobs(kinds, job_count(), function(blas) {
    in_new_process(quote(time_with_this_blas()), blas)
  })
  cat(runs[[1]]$blas, runs[[2]]$blas, sep = "\n")
  stopifnot("both processes loaded the same BLAS" = runs[[1]]$blas != runs[[2]]$blas)
  pairs <- Map(c, runs[[1]]$seconds, runs[[2]]$seconds)
  rows <- measure_each(pairs, c("openblas_s", "reference_s", "ratio"), jobs = 1, function(seconds) {
    c(seconds, seconds[2] / seconds[1])
  })
  verdict("blas: reference / OpenBLAS, worst case", max(rows$ratio), must = 2.5, aim = 1.3)
  verdict("blas: the same, geometric mean", geometric_mean(rows$ratio))
}
