# std_cv() with one ingredient of its search taken out, on the cases that the ingredient is for.

# A case whose `hidden` cells are missing, and whose others have normal noise of deviation `sd`.
simulated_case <- function(truth, hidden, sd, ...) {
  x <- replace(truth + rnorm(length(truth), sd = sd), hidden, NA)
  list(x = x, truth = truth, hidden = hidden, arguments = list(...))
}

three_draws <- function(draw) {
  function() {
    lapply(1:3, function(seed) {
      set.seed(seed)
      draw()
    })
  }
}

rough_case <- function(extent, rank, missing) {
  truth <- tcrossprod(replicate(rank, rnorm(extent[1])), replicate(rank, rnorm(extent[2])))
  simulated_case(truth, runif(length(truth)) < missing, sd = 0.3)
}

periodic_case <- function() {
  truth <- outer(2 * pi * (1:48) / 48, runif(20, 0, 2 * pi), function(t, phase) exp(sin(t + phase)))
  simulated_case(truth, row(truth) > 40, sd = 0.05)
}

sloping_case <- function() {
  truth <- outer(seq(0, 1, length.out = 60), seq(0, 1, length.out = 50), function(u, v) {
    exp(runif(1, 1, 2) * u) * sin(3 * v + u)
  })
  simulated_case(truth, runif(length(truth)) < 0.8, sd = 0.002)
}

# The same week in each of four years, where no day resembles the last.
clustered_case <- function() {
  days <- c(outer(1:7, 365 * 0:3, "+"))
  truth <- outer(rnorm(28), sin(1:60 / 9)) + outer(rnorm(28), cos(1:60 / 5))
  simulated_case(truth, runif(length(truth)) < 0.5, sd = 0.1, coords = list(days, NULL))
}

# Every other level of the longest smooth mode is fitted, and the rest are predicted.
refined_cases <- function() {
  lapply(field_cases(patterns = "slices"), function(case) {
    mode <- which.max(dim(case$x) * (case$modes != "label"))
    levels <- lapply(dim(case$x), seq_len)
    kept <- seq(1, dim(case$x)[mode], by = 2)
    part <- function(at) do.call(`[`, c(list(case$truth), replace(levels, mode, list(at))))
    truth <- part(seq_len(max(kept)))
    coords <- replace(vector("list", length(levels)), mode, list(kept))
    list(
      x = part(kept), truth = truth, hidden = slice.index(truth, mode) %% 2 == 0 & !is.na(truth),
      arguments = list(coords = coords), grid = replace(coords, mode, list(seq_len(max(kept))))
    )
  })
}

scattered_folds <- function(case) {
  set.seed(9)
  list(folds = array(sample(c(1:3, rep(0, 5)), length(case$x), replace = TRUE), dim(case$x)))
}

without_spectrum <- function(mode_adaptation) {
  function(...) {
    adaptation <- mode_adaptation(...)
    adaptation$spectrum_rounds <- 0
    adaptation
  }
}

# Each has its `cases`, and `arguments` for std_cv() or internal functions to `replace`.
ablations <- function() {
  field <- function(...) function() tuned_cases(c(...))
  always <- function(value) function(original) function(...) value
  giving <- function(...) function(case) list(...)
  list(
    "adaptation" = list(cases = field("random50", "random90"), arguments = giving(adapt = 0)),
    "local part" = list(
      cases = field("random90", "blocks"),
      replace = list(mix_local_part = function(found, ...) found)
    ),
    "spectrum first" = list(
      cases = field("slices"), replace = list(mode_adaptation = without_spectrum)
    ),
    "folds like the gaps" = list(cases = field("slices", "blocks"), arguments = scattered_folds),
    "scale by variable" = list(cases = field("random50"), arguments = giving(scale = FALSE)),
    "what labels share" = list(
      cases = field("random90"), replace = list(learns_what_labels_share = always(FALSE))
    ),
    "nuclear norm" = list(
      cases = three_draws(function() rough_case(c(400, 350), 8, 0.7)),
      arguments = giving(lambda = 0)
    ),
    "rough start" = list(
      cases = three_draws(function() rough_case(c(80, 60), 3, 0.8)),
      replace = list(least_smooth_correlation = function(original) -Inf)
    ),
    "periodic modes" = list(
      cases = three_draws(periodic_case), arguments = giving(basis = basis_cosine())
    ),
    "margin" = list(cases = three_draws(sloping_case), replace = list(cosine_margin = always(0))),
    "evened spacing" = list(
      cases = three_draws(clustered_case), replace = list(evened_cosines = always(NULL))
    ),
    "dealiasing" = list(
      cases = refined_cases,
      replace = list(dealias_recipe = function(original) function(recipe, axis) recipe)
    )
  )
}

# The error on the hidden cells, and the error that was promised.
ablated_errors <- function(case, ablation = list()) {
  for (name in names(ablation$replace)) {
    original <- utils::getFromNamespace(name, "smoothtucker")
    utils::assignInNamespace(name, ablation$replace[[name]](original), "smoothtucker")
    on.exit(utils::assignInNamespace(name, original, "smoothtucker"))
  }
  extra <- if (!is.null(ablation$arguments)) ablation$arguments(case)
  cv <- if (length(ablation) == 0) case$cv
  if (is.null(cv)) {
    cv <- do.call(std_cv, c(list(case$x, control = one_thread()), case$arguments, extra))
  }
  estimate <- suppressWarnings(predict(cv, grid = case$grid))
  c(sqrt(mean((estimate - case$truth)[case$hidden]^2)), cv$error)
}

# Ratios of the error without the ingredient to the error with it, and the typical factor by which
# the promised error is off.
section_ablation <- function() {
  columns <- c("cases", "mean_ratio", "worst_ratio", "off_with", "off_without")
  studies <- lapply(ablations(), function(study) replace(study, "cases", list(study$cases())))
  rows <- measure_each(studies, columns, function(study) {
    whole <- vapply(study$cases, ablated_errors, numeric(2))
    ablated <- vapply(study$cases, ablated_errors, numeric(2), study)
    ratios <- ablated[1, ] / whole[1, ]
    off <- function(errors) exp(mean(abs(log(errors[2, ] / errors[1, ]))))
    c(length(ratios), geometric_mean(ratios), max(ratios), off(whole), off(ablated))
  })
  verdict("ablation: error without / with an ingredient, the least", min(rows$mean_ratio), ">=")
}
