# The environment variables that shape a run.

# A path inside the folder of data that CRAN does not hold, or NULL if it is not there.
data_file <- function(...) {
  path <- file.path(Sys.getenv("BENCH_DATA"), ...)
  if (nzchar(Sys.getenv("BENCH_DATA")) && file.exists(path)) path
}

chosen_arrays <- function(arrays) {
  chosen <- strsplit(Sys.getenv("BENCH_ARRAYS"), ",")[[1]]
  if (length(chosen) > 0) intersect(arrays, chosen) else arrays
}

# How many cases run at once, each on one thread.
job_count <- function() as.integer(Sys.getenv("BENCH_JOBS", "2"))

# A limit in seconds, stretched for those who can wait for exact ratios.
patience <- function(seconds) seconds * as.numeric(Sys.getenv("BENCH_PATIENCE", "1"))

one_thread <- function(...) std_control(threads = 1, progress = FALSE, ...)
