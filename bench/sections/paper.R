# The paper's experiments at full size, from inst/paper/experiments.R.

section_paper <- function() {
  replications <- as.integer(Sys.getenv("BENCH_REPLICATIONS", "100"))
  show <- function(title, table) {
    cat("\n", title, ":\n", sep = "")
    print(table, digits = 3, row.names = FALSE)
  }
  show("Figure 2 and Theorem 5", rank_lines(rank_experiment(replications)))
  interpolation <- interpolation_experiment(replications)
  show("Theorem 6", interpolation)
  show("The power of n, by noise level", interpolation_rates(interpolation))
  show("Figure 5", video_experiment(1:54)$errors)
  noise <- noise_experiment(replications, sds = 1:10 / 10)
  show("Figure 3", noise)
  show("Geometric mean over the noise levels", noise_summary(noise))
}
