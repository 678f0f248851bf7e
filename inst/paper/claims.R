# Each claim of the paper's section 5, beside what experiments.R measures.

claim <- function(text, holds, ...) {
  data.frame(Claim = text, Measured = paste0(...), Holds = if (all(holds)) "yes" else "no")
}

# "0.68 to 0.78", or one number if the ends round alike.
span <- function(x) paste(unique(signif(range(x), 2)), collapse = " to ")

# A line counts as fitting when it explains more than half of the variance.
rank_claims <- function(lines) {
  by_size <- function(rows) Reduce(`/`, split(rows$slope, rows$size))
  fixed <- lines[lines$penalty != "theorem", ]
  theorem <- lines[lines$penalty == "theorem", ]
  slopes <- split(fixed$slope, fixed$penalty)
  rbind(
    claim(
      "Figure 2: the MSE is linear in the STD rank", fixed$r_squared > 0.5,
      "R-squared ", span(fixed$r_squared)
    ),
    claim(
      "Figure 2: the slope grows with the penalty", diff(do.call(rbind, slopes)) > 0,
      "Slope ", span(slopes[["0.2"]]), " at 0.2, and ", span(slopes[["1"]]), " at 1"
    ),
    claim(
      "Figure 2: the slope is lower for the larger array", by_size(fixed) > 1,
      "Small array's slope / large array's: ", span(by_size(fixed))
    ),
    claim(
      "Theorem 5, at its own penalty: linear, and lower for the larger array",
      c(theorem$r_squared > 0.5, by_size(theorem) > 1),
      "R-squared ", span(theorem$r_squared), "; ratio of slopes ", span(by_size(theorem))
    )
  )
}

noise_claims <- function(summary) {
  against_rest <- function(text, array, method, within = 1) {
    rest <- summary[array, colnames(summary) != method]
    ratio <- summary[array, method] / min(rest)
    claim(text, ratio < within, "MSE ", span(ratio), " times that of ", names(which.min(rest)))
  }
  gain <- summary[, "Schatten"] / summary[, "STD"]
  gain <- gain[c("10 x 10 x 20, smooth", "50 x 50 x 20, smooth")]
  rbind(
    against_rest("Figure 3, small and smooth: STD is best", "10 x 10 x 20, smooth", "STD"),
    against_rest(
      "Figure 3, small and rough: latent Schatten is best", "10 x 10 x 20, rough", "latent Schatten"
    ),
    against_rest("Figure 3, large and smooth: STD is best", "50 x 50 x 20, smooth", "STD"),
    against_rest(
      "Figure 3, large and rough: STD still does well", "50 x 50 x 20, rough", "STD",
      within = 2
    ),
    claim(
      "Figure 3: STD's lead is greater on the large array", gain[2] > gain[1],
      "Schatten's MSE / STD's: ", span(gain[1]), " on the small, ", span(gain[2]), " on the large"
    )
  )
}

interpolation_claims <- function(rates) {
  claim(
    "Theorem 6: the largest error off the grid falls as observations grow", rates < 0,
    "It goes as n to the power ", span(rates), "; the bound as -1/6"
  )
}

# The paper judges these by eye. A frame counts as recovered when it explains more than half of the
# variance of the hidden pixels. Verdicts are for the paper's settings.
video_claims <- function(errors) {
  judge <- function(text, missing, methods, score, holds) {
    rows <- errors[errors$missing == missing & errors$method %in% methods, ]
    scores <- split(rows[[score]], rows$tuning)
    label <- c(r_squared = "R-squared ", lag = "Frames early or late: ")[[score]]
    claim(
      paste("Figure 5,", text), holds(scores$paper),
      label, span(scores$paper), "; with std_cv ", span(scores$std_cv)
    )
  }
  others <- c("matrix completion", "Schatten")
  recovered <- function(r_squared) r_squared > 0.5
  worse <- function(x) x < errors$r_squared[errors$missing == 0.5 & errors$method %in% others]
  rbind(
    judge("half a frame: the two low-rank methods work", 0.5, others, "r_squared", recovered),
    judge("half a frame: STD's is the noisier", 0.5, "STD", "r_squared", worse),
    judge("a whole frame: those two recover nothing", 1, others, "r_squared", Negate(recovered)),
    judge("a whole frame: STD recovers the scene", 1, "STD", "r_squared", recovered),
    judge("a whole frame: STD puts the walker in place", 1, "STD", "lag", function(x) x %in% 0)
  )
}

paper_claims <- function(ranks, noise, interpolation, video) {
  rbind(
    rank_claims(rank_lines(ranks)), noise_claims(noise_summary(noise)),
    interpolation_claims(interpolation_rates(interpolation)), video_claims(video$errors)
  )
}
