# Hides 80% of five fluorescence spectra, completes them, and draws one. Run by tools/demo.
# The README's picture is that of `tools/demo man/figures/amino.png`.
library(smoothtucker)

picture <- commandArgs(TRUE)[1]
data(amino, package = "rrcov3way")
names(dimnames(amino)) <- c("sample", "emission", "excitation")

set.seed(1)
hidden <- runif(length(amino)) < 0.8
cv <- std_cv(replace(amino, hidden, NA))
print(cv)

error <- sqrt(mean((std_impute(cv) - amino)[hidden]^2))
cat(sprintf(
  "\nRMSE on the %d hidden cells: %.2f, which is %.1f%% of the data's root mean square.\n",
  sum(hidden), error, 100 * error / sqrt(mean(amino^2))
))

png(picture, width = 1000, height = 330, res = 110)
plot(cv, slices = list(sample = "Sample 4"), contours = TRUE)
invisible(dev.off())
cat("Picture written to ", picture, "\n", sep = "")
