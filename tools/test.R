# Tests the installed package and counts the expectations. Run by tools/test and tools/sanitize.
filter <- commandArgs(TRUE)
results <- as.data.frame(testthat::test_local(
  filter = if (length(filter) > 0) filter[1],
  reporter = "summary", load_package = "installed", stop_on_failure = FALSE
))
failed <- sum(results$failed, results$error)
cat(sprintf(
  "%d passed, %d failed, %d skipped\n", sum(results$passed), failed, sum(results$skipped)
))
quit(status = as.integer(failed > 0))
