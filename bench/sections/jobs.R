# std_cv(x) with no hints and its 95% intervals, beside the specialist's best tool for each job.

# The interval score is the width of the interval plus 40 times any miss.
job_scores <- function(job, run) {
  found <- run$value
  miss <- pmax(found$lwr - job$truth, job$truth - found$upr, 0)
  c(
    error = sqrt(mean((found$fit - job$truth)^2)),
    interval = mean(found$upr - found$lwr + 40 * miss), coverage = mean(miss == 0),
    seconds = run$seconds
  )
}

do_job <- function(job) {
  cv <- std_cv(job$x, exclude = job$exclude, control = one_thread())
  found <- predict(cv, job$newdata, interval = "prediction")
  if (is.null(job$newdata)) lapply(found, function(cells) c(cells)[job$hidden]) else found
}

ask_peer <- function(peer, job) {
  set.seed(1)
  utils::capture.output(found <- suppressMessages(suppressWarnings(peer(job))))
  reach <- qnorm(0.975) * if (is.null(found$sd)) NA else found$sd
  list(fit = found$fit, lwr = found$fit - reach, upr = found$fit + reach)
}

measure_jobs <- function(jobs) {
  columns <- c("kind", "error", "peer", "ratio", "interval", "coverage", "seconds", "peer_seconds")
  names <- stats::setNames(nm = chosen_arrays(names(jobs)))
  measure_each(names, columns, function(name) {
    job <- jobs[[name]]()
    ours <- job_scores(job, timed(do_job(job)))
    peers <- lapply(job_peers[[job$kind]], function(x) job_scores(job, timed(ask_peer(x, job))))
    peers <- do.call(rbind, c(peers, list(published = published_scores[[name]])))
    best <- which.min(peers[, "error"])
    list(
      job$kind, ours[["error"]], rownames(peers)[best], ours[["error"]] / peers[best, "error"],
      ours[["interval"]] / sort(unname(peers[, "interval"]))[1], ours[["coverage"]],
      ours[["seconds"]], peers[best, "seconds"]
    )
  })
}

judge_jobs <- function(label, rows, must = c(NA, NA, NA), aim = NA) {
  if (nrow(rows) > 0) {
    claim <- function(text) paste0(label, ": ", text)
    mean <- geometric_mean(rows$ratio)
    verdict(claim(paste("error / best peer's, mean of", nrow(rows))), mean, "<=", must[1], aim)
    verdict(claim("the worst case"), max(rows$ratio), must = must[2])
    interval <- geometric_mean(stats::na.omit(rows$interval))
    verdict(claim("interval score / best peer's"), interval, must = must[3])
  }
}

section_jobs <- function() {
  folder <- data_file("jobs", "data")
  if (is.null(folder)) skip_section("its splits are not under BENCH_DATA")
  files <- list.files(folder, "[.]rds$", full.names = TRUE)
  readers <- lapply(files, function(file) function() readRDS(file))
  rows <- measure_jobs(stats::setNames(readers, sub("[.]rds$", "", basename(files))))
  judge_jobs("jobs, space and time", rows[rows$kind != "visits", ], c(0.95, 1.1, 1), 0.85)
  judge_jobs("jobs, visits", rows[rows$kind == "visits", ], c(0.92, 1.05, 1), 0.85)
}

section_fresh <- function() {
  rows <- measure_jobs(lapply(fresh_jobs, function(make) {
    function() {
      set.seed(1)
      make()
    }
  }))
  judge_jobs("fresh, space and time", rows[rows$kind != "visits", ])
  judge_jobs("fresh, visits", rows[rows$kind == "visits", ])
}
