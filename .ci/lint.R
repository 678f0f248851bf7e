# Lints all R code. The package must be installed, for lintr to know its functions.

# So that a call to a function from a neighbouring file is not taken for a call to nothing.
library(testthat)
library(smoothtucker)
definitions <- c(
  "tools/dependencies.R",
  Sys.glob(c("bench/*/*.R", "inst/*/*.R", "tests/testthat/helper*.R"))
)
for (file in definitions) source(file)

lints <- lintr::lint_dir()
print(lints)
quit(status = as.integer(length(lints) > 0))
