# The error of std_cv(x), called with no hints.

is_held_back <- function(rows) sub(" .*", "", rownames(rows)) %in% held_back

section_field <- function() {
  columns <- c("error", "best_peer", "peer_error", "ratio", "promise_ratio", "seconds")
  rows <- measure_each(tuned_cases(), columns, function(case) {
    error <- case_error(case, predict(case$cv))
    peers <- peer_errors(case)
    promised <- case$cv$error / sd(case$truth, na.rm = TRUE)
    list(
      error, names(which.min(peers)), min(peers), error / min(peers), promised / error, case$seconds
    )
  })
  verdict(sprintf("field: error / best peer's, geometric mean of %d", nrow(rows)),
    geometric_mean(rows$ratio),
    must = 0.72, aim = 0.66
  )
  verdict("field: error / best peer's, worst case", max(rows$ratio), must = 1.05)
  verdict("field: cases won", sum(rows$ratio < 1))
  held <- rows$ratio[is_held_back(rows)]
  if (length(held) > 0) {
    verdict(sprintf("field: the %d held back, geometric mean", length(held)), geometric_mean(held))
    verdict("field: those held back, worst case", max(held))
  }
  verdict("field: share of promised errors within a factor of 1.5",
    mean(abs(log(rows$promise_ratio)) <= log(1.5)), ">=",
    must = 0.9
  )
}

section_records <- function() {
  file <- data_file("records", "records.csv")
  if (is.null(file)) skip_section("its data are in no CRAN package and not under BENCH_DATA")
  records <- read.csv(file)
  records <- records[records$array %in% chosen_arrays(records$array), ]
  records <- split(records, paste(records$array, records$mask))
  columns <- c("metric", "error", "record", "ratio", "seconds")
  rows <- measure_each(records, columns, function(record) {
    data <- readRDS(data_file("records", "data", paste0(record$array, ".rds")))
    hidden <- data$hidden[[record$mask]]
    run <- timed(std_cv(replace(data$truth, hidden, NA), control = one_thread()))
    miss <- (predict(run$value) - data$truth)[hidden]
    error <- if (record$metric == "rmse") sqrt(mean(miss^2)) else mean(abs(miss))
    list(record$metric, error, record$record, error / record$record, run$seconds)
  })
  verdict(sprintf("records: beaten, of %d", nrow(rows)), sum(rows$ratio < 1), ">=",
    must = ceiling(nrow(rows) * 30 / 33), aim = nrow(rows)
  )
  verdict("records: error / record, geometric mean", geometric_mean(rows$ratio))
  held <- rows$ratio[is_held_back(rows)]
  if (length(held) > 0) {
    verdict(sprintf("records: beaten, of the %d held back", length(held)), sum(held < 1))
    verdict("records: the held-back cases, geometric mean", geometric_mean(held))
  }
}

# The error of the truncated higher-order SVD at the best of all ranks. The factors are orthonormal,
# so keeping a core cell c whose true value is t changes the squared error by c^2 - 2ct.
best_hosvd_error <- function(case) {
  x <- case$x - mean(case$x)
  truth <- case$truth - mean(case$x)
  rotations <- lapply(seq_along(dim(x)), function(k) t(svd(unfold(x, k), nv = 0)$u))
  core <- expand(x, rotations)
  running_sums <- lapply(dim(core), function(n) 1 * lower.tri(diag(n), diag = TRUE))
  change <- expand(core^2 - 2 * core * expand(truth, rotations), running_sums)
  sqrt((sum(truth^2) + min(change)) / length(x)) / sd(case$truth)
}

# Every complete field array, with noise of 0.3 standard deviations.
section_denoise <- function() {
  truths <- Filter(Negate(anyNA), field_arrays())
  cases <- Map(function(truth, modes) {
    set.seed(4)
    x <- truth + rnorm(length(truth), sd = 0.3 * sd(truth))
    list(x = x, truth = truth, modes = modes, hidden = TRUE)
  }, truths, field_modes[names(truths)])
  rows <- measure_each(cases, c("error", "mgcv", "hosvd", "ratio"), function(case) {
    error <- case_error(case, predict(std_cv(case$x, control = one_thread())))
    peers <- c(run_peer(case, "mgcv")$error, best_hosvd_error(case))
    c(error, peers, error / min(peers))
  })
  verdict("denoise: error / better of mgcv and HOSVD, worst case", max(rows$ratio), must = 1)
  verdict("denoise: the same, geometric mean", geometric_mean(rows$ratio))
}
