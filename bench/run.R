# Measures this checkout beside its peers and its targets. Installs whatever is lacking.
#
#   Rscript bench/run.R [SECTION ...]
#
# docs/benchmarks.md describes the sections and the BENCH_* environment variables.

script <- sub("--file=", "", grep("--file=", commandArgs(), value = TRUE), fixed = TRUE)
if (nzchar(Sys.getenv("BENCH_DATA"))) {
  Sys.setenv(BENCH_DATA = normalizePath(Sys.getenv("BENCH_DATA"), mustWork = TRUE))
}
setwd(file.path(dirname(script), ".."))
for (file in c("tools/dependencies.R", Sys.glob("bench/*/*.R"))) source(file)

sections <- commandArgs(TRUE)
if (length(sections) == 0) sections <- setdiff(section_names, "paper")
unknown <- setdiff(sections, section_names)
if (length(unknown) > 0) {
  stop("No section ", toString(unknown), ". Choose from ", toString(section_names), call. = FALSE)
}

install_dependencies("Config/Needs/bench")
if (length(blas_folders("openblas")) == 0) system2("tools/apt-install", "libopenblas0-pthread")
build <- file.path(tempdir(), "library")
if (system2("tools/install", shQuote(build), stdout = FALSE, stderr = FALSE) != 0) {
  stop("The package did not install. Run tools/test to see why.", call. = FALSE)
}
.libPaths(c(build, .libPaths()))

quit(status = as.integer(!in_new_process(call("run_sections", sections))))
