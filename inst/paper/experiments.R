# The experiments of Imaizumi and Hayashi (2017). vignette("paper") runs them small, and
# `Rscript bench/run.R paper` in the repository runs them at full size.

paper_sizes <- list("10 x 10 x 20" = c(10, 10, 20), "50 x 50 x 20" = c(50, 50, 20))

# Adds to each row of `design` the named numbers that `measure` returns for it.
run_design <- function(design, measure) {
  rows <- split(design, seq_len(nrow(design)))
  cbind(design, do.call(rbind, lapply(rows, function(row) do.call(measure, row))))
}

crossing <- function(...) expand.grid(..., stringsAsFactors = FALSE)

# Equation (10) as printed, which has no centre. Ten functions a mode are "similar" to the small
# array's extents and far fewer than the large one's, as section 5.2 has it.
paper_fit <- function(x, lambda, mu = 0, basis = basis_cosine(10), ...) {
  std_fit(x, lambda, mu, basis, center = FALSE, ..., control = std_control(1e-3, threads = 1))
}

recovery_error <- function(sim, ...) mean((fitted(paper_fit(sim$x, ...)) - sim$truth)^2)

# The penalty of Theorems 5 and 6 with their constant set to one: the size of the noise in the
# penalty's dual norm.
theorem_lambda <- function(extent, sd) {
  n <- prod(extent)
  sd * mean(sqrt(extent) + sqrt(n / extent)) / sqrt(n)
}

# Figure 2: the error at all 27 ranks, for the paper's five penalties (lambda = mu) and for the
# theorem's. The theorem assumes an array that the basis can represent, and is given one.
rank_experiment <- function(replications) {
  design <- crossing(
    r1 = 2:4, r2 = 2:4, r3 = 2:4, penalty = c(1:5 / 5, "theorem"), sd = c(0.01, 0.1),
    size = names(paper_sizes)
  )
  run_design(design, function(r1, r2, r3, penalty, sd, size) {
    extent <- paper_sizes[[size]]
    ranks <- c(r1, r2, r3)
    error <- function(seed) {
      if (penalty == "theorem") {
        sim <- std_simulate(extent, ranks, sd, "cosine", seed)
        return(recovery_error(sim, theorem_lambda(extent, sd)))
      }
      sim <- std_simulate(extent, ranks, sd, "power", seed)
      recovery_error(sim, as.numeric(penalty), as.numeric(penalty))
    }
    seeds <- 1000 * seq_len(replications) + sum(ranks * c(100, 10, 1))
    c(std_rank = mean(sqrt(ranks))^2, mse = mean(vapply(seeds, error, 0)))
  })
}

rank_lines <- function(results) {
  run_design(unique(results[c("penalty", "sd", "size")]), function(...) {
    line <- lm(mse ~ std_rank, merge(results, data.frame(...)))
    c(intercept = coef(line)[[1]], slope = coef(line)[[2]], r_squared = summary(line)$r.squared)
  })
}

# What each convex method adds to a call of std_fit() or std_cv().
comparators <- function(basis, unfolding = 1) {
  list(
    "STD" = list(basis = basis),
    "Schatten" = list(basis = basis_identity()),
    "latent Schatten" = list(basis = basis_identity(), penalty = "latent"),
    "matrix completion" = list(basis = basis_identity(), mode_weights = diag(3)[unfolding, ])
  )
}

# The least error over lambda, which the paper too chooses by looking at the truth.
least_error <- function(sim, sd, settings) {
  around <- theorem_lambda(dim(sim$x), sd)
  error <- function(shift) do.call(recovery_error, c(list(sim, around * exp(shift)), settings))
  optimize(error, log(c(0.02, 5)), tol = 0.3)$objective
}

# Figure 3: the four methods on the same arrays of ranks (3, 3, 3), as the noise grows.
noise_experiment <- function(replications, sds) {
  methods <- comparators(basis_cosine(10))
  design <- crossing(
    method = names(methods), sd = sds, factors = c("cosine", "rough"), size = names(paper_sizes)
  )
  run_design(design, function(method, sd, factors, size) {
    errors <- vapply(seq_len(replications), function(seed) {
      least_error(std_simulate(paper_sizes[[size]], 3, sd, factors, seed), sd, methods[[method]])
    }, 0)
    c(mse = mean(errors), mse_sd = stats::sd(errors))
  })
}

