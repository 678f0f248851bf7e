# One fit beside another solver of the same problem, both to within 1e-4 of the optimum.

race_columns <- c("our_s", "peer_s", "ratio", "peer_setting", "stopped")

# Our seconds for `solve(control)`, and the objective that a rival has to reach.
set_pace <- function(solve) {
  optimum <- solve(one_thread(tol = 1e-6))
  list(
    optimum = optimum, target = optimum$objective * (1 + 1e-4),
    seconds = median_seconds(function() solve(one_thread(tol = 1e-4)))
  )
}

# Runs `attempt(setting, limit)` for each of the named settings, none for longer than the best so
# far. An attempt returns its seconds, or Inf if it did not arrive.
race <- function(pace, settings, limit, attempt) {
  best <- "none"
  for (name in names(settings)) {
    seconds <- attempt(settings[[name]], limit)
    if (seconds < limit) {
      limit <- seconds
      best <- name
    }
  }
  list(pace$seconds, limit, limit / pace$seconds, best, best == "none")
}

# `limit` is a function of our seconds.
race_baseline <- function(x, basis, lambda, mu, steps, limit) {
  pace <- set_pace(function(control) {
    std_fit(x, lambda, mu, basis, center = FALSE, control = control)
  })
  problem <- list(x = unname(x), bases = std_bases(pace$optimum), lambda = lambda, mu = mu)
  objective <- paper_objective(problem, coef(pace$optimum))
  stopifnot("the objectives differ" = abs(objective / pace$optimum$objective - 1) < 1e-5)
  race(pace, stats::setNames(steps, steps), patience(limit(pace$seconds)), function(step, limit) {
    run <- timed(paper_admm(problem, step, pace$target, limit))
    if (run$value <= pace$target) run$seconds else Inf
  })
}

# The smallest lambda that gives zero, by bisection between two bounds on the penalty's dual norm.
zeroing_lambda <- function(x, basis) {
  solve <- function(lambda) std_fit(x, lambda, 0, basis, center = FALSE, control = one_thread(1e-6))
  bases <- std_bases(solve(1e6))
  gradient <- expand(replace(x, is.na(x), 0), lapply(bases, t)) / sum(!is.na(x))
  spectra <- lapply(seq_along(bases), singular_values, w = gradient)
  bounds <- c(sum(gradient^2) / mean(vapply(spectra, sum, 0)), max(unlist(spectra)))
  at_zero <- mean(x^2, na.rm = TRUE) / 2
  while (bounds[2] > 1.01 * bounds[1]) {
    middle <- geometric_mean(bounds)
    bounds[1 + (solve(middle)$objective > at_zero * (1 - 2e-6))] <- middle
  }
  bounds[2]
}

section_solver <- function() {
  basis <- list(basis_identity(), basis_cosine(60, 1.5), basis_cosine(30, 1.5))
  rows <- measure_each(field_cases("amino", c("random90", "blocks")), race_columns, function(case) {
    x <- (case$x - mean(case$x, na.rm = TRUE)) / sd(case$x, na.rm = TRUE)
    lambda <- 10^-4.5 * zeroing_lambda(x, basis)
    race_baseline(x, basis, lambda, 0, 10^-c(4, 3, 5, 2), function(ours) 40 * ours)
  })
  verdict("solver: paper's iteration / ours on amino, the lower ratio", min(rows$ratio), ">=",
    must = 25, lower_bound = rows$stopped[which.min(rows$ratio)]
  )
}

# A fit's centre or scale, for every cell of x.
for_each_cell <- function(part, x) {
  if (length(part) == 1) {
    return(c(part))
  }
  c(do.call(`[`, c(list(part), Map(function(n, m) rep_len(seq_len(m), n), dim(x), dim(part)))))
}

