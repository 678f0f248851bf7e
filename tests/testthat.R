library(testthat)
library(smoothtucker)

test_check("smoothtucker")
