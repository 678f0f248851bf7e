# How often 90% intervals for derived quantities cover the truth, over simulated data sets. Each
# study draws one data set and returns the share of its intervals that cover.

draws_level <- 0.9

covers <- function(band, truth) mean(band$lwr <= truth & truth <= band$upr)

tune_quietly <- function(x, ...) std_cv(x, ..., control = one_thread())

# A Gaussian field whose covariance is not one of the local part's: a rational quadratic.
rational_field <- function(side, reach = 5) {
  squares <- as.matrix(dist(expand.grid(seq_len(side), seq_len(side))))^2
  root <- chol(1 / (1 + squares / reach^2) + diag(1e-8, side^2))
  function() matrix(crossprod(root, rnorm(side^2)), side)
}

hole_study <- function(field = rational_field(32)) {
  function() {
    y <- field() + rnorm(32^2, sd = 0.1)
    hole <- lapply(c(mode1 = 1, mode2 = 2), function(mode) sample(4:21, 1) + 0:7)
    x <- y
    x[hole[[1]], hole[[2]]] <- NA
    means <- colMeans(simulate(tune_quietly(x), 200, grid = hole))
    limits <- quantile(means, (1 + c(-1, 1) * draws_level) / 2)
    covers(list(lwr = limits[1], upr = limits[2]), mean(y[is.na(x)]))
  }
}

# Curves that mix three waves, with their slopes, at the `times`.
wavy_curves <- function(count, times) {
  waves <- outer(times, runif(3, 2, 9)) + rep(runif(3, 0, 6), each = length(times))
  rates <- (waves[2, ] - waves[1, ]) / (times[2] - times[1])
  scores <- matrix(rnorm(3 * count), 3)
  list(values = sin(waves) %*% scores, slopes = cos(waves) %*% (rates * scores))
}

curve_study <- function(count, deriv, fit = tune_quietly) {
  function() {
    times <- seq(0, 1, length.out = if (count == 1) 150 else 40)
    truth <- wavy_curves(count, times)
    x <- truth$values + rnorm(length(truth$values), sd = 0.2)
    x[runif(length(x)) < 0.3] <- NA
    object <- fit(x, coords = list(times, NULL), labels = 2)
    band <- predict(object, deriv = c(deriv, 0), interval = "confidence", level = draws_level)
    covers(band, if (deriv > 0) truth$slopes else truth$values)
  }
}

new_sample_study <- function() {
  y <- wavy_curves(80, seq(0, 1, length.out = 40))$values + rnorm(3200, sd = 0.2)
  new <- replace(y[, 61:80], runif(800) < 0.8, NA)
  cv <- tune_quietly(y[, 1:60], labels = 2)
  band <- std_scores(cv, new, interval = "prediction", level = draws_level)
  covers(lapply(band[c("lwr", "upr")], `[`, is.na(new)), y[, 61:80][is.na(new)])
}

# Rubin's rules for the slope of the first variable on the second, whose true value is 0.6.
pooled_slope_study <- function(rows = 150, imputations = 20) {
  correlation <- 0.6^abs(outer(1:5, 1:5, "-"))
  x <- matrix(rnorm(5 * rows), rows) %*% chol(correlation)
  x[runif(length(x)) < 0.3 & col(x) < 5] <- NA
  completed <- std_impute(tune_quietly(x, labels = 1:2), draws = imputations)
  slopes <- vapply(completed, function(z) coef(summary(lm(z[, 1] ~ z[, 2])))[2, 1:2], c(0, 0))
  between <- (1 + 1 / imputations) * var(slopes[1, ])
  total <- mean(slopes[2, ]^2) + between
  half <- qt((1 + draws_level) / 2, (imputations - 1) * (total / between)^2) * sqrt(total)
  abs(mean(slopes[1, ]) - correlation[1, 2]) <= half
}

section_draws <- function() {
  stated <- function(x, ...) std_fit(x, 0.003, ..., control = one_thread())
  studies <- list(
    "mean over a hole" = list(run = hole_study(), count = 200, must = TRUE),
    "slope of one curve" = list(run = curve_study(1, 1), count = 100, must = TRUE),
    "slopes of 30 curves" = list(run = curve_study(30, 1), count = 40, must = TRUE),
    "slope pooled over imputations" = list(run = pooled_slope_study, count = 200, must = TRUE),
    "one curve" = list(run = curve_study(1, 0), count = 100),
    "30 curves" = list(run = curve_study(30, 0), count = 40),
    "30 curves, by std_fit()" = list(run = curve_study(30, 0, stated), count = 40),
    "new samples' cells" = list(run = new_sample_study, count = 30)
  )
  rows <- measure_each(studies, c("coverage", "standard_error"), function(study) {
    set.seed(1)
    covered <- replicate(study$count, study$run())
    c(mean(covered), sd(covered) / sqrt(study$count))
  })
  required <- vapply(studies, function(study) isTRUE(study$must), NA)
  furthest <- max(abs(rows$coverage[required] - draws_level))
  verdict("draws: coverage's distance from 0.9, worst of the first four", furthest, must = 0.05)
}
