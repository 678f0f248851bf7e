now <- function() as.numeric(Sys.time())

# The value of `code` and the seconds it took.
timed <- function(code) {
  start <- now()
  list(value = code, seconds = now() - start)
}

# The median seconds of `work()`, run `least` times and then again while that is cheap.
median_seconds <- function(work, least = 1, budget = 0.5, most = 15) {
  seconds <- numeric()
  while (length(seconds) < least || (sum(seconds) < budget && length(seconds) < most)) {
    seconds <- c(seconds, timed(work())$seconds)
  }
  median(seconds)
}

# The median seconds of each of `works`. They take turns, so that a slow spell hits them alike.
seconds_in_turn <- function(works, rounds) {
  seconds <- replicate(rounds, vapply(works, function(work) timed(work())$seconds, 0))
  apply(seconds, 1, median)
}

# As timed(), but the value is NULL if `code` fails or is stopped at the limit.
timed_within <- function(limit, code) {
  on.exit(setTimeLimit())
  timed(tryCatch(
    {
      setTimeLimit(elapsed = limit)
      suppressWarnings(code)
    },
    error = function(e) NULL
  ))
}

# The seconds `work()` takes and the megabytes by which it raises the process's peak (Linux only).
cost_of <- function(work) {
  megabytes <- function(field) as.numeric(sub("kB", "", read.dcf("/proc/self/status", field))) / 1e3
  gc()
  # Forgets the peak so far.
  cat("5", file = "/proc/self/clear_refs")
  before <- megabytes("VmRSS")
  list(seconds = timed(work())$seconds, megabytes = megabytes("VmHWM") - before)
}

geometric_mean <- function(x) exp(mean(log(x)))