section_baseline <- function() {
  rows <- measure_each(field_cases(), race_columns, function(case) {
    fit <- std_cv(case$x, adapt = 0, control = one_thread())$fit
    x <- (case$x - for_each_cell(fit$center, case$x)) / for_each_cell(fit$scale, case$x)
    limit <- function(ours) min(400 * ours, 20)
    race_baseline(x, fit$basis, fit$lambda, fit$mu, 10^-c(3, 2, 4, 1, 5), limit)
  })
  verdict("baseline: paper's iteration / ours, geometric mean", geometric_mean(rows$ratio), ">=",
    must = 50, aim = 200, lower_bound = any(rows$stopped)
  )
}

# softImpute's `work` at the loosest threshold that reaches the target, and its `seconds`. NULL if
# none does in time.
loosest_softimpute <- function(setting, rank, lambda, reaches, limit) {
  for (thresh in 10^-(3:12)) {
    work <- function() {
      set.seed(1)
      softImpute::softImpute(setting$x, rank, lambda, setting$type, thresh, maxit = 1e5)
    }
    run <- timed_within(limit, work())
    if (is.null(run$value)) break
    if (reaches(run$value)) {
      return(list(work = work, seconds = run$seconds))
    }
  }
}

# softImpute minimises RSS / 2 + lambda |Z|_*, which is n times our objective at Z = size * W.
# It is told the optimum's rank, with five to spare, and tried on dense and on sparse input.
race_softimpute <- function(size, missing) {
  set.seed(3)
  x <- tcrossprod(matrix(rnorm(10 * size), size), matrix(rnorm(10 * size), size)) + rnorm(size^2)
  x[runif(size^2) < missing] <- NA
  n <- sum(!is.na(x))
  # The spectral norm of the observed noise.
  lambda <- 2 * sqrt(n / size)
  solve <- function(control) {
    std_fit(x, lambda * size / n, basis = basis_identity(), center = FALSE, control = control)
  }
  pace <- set_pace(solve)
  reaches <- function(fit) {
    rss <- sum((x - fit$u %*% (fit$d * t(fit$v)))^2, na.rm = TRUE)
    (rss / 2 + lambda * sum(fit$d)) / n <= pace$target
  }
  inputs <- list(dense = x, sparse = methods::as(x, "Incomplete"))
  settings <- expand.grid(form = names(inputs), type = c("als", "svd"), stringsAsFactors = FALSE)
  limit <- patience(min(10 * pace$seconds, 15))
  rivals <- Map(function(type, form) {
    setting <- list(x = inputs[[form]], type = type)
    loosest_softimpute(setting, max(pace$optimum$ranks) + 5, lambda, reaches, limit)
  }, settings$type, settings$form)
  names(rivals) <- paste0(settings$type, ", ", settings$form)
  rivals <- Filter(Negate(is.null), rivals)
  if (length(rivals) == 0) {
    return(list(pace$seconds, limit, limit / pace$seconds, "none", TRUE))
  }
  # One run is a poor guide between close rivals, so all within a factor of two go on.
  first <- vapply(rivals, `[[`, 0, "seconds")
  works <- lapply(rivals[first < 2 * min(first)], `[[`, "work")
  seconds <- seconds_in_turn(c(function() solve(one_thread()), works), rounds = 7)
  best <- which.min(seconds[-1])
  list(seconds[1], seconds[-1][best], seconds[-1][best] / seconds[1], names(best), FALSE)
}

section_softimpute <- function() {
  load_peers()
  grid <- expand.grid(missing = c(0.5, 0.9), size = c(200, 1000))
  settings <- split(grid, sprintf("%1$4d x %1$d, %2$d%% missing", grid$size, 100 * grid$missing))
  rows <- measure_each(settings, race_columns, function(s) race_softimpute(s$size, s$missing))
  verdict("softimpute: its time / ours, the lowest ratio", min(rows$ratio), ">=",
    must = 1, aim = 2, lower_bound = rows$stopped[which.min(rows$ratio)]
  )
}
