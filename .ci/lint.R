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

# R keeps the last of two definitions of a name, in silence.
code <- do.call(c, lapply(Sys.glob("R/*.R"), parse))
assignments <- Filter(function(line) is.call(line) && identical(line[[1]], quote(`<-`)), code)
defined <- vapply(assignments, function(line) deparse(line[[2]]), "")
twice <- defined[duplicated(defined)]
cat(sprintf("%s is defined twice in R/\n", twice), sep = "")

quit(status = as.integer(any(lengths(lints) > 0) || length(twice) > 0))
