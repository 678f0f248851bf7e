# How the levels of a short mode, such as variables, go together is only estimated. Draws that took
# it as known would make a regression between those variables look surer than it is. Its error is
# taken from a jackknife, which learns the process again without each of a few groups of fibres.

jackknife_groups <- 8

# `count` draws of what that error does to the mean at the `targets`, or 0 if no mode is short.
covariance_errors <- function(posterior, targets, count) {
  process <- posterior$process
  short <- match(TRUE, vapply(process$learning$modes, `[[`, NA, "short"))
  if (is.na(short)) {
    return(0)
  }
  control <- posterior$fit$control
  learning <- resumed_process(process, posterior$seen, control)
  fibres <- sample_fibres(learning$sample, short)
  means <- do.call(cbind, lapply(seq_len(jackknife_groups), function(group) {
    left_out <- fibres %% jackknife_groups == group - 1
    relearned <- relearn_without(learning, left_out, control)
    process$numbers <- unname(kernel_numbers(learning$prior, relearned$parameters))
    local_moments(process, posterior$observed, targets, control)$mean
  }))
  normals <- matrix(stats::rnorm(jackknife_groups * count), jackknife_groups)
  sqrt(1 - 1 / jackknife_groups) * (means - rowMeans(means)) %*% normals
}

# The `saved` process, ready to go on learning from the grid that it has `seen`.
resumed_process <- function(saved, seen, control) {
  sample <- c(local_sample(seen, saved$reading), saved$learning[c("modes", "ranks")])
  count <- conditionals_for[["final"]]
  sample$conditionals <- cpp_conditionals(sample$places, count, control$threads)
  process <- new_process(sample, saved$learning)
  process$prior$offset <- saved$learning$offset
  process
}
