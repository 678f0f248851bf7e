# Lints all R code. The package must be installed, for lintr to know its functions.

# So that a call to a function from a neighbouring file is not taken for a call to nothing.
library(testthat)
library(smoothtucker)
definitions <- c(
  "tools/dependencies.R",
  Sys.glob(c("bench/*/*.R", "inst/*/*.R", "tests/testthat/helper*.R"))
)
for (file in definitions) source(file)

# lint_dir() passes over hidden folders.
lints <- list(lintr::lint_dir(), lintr::lint(".ci/lint.R"))
for (found in lints) print(found)
quit(status = as.integer(any(lengths(lints) > 0)))
