#' Fill the gaps in the data
#'
#' Gives back the input of a fit, in the class it came in and with its attributes, after putting
#' fitted values in its gaps.
#'
#' A gap is a value that is `NA` or has weight zero. Cells that `exclude` marks, and cells about
#' which nothing is known, come back as `NA`. Integer and logical input comes back as doubles,
#' because a fitted value is not a whole number.
#'
#' A long table keeps its rows and a list of matrices keeps each sample's own axes: nothing is
#' added for cells that the input does not mention. To fill those, add rows whose value is `NA`, or
#' use [predict()] with `grid`.
#'
#' @section When one imputation is not enough:
#' Filled values are best guesses, and vary less than real ones. That suits a picture, or a
#' prediction of the values themselves. But a variance, a correlation, a count above a threshold,
#' and the standard error of anything, come out wrong if the fills are treated as observed. For
#' those, ask for 20 or more `draws`, analyse each, and pool the results by Rubin's rules: average
#' the estimates, and add to their mean variance `1 + 1 / draws` times the variance between them.
#' Every variable of that analysis must be in the data that were fitted.
#'
#' @param fit A fit from [std_fit()] or [std_cv()].
#' @param replace A string: `"missing"` leaves every observed value exactly as it was, and `"all"`
#'   replaces the observed values too, which removes their noise.
#' @param what A string: `"fit"` for the values, `"se"` for their standard errors, or `"lwr"` or
#'   `"upr"` for the limits of their intervals. With `replace = "missing"` these are for the values
#'   that would have been observed, so an observed one has an error of 0. With `"all"` they are for
#'   the underlying function. See [std_intervals].
#' @param level A number between 0 and 1: the coverage of those intervals.
#' @param draws `NULL`, or a whole number of completed data sets to draw, as
#'   [simulate()][simulate.std_fit()] does.
#' @param seed A whole number for those draws, or `NULL` to use R's random number stream.
#' @param max_gap `NULL`, or a number: the longest run of missing values to fill. A longer run stays
#'   `NA` throughout. Runs lie along the only ordered mode, or else along the only one of dates or
#'   called `time`. To choose, give numbers by mode, as in `c(day = 3)`. They count the input's own
#'   values, so not the rows that a table lacks.
#' @return An object like the `x` that was fitted or, with `draws`, a list of them.
#' @seealso [std_data()] for the forms of input.
#' @examples
#' x <- volcano[seq(1, 87, 3), seq(1, 61, 3)]
#' x[10:12, 8:10] <- NA
#' filled <- std_impute(std_fit(x, lambda = 0.01))
#' round(filled[9:13, 7:11], 1)
#'
#' # The slope of ozone on wind, pooled over 20 imputations
#' air <- std_cv(as.matrix(airquality[1:60, c("Ozone", "Wind")]))
#' slopes <- sapply(std_impute(air, draws = 20, seed = 1), function(completed) {
#'   coef(summary(lm(Ozone ~ Wind, as.data.frame(completed))))["Wind", 1:2]
#' })
#' c(slope = mean(slopes[1, ]), se = sqrt(mean(slopes[2, ]^2) + 1.05 * var(slopes[1, ])))
#' @export
std_impute <- function(fit, replace = c("missing", "all"), what = c("fit", "se", "lwr", "upr"),
                       level = 0.95, draws = NULL, seed = NULL, max_gap = NULL) {
  everywhere <- check_choice(replace, c("missing", "all"), "replace") == "all"
  what <- check_choice(what, c("fit", "se", "lwr", "upr"), "what")
  check_level(level)
  check_number(draws, "draws", min = 1, max = .Machine$integer.max, whole = TRUE, null = TRUE)
  if (!is.null(draws) && what != "fit") abort("Give `draws` or `what`, not both.")
  object <- fit
  fit <- as_fit(object)
  own <- own_sites(fit$data)
  open <- if (!is.null(max_gap)) long_gaps(fit$data, gap_limits(max_gap, fit$data$axes))
  sites <- locate_sites(fit, own$at, own$crossed)
  warn_unknown(fit, sites)
  if (!is.null(draws)) {
    drawn <- with_seed(seed, draw_at_sites(object, sites, draws))
    return(lapply(drawn, function(draw) fill_input(fit$data, draw, everywhere, open = open)))
  }
  if (what == "se") what <- if (everywhere) "se.fit" else "se"
  interval <- if (everywhere) "confidence" else "prediction"
  if (!what %in% c("lwr", "upr")) interval <- "none"
  wanted <- list(interval = interval, level = level, errors = intersect(what, c("se", "se.fit")))
  found <- fit_with_errors(object, sites, integer(length(sites$at)), wanted)[[what]]
  fill_input(fit$data, found, everywhere, exact = what == "se", open = open)
}
