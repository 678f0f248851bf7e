# Fits beside other processes: saved and read elsewhere, forked, and interrupted.

skip_without_child <- function() {
  testthat::skip_if_not_installed("callr")
  loaded <- getNamespaceInfo("smoothtucker", "path")
  testthat::skip_if_not(dir.exists(file.path(loaded, "Meta")), "the package is not installed")
}

# Large enough for the solver to share its work among threads.
noisy_cube <- function(extent) {
  with_seed(1, {
    x <- array(sin(seq_len(prod(extent)) / 50) + stats::rnorm(prod(extent)), extent)
    replace(x, stats::runif(length(x)) < 0.5, NA)
  })
}

test_that("a saved fit predicts the same in a new process", {
  skip_without_child()
  fit <- std_fit(long_table(small_spectrum()), 0.01, value = "y")
  path <- withr::local_tempfile()
  saveRDS(fit, path)
  use <- function(path) {
    loadNamespace("smoothtucker")
    fit <- readRDS(path)
    list(stats::predict(fit, grid = list(emission = 301:305)), smoothtucker::std_impute(fit))
  }
  expect_equal(callr::r(use, list(path)), use(path), tolerance = 1e-12)
})

test_that("forked workers can fit after a threaded fit in their parent", {
  skip_on_os("windows")
  skip_on_cran()
  skip_without_child()
  fork <- function(x) {
    control <- smoothtucker::std_control(tol = 1e-2, threads = 2)
    objective <- function(i) smoothtucker::std_fit(x, 0.01, control = control)$objective
    c(objective(), unlist(parallel::mclapply(1:2, objective, mc.cores = 2)))
  }
  objectives <- callr::r(fork, list(noisy_cube(c(50, 50, 40))), timeout = 120)
  expect_equal(objectives, rep(objectives[1], 3))
})

# Runs in a child: starts a fit that would take minutes, and reports on what an interrupt leaves.
endless_fit <- function(x, tuned, started) {
  count_threads <- function() length(dir("/proc/self/task"))
  small_fit <- function() smoothtucker::std_fit(datasets::volcano[1:9, 1:9], 0.1)$objective
  control <- smoothtucker::std_control(tol = 1e-12, max_iter = 1e6, threads = 2)
  before <- list(threads = count_threads(), x = x + 0, objective = small_fit())
  file.create(started)
  stopped <- tryCatch(interrupt = function(condition) Sys.time(), {
    while (tuned) smoothtucker::std_cv(x, control = control)
    repeat smoothtucker::std_fit(x, 1e-3, control = control)
  })
  after <- list(threads = count_threads(), x = x, objective = small_fit())
  list(stopped = stopped, before = before, after = after)
}

expect_clean_interrupt <- function(tuned) {
  started <- withr::local_tempfile()
  child <- callr::r_bg(endless_fit, list(noisy_cube(c(60, 60, 60)), tuned, started))
  withr::defer(child$kill())
  while (child$is_alive() && !file.exists(started)) Sys.sleep(0.05)
  Sys.sleep(1)
  sent <- Sys.time()
  child$interrupt()
  child$wait(30000)
  result <- child$get_result()
  testthat::expect_lt(as.double(result$stopped - sent, units = "secs"), 1)
  testthat::expect_identical(result$after, result$before)
}

test_that("an interrupt stops a fit or its tuning within a second and leaves R as it was", {
  skip_on_os("windows")
  skip_on_cran()
  skip_without_child()
  expect_clean_interrupt(tuned = FALSE)
  expect_clean_interrupt(tuned = TRUE)
})

# Runs in a child, which limits its own address space so that the folds' solvers cannot all start.
starved_search <- function(x) {
  count_threads <- function() length(dir("/proc/self/task"))
  small_search <- function() smoothtucker::std_cv(x[1:30, 1:30, 1:20], adapt = 0)$error
  control <- smoothtucker::std_control(threads = 2, memory = Inf)
  # OpenBLAS reserves a buffer for each thread that is in it at once, and would retry for ever if it
  # could not. Decomposing two large bases side by side keeps both threads there.
  smoothtucker::std_fit(matrix(x, 1000), 0, 1, smoothtucker::basis_cosine(800), control = control)
  gc()
  before <- list(error = small_search(), threads = count_threads())
  status <- grep("^VmSize", readLines("/proc/self/status"), value = TRUE)
  bytes <- 1024 * as.double(gsub("\\D", "", status)) + 400 * length(x)
  system2("prlimit", c("--pid", Sys.getpid(), sprintf("--as=%.0f:", bytes)))
  basis <- smoothtucker::basis_identity()
  failure <- tryCatch(smoothtucker::std_cv(x, 0.01, 0, basis, control = control), error = identity)
  after <- list(error = small_search(), threads = count_threads())
  list(failure = failure, before = before, after = after)
}

test_that("running out of memory among the threads is an error that leaves R usable", {
  skip_on_cran()
  skip_without_child()
  skip_if(Sys.which("prlimit") == "", "prlimit is not installed")
  skip_if(nzchar(Sys.getenv("ASAN_OPTIONS")), "AddressSanitizer cannot run in limited memory")
  result <- callr::r(starved_search, list(noisy_cube(c(100, 100, 100))), timeout = 120)
  expect_s3_class(result$failure, "std::bad_alloc")
  expect_identical(result$after, result$before)
})

test_that("an interrupt while chunks are read stays an interrupt", {
  skip_on_os("windows")
  skip_without_child()
  interrupted <- function() {
    read <- function(i) {
      tools::pskill(Sys.getpid(), tools::SIGINT)
      Sys.sleep(5)
    }
    tryCatch(smoothtucker::std_data(1:2, read = read), interrupt = function(condition) "stopped")
  }
  expect_identical(callr::r(interrupted), "stopped")
})

test_that("workers get the globals of a reader that a factory made", {
  skip_on_cran()
  skip_if_not_installed("future")
  skip_without_child()
  script <- quote({
    size <- 2
    load_day <- function(day) data.frame(day = day, value = size)
    scaled <- function(read, size) {
      force(read)
      force(size)
      function(day) transform(read(day), value = size * value)
    }
    future::plan(future::multisession, workers = 2)
    smoothtucker::std_data(1:4, read = scaled(function(day) load_day(day), 10))$source$mean
  })
  expect_equal(callr::r(function(script) eval(script, globalenv()), list(script)), 20)
})
