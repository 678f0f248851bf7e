# Tables that print a row at a time, and the verdicts drawn from them.

section_names <- c(
  "solver", "field", "wide", "records", "jobs", "fresh", "functional", "denoise", "intervals",
  "draws", "huber", "baseline", "softimpute", "peers", "release", "threads", "blas", "predict",
  "timings", "shapes", "scaling", "large", "ablation", "pieces", "paper"
)

# What sections share: the verdicts so far, and the tuned fits.
shared <- new.env()

print_row <- function(label, cells) {
  text <- vapply(cells, format, "", digits = 3, scientific = 2)
  cat(paste0(sprintf("%-36s", label), paste(sprintf("%14s", text), collapse = ""), "\n"))
}

# A data frame with a row for each of the named `items`, whose `columns` are what `measure` returns.
measure_each <- function(items, columns, measure, jobs = job_count()) {
  if (length(items) == 0) skip_section("none of its arrays is chosen and at hand")
  print_row("", columns)
  rows <- map_jobs(names(items), jobs, function(name) {
    row <- stats::setNames(as.list(measure(items[[name]])), columns)
    print_row(name, row)
    data.frame(row, row.names = name)
  })
  do.call(rbind, rows)
}

map_jobs <- function(items, jobs, work) {
  results <- parallel::mclapply(items, work, mc.cores = jobs, mc.preschedule = FALSE)
  for (result in results) {
    if (is.null(result) || inherits(result, "try-error")) stop("A case failed. ", result)
  }
  results
}

skip_section <- function(why) stop(errorCondition(why, class = "skipped"))

# Records `value` beside its targets. `sense` is "<=" or ">=". A value that is only a lower bound,
# because a peer was stopped, leaves a target that it does not reach open.
verdict <- function(claim, value, sense = "<=", must = NA, aim = NA, lower_bound = FALSE) {
  judge <- function(target) {
    if (is.na(target)) {
      return("")
    }
    unmet <- if (lower_bound) "open" else "MISSED"
    paste(sense, signif(target, 3), if (isTRUE(match.fun(sense)(value, target))) "met" else unmet)
  }
  figure <- paste0(if (lower_bound) ">", signif(value, 3))
  record_line(claim, figure, judge(must), judge(aim))
}

verdict_line <- function(...) trimws(sprintf("%-68s %8s  %-16s %s", ...), "right")

record_line <- function(claim, figure = "", must = "", aim = "") {
  line <- verdict_line(claim, figure, must, aim)
  cat(line, "\n", sep = "")
  shared$verdicts <- c(shared$verdicts, line)
}

describe_machine <- function() {
  processor <- grep("^model name", readLines("/proc/cpuinfo"), value = TRUE)
  cat(
    paste0(sub(".*: ", "", processor[1]), ", ", parallel::detectCores(), " cores"),
    R.version.string, extSoftVersion()[["BLAS"]],
    paste("One thread for everyone unless stated,", job_count(), "cases at a time"),
    sep = "\n"
  )
}

# Returns whether every section ran. A missed target is a result, not a failure.
run_sections <- function(sections) {
  describe_machine()
  ran <- vapply(sections, function(name) {
    cat("\n== ", name, " ==\n", sep = "")
    outcome <- timed(tryCatch(match.fun(paste0("section_", name))(), error = identity))
    stopped <- inherits(outcome$value, "error")
    skipped <- inherits(outcome$value, "skipped")
    if (stopped) {
      record_line(paste(name, if (skipped) "skipped:" else "FAILED:", outcome$value$message))
    }
    cat(sprintf("(%.0f s)\n", outcome$seconds))
    skipped || !stopped
  }, TRUE)
  cat("\n== summary ==", verdict_line("", "measured", "must", "aim"), shared$verdicts, sep = "\n")
  all(ran)
}