# The geometric mean of the error over the noise levels, with a column for each method.
noise_summary <- function(results) {
  arrays <- paste0(results$size, ifelse(results$factors == "rough", ", rough", ", smooth"))
  exp(tapply(log(results$mse), list(arrays, results$method), mean))[, unique(results$method)]
}

# Theorem 6: every `stride`th point of a 60 x 60 x 60 grid is observed, and the largest error is
# taken over the points of that grid that lie off the observed one in every mode.
interpolation_experiment <- function(replications) {
  fine <- 1:60
  run_design(crossing(stride = c(6, 5, 4, 3, 2), sd = c(0.1, 1)), function(stride, sd) {
    seen <- seq(ceiling(stride / 2), 60, stride)
    unseen <- setdiff(fine, seen)
    errors <- vapply(seq_len(replications), function(seed) {
      sim <- std_simulate(rep(60, 3), 3, sd, seed = seed)
      x <- sim$x[seen, seen, seen]
      fit <- paper_fit(x, theorem_lambda(dim(x), sd),
        basis = basis_cosine(6, range = c(0.5, 60.5)), coords = rep(list(seen), 3)
      )
      max(abs(predict(fit, grid = rep(list(unseen), 3)) - sim$truth[unseen, unseen, unseen]))
    }, 0)
    c(n = length(seen)^3, largest_error = mean(errors))
  })
}

# The power of n at which the largest error falls, for each noise level.
interpolation_rates <- function(results) {
  rate <- function(rows) coef(lm(log(largest_error) ~ log(n), rows))[[2]]
  vapply(split(results, results$sd), rate, 0)
}

# A real video in grey from 0 to 1, with each 4 x 4 block of pixels averaged.
dog_walker <- function() {
  objects <- new.env()
  utils::data("data_dogWalker", package = "cellWise", envir = objects)
  blocks <- array(rowMeans(objects$data_dogWalker, dims = 3), c(54, 4, 36, 4, 45))
  video <- colMeans(aperm(blocks, c(2, 4, 5, 3, 1)), dims = 2)
  array(video, dim(video), list(x = 1:45, y = 1:36, frame = 1:54))
}

# In a slice without observations, a method that does not smooth can only give its centre. The
# package warns and leaves NA there, but the paper scores it.
fill_all <- function(fit) {
  filled <- suppressWarnings(std_impute(fit))
  if (anyNA(filled)) replace(filled, is.na(filled), fit$center) else filled
}

# The paper's penalties, or std_cv(). The paper gives no basis sizes, so STD takes half of each
# extent. Matrix completion treats each frame as a row.
video_fit <- function(x, method, tuning) {
  settings <- comparators(lapply(dim(x) %/% 2, basis_fourier), unfolding = 3)[[method]]
  if (tuning == "paper") {
    return(do.call(paper_fit, c(list(x, 0.1, if (method == "STD") 0.1 else 0), settings)))
  }
  hints <- if (method != "STD") c(settings, mu = 0, center = TRUE, scale = FALSE, adapt = 0)
  do.call(std_cv, c(list(x), hints))$fit
}

# The frame whose departure from the background, each pixel's median over time, is most like the
# picture's. NA for a flat picture.
most_similar_frame <- function(picture, video) {
  if (sd(picture) < 1) {
    return(NA)
  }
  background <- qr(cbind(1, c(apply(video, 1:2, median))))
  motion <- function(frames) qr.resid(background, matrix(frames, length(picture)))
  which.max(cor(motion(picture), motion(video)))
}

# Figure 5: half or all of the middle frame is hidden, in grey levels from 0 to 255.
video_experiment <- function() {
  video <- 255 * dog_walker()
  frame <- dim(video)[3] / 2
  truth <- video[, , frame]
  set.seed(1)
  draw <- runif(length(truth))
  design <- crossing(
    method = c("matrix completion", "Schatten", "STD"), tuning = c("paper", "std_cv"),
    missing = c(0.5, 1)
  )
  pictures <- Map(function(method, tuning, missing) {
    video[, , frame][draw < missing] <- NA
    fill_all(video_fit(video, method, tuning))[, , frame]
  }, design$method, design$tuning, design$missing)
  scores <- mapply(function(picture, missing) {
    hidden <- draw < missing
    c(
      rmse = sqrt(mean((picture - truth)[hidden]^2)),
      r_squared = summary(lm(truth[hidden] ~ round(picture[hidden])))$r.squared,
      lag = most_similar_frame(picture, video) - frame
    )
  }, unname(pictures), design$missing)
  list(truth = truth, pictures = pictures, errors = cbind(design, t(scores)))
}
