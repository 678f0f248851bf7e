# The paper's experiments at full size, from inst/paper/experiments.R.

section_paper <- function() {
  replications <- as.integer(Sys.getenv("BENCH_REPLICATIONS", "100"))
  show <- function(title, table) {
    cat("\n", title, ":\n", sep = "")
    print(table, digits = 3, row.names = FALSE)
  }
  ranks <- rank_experiment(replications)
  show("Figure 2 and Theorem 5", rank_lines(ranks))
  interpolation <- interpolation_experiment(replications)
  show("Theorem 6", interpolation)
  video <- video_experiment()
  show("Figure 5", video$errors)
  noise <- noise_experiment(replications, sds = 1:10 / 10)
  show("Figure 3", noise)
  show("Figure 3, geometric mean over the noise levels", noise_summary(noise))
  claims <- paper_claims(ranks, noise, interpolation, video)
  cat("", paste("|", do.call(paste, c(claims, sep = " | ")), "|"), sep = "\n")
}
