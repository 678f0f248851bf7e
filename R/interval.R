#' How prediction intervals are made
#'
#' `predict(object, interval = "prediction")` gives an interval that should hold a new observation,
#' noise included. Its width is learned from the errors made on held-out cells.
#'
#' @name std_intervals
NULL

add_interval <- function(object, at, estimate, level, crossed) {
  fit <- as_fit(object)
  validation <- if (inherits(object, "std_cv")) object else validate_fit(fit)
  if (length(validation$misses) == 0) {
    abort("There are too few observations to hold any out, so `interval` cannot be calibrated.")
  }
  model <- error_model(error_scene(fit, validation))
  sites <- list(at = at, crossed = crossed)
  widths <- model$sizes * conformal_quantile(model$scores, level) * on_cells(fit$scale, fit$data)
  width <- interpolate_levels(widths, fit, sites, cubic = FALSE)
  list(lwr = estimate - c(width), upr = estimate + c(width))
}

# The `folds` and `misses` that std_cv() would have kept for the settings of `fit`.
validate_fit <- function(fit) {
  data <- fit$data
  folds <- resolve_folds(NULL, data, unordered_modes(data, fit$basis), seed = 1)
  settings <- fit[setdiff(intersect(names(formals(std_fit)), names(fit)), "control")]
  misses <- lapply(seq_len(max(folds)), function(fold) {
    cells <- which(folds == fold)
    training <- data
    training$values[cells] <- NA
    if (!is.null(data$weights)) training$weights[cells] <- 0
    refit <- suppressWarnings(solve_fit(training, settings, fit$control))
    (data$values - clamped_cells(refit))[cells]
  })
  list(folds = folds, misses = unlist(misses))
}

# The score that a further one stays below with probability `level`. When that would lie past the
# largest, Student's distribution supplies the tail.
conformal_quantile <- function(scores, level) {
  n <- length(scores)
  rank <- ceiling(level * (n + 1))
  if (rank <= n) {
    return(sort(scores, partial = rank)[rank])
  }
  max(scores) * stats::qt((1 + level) / 2, n) / stats::qt((1 + n / (n + 1)) / 2, n)
}
