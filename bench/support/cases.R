# The field benchmark: each real array with four patterns of hidden cells.

field_patterns <- c("random50", "random90", "slices", "blocks")

# Hides 30% of the inner slices of the longest smooth mode.
hide_slices <- function(truth, smooth) {
  extent <- dim(truth)
  mode <- which.max(extent * smooth)
  lost <- 1 + sample.int(extent[mode] - 2, round(0.3 * extent[mode]))
  array(slice.index(truth, mode) %in% lost, extent)
}

# Hides 20% of the cells in boxes a quarter as long as the two longest smooth modes and one cell
# thick in the others (a matrix gets boxes of an eighth).
hide_blocks <- function(truth, smooth) {
  extent <- dim(truth)
  wide <- smooth & rank(-extent * smooth, ties.method = "first") <= 2
  side <- ifelse(wide, ceiling(extent / if (length(extent) == 2) 8 else 4), 1)
  hidden <- array(FALSE, extent)
  while (mean(hidden) < 0.2) {
    box <- Map(function(n, w) sample.int(n - w + 1, 1) + seq_len(w) - 1, extent, side)
    hidden[as.matrix(expand.grid(box))] <- TRUE
  }
  hidden
}

# One case: `x` is what a method sees, `hidden` marks the cells that are scored.
make_case <- function(name, truth, pattern) {
  set.seed(1, "Mersenne-Twister", "Inversion", "Rejection")
  modes <- field_modes[[name]]
  hidden <- switch(pattern,
    random50 = runif(length(truth)) < 0.5,
    random90 = runif(length(truth)) < 0.9,
    slices = hide_slices(truth, modes != "label"),
    blocks = hide_blocks(truth, modes != "label")
  )
  hidden <- array(c(hidden) & !is.na(c(truth)), dim(truth))
  list(
    name = name, pattern = pattern, modes = modes, truth = truth,
    x = replace(truth, hidden, NA), hidden = hidden
  )
}

field_cases <- function(arrays = names(field_modes), patterns = field_patterns) {
  truths <- field_arrays(arrays)
  cases <- list()
  for (name in names(truths)) {
    for (pattern in patterns) {
      cases[[paste(name, pattern)]] <- make_case(name, truths[[name]], pattern)
    }
  }
  cases
}

# The cases with `cv`, which is std_cv(x) with no hints, and its `seconds`. Tuned once in a run.
tuned_cases <- function(patterns = field_patterns) {
  cases <- field_cases(patterns = patterns)
  fresh <- cases[setdiff(names(cases), names(shared$tuned))]
  if (length(fresh) > 0) cat("Tuning", length(fresh), "cases.\n")
  shared$tuned <- c(shared$tuned, map_jobs(fresh, job_count(), function(case) {
    run <- timed(std_cv(case$x, control = one_thread()))
    c(case, list(cv = run$value, seconds = run$seconds))
  }))
  shared$tuned[names(cases)]
}

# Root mean squared error on the hidden cells, in standard deviations of the array.
case_error <- function(case, estimate) {
  sqrt(mean((estimate - case$truth)[case$hidden]^2)) / sd(case$truth, na.rm = TRUE)
}
