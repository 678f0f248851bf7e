# std_cv(x) with no hints, on small data of many kinds with six patterns of gaps.

score_wide <- function(case) {
  misses <- function(fill) (c(fill) - c(case$y))[case$hidden]
  error <- function(fill) sqrt(mean((misses(fill) / case$unit[case$hidden])^2))
  rivals <- vapply(baseline_fills(case), error, 0)
  cv <- tune_quietly(case$x)
  band <- suppressWarnings(predict(cv, interval = "prediction", level = 0.9))
  list(
    is_extrapolation(case), error(band$fit) / min(rivals),
    mean(misses(band$lwr) <= 0 & misses(band$upr) >= 0), cv$error / sqrt(mean(misses(band$fit)^2))
  )
}

section_wide <- function() {
  cases <- wide_cases(as.integer(Sys.getenv("BENCH_SEED", "7205")))
  rows <- measure_each(cases, c("beyond", "ratio", "coverage", "promise"), score_wide)
  ratio <- rows$ratio[!rows$beyond]
  coverage <- rows$coverage[!rows$beyond]
  verdict("wide: error / best baseline's, geometric mean", geometric_mean(ratio), "<=", 0.72, 0.6)
  verdict("wide: share of cases above 1.25", mean(ratio > 1.25), "<=", 0.04, 0)
  verdict("wide: the worst case", max(ratio), "<=", 2.5, 1.5)
  calibrated <- mean(coverage >= 0.8 & coverage <= 0.97)
  verdict("wide: share with coverage from 0.80 to 0.97", calibrated, ">=", 0.85, 0.95)
  verdict("wide: share with coverage under 0.70", mean(rows$coverage < 0.7), "<=", 0.06, 0.02)
  kept <- mean(abs(log2(rows$promise)) <= 1)
  verdict("wide: share of promised errors within a factor of 2", kept, ">=", 0.9, 0.97)
}
