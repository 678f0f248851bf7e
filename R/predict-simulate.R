#' Draw new observations jointly
#'
#' Draws what might be observed at many places at once, given the data. Errors at near places go
#' together, so a draw is a plausible map or curve. Compute any summary on each draw, such as the
#' mean over a region or the height of a peak, and their spread is its uncertainty.
#'
#' Each draw is the fit, plus an error of the underlying function, plus noise: see [std_intervals].
#' Draws respect `lower` and `upper`, and are `NA` where [predict()][predict.std_fit()] is.
#'
#' @inheritParams predict.std_fit
#' @param nsim A whole number: how many draws.
#' @param seed A whole number, which leaves R's random number stream as it was, or `NULL` to draw
#'   from that stream.
#' @return A data frame with a column for each draw, `sim_1`, `sim_2` and so on. Its rows are those
#'   of `newdata` or of the table that was fitted, or else the cells of the array in their order.
#' @seealso [std_impute()], whose `draws` keep the observed values and the class of the input.
#' @examples
#' x <- volcano[seq(1, 87, 5), seq(1, 61, 5)]
#' x[6:9, 4:7] <- NA
#' draws <- simulate(std_fit(x, 0.01), 100, seed = 1, grid = list(mode1 = 6:9, mode2 = 4:7))
#' quantile(colMeans(draws), c(0.05, 0.95)) # the mean height in the hole
#' @importFrom stats simulate
#' @export
simulate.std_fit <- function(object, nsim = 1, seed = NULL, newdata = NULL, grid = NULL, ...) {
  check_dots_empty(...)
  check_number(nsim, "nsim", min = 1, max = .Machine$integer.max, whole = TRUE)
  fit <- as_fit(object)
  target <- prediction_target(fit$data, newdata, grid)
  sites <- with_terms(reach_sites(fit, target$at, target$crossed), fit, target)
  warn_unknown(fit, sites)
  draws <- with_seed(seed, draw_at_sites(object, sites, nsim))
  columns <- lapply(draws, function(draw) as.vector(target$shape(draw)))
  list2DF(stats::setNames(columns, paste0("sim_", seq_len(nsim))))
}

#' @rdname simulate.std_fit
#' @export
simulate.std_cv <- simulate.std_fit

# A list of `count` draws, each like the result of evaluate_fit().
draw_at_sites <- function(object, sites, count) {
  fit <- as_fit(object)
  estimate <- evaluate_fit(fit, sites)
  if (length(estimate) == 0) {
    return(rep(list(estimate), count))
  }
  model <- error_model(object)
  draws <- draw_observations(model, sites, count, noisy = is.null(fit$family))
  draws <- as_observations(draws, fit, sites, model)
  if (!is.null(fit$family)) {
    response <- response_model(fit, model, sites)
    chances <- stats::runif(length(draws))
    draws[] <- response_quantile(chances, draws, response$noise(draws), response)
  }
  lapply(seq_len(count), function(j) 0 * estimate + draws[, j])
}
