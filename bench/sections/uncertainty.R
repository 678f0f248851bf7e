# Prediction intervals and the robust loss, on the field cases.

# The width, plus 2 / alpha times the distance by which the truth falls outside.
interval_score <- function(truth, lower, upper, level) {
  mean(upper - lower + 2 / (1 - level) * pmax(lower - truth, truth - upper, 0))
}

# The constant width is calibrated on the hidden cells themselves, so no constant scores better.
section_intervals <- function() {
  level <- 0.9
  rows <- measure_each(tuned_cases(), c("coverage", "score_ratio", "cost_ratio"), function(case) {
    run <- timed(predict(case$cv, interval = "prediction", level = level))
    band <- lapply(run$value, `[`, case$hidden)
    truth <- case$truth[case$hidden]
    half <- quantile(abs(truth - band$fit), level, names = FALSE)
    constant <- interval_score(truth, band$fit - half, band$fit + half, level)
    c(
      mean(band$lwr <= truth & truth <= band$upr),
      interval_score(truth, band$lwr, band$upr, level) / constant,
      run$seconds / case$seconds
    )
  })
  verdict(sprintf("intervals: cases with coverage from 0.85 to 0.95, of %d", nrow(rows)),
    sum(rows$coverage >= 0.85 & rows$coverage <= 0.95), ">=",
    must = 0.9 * nrow(rows)
  )
  verdict("intervals: score / best constant width's, mean", mean(rows$score_ratio), must = 0.8)
  verdict("intervals: time / std_cv's, worst case", max(rows$cost_ratio), must = 1)
}

# 5% of the observed cells become spikes, 5 to 10 standard deviations from the mean. `found` is the
# share of them among as many of the largest residuals.
section_huber <- function() {
  columns <- c("clean_error", "spiked_error", "ratio", "found", "seconds")
  rows <- measure_each(tuned_cases("random50"), columns, function(case) {
    set.seed(5)
    observed <- which(!is.na(case$x))
    count <- round(0.05 * length(observed))
    spikes <- sample(observed, count)
    size <- sample(c(-1, 1), count, replace = TRUE) * runif(count, 5, 10)
    x <- replace(case$x, spikes, mean(case$x[observed]) + size * sd(case$x[observed]))
    run <- timed(std_cv(x, loss = "huber", control = one_thread()))
    errors <- c(case_error(case, predict(case$cv)), case_error(case, predict(run$value)))
    largest <- order(-abs(residuals(run$value)))[seq_len(count)]
    c(errors, errors[2] / errors[1], mean(spikes %in% largest), run$seconds)
  })
  verdict("huber: error with spikes / clean fit's, worst case", max(rows$ratio), must = 1.25)
  verdict("huber: share of spikes among the largest residuals, worst case", min(rows$found))
}
