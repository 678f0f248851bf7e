# Replaces the call saved in a file by its value. Started by in_new_process().
library(smoothtucker)
for (file in Sys.glob(c("inst/paper/*.R", "bench/*/*.R"))) source(file)
options(warn = 1, width = 120)
exchange <- commandArgs(TRUE)
saveRDS(eval(readRDS(exchange)), exchange)
