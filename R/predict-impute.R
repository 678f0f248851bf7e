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
#' @param fit A fit from [std_fit()] or [std_cv()].
#' @param replace A string: `"missing"` leaves every observed value exactly as it was, and `"all"`
#'   replaces the observed values too, which removes their noise.
#' @return An object like the `x` that was fitted.
#' @seealso [std_data()] for the forms of input.
#' @examples
#' x <- volcano[seq(1, 87, 3), seq(1, 61, 3)]
#' x[10:12, 8:10] <- NA
#' filled <- std_impute(std_fit(x, lambda = 0.01))
#' round(filled[9:13, 7:11], 1)
#' @export
std_impute <- function(fit, replace = c("missing", "all"), what = c("fit", "se", "lwr", "upr"),
                       level = 0.95, draws = NULL, seed = NULL) {
  everywhere <- check_choice(replace, c("missing", "all"), "replace") == "all"
  what <- check_choice(what, c("fit", "se", "lwr", "upr"), "what")
  check_level(level)
  check_number(draws, "draws", min = 1, max = .Machine$integer.max, whole = TRUE, null = TRUE)
  if (!is.null(draws) && what != "fit") abort("Give `draws` or `what`, not both.")
  object <- fit
  fit <- as_fit(object)
  own <- own_sites(fit$data)
  sites <- locate_sites(fit, own$at, own$crossed)
  warn_unknown(fit, sites)
  if (!is.null(draws)) {
    drawn <- with_seed(seed, draw_at_sites(object, sites, draws))
    return(lapply(drawn, function(draw) fill_input(fit$data, draw, everywhere)))
  }
  if (what == "se") what <- if (everywhere) "se.fit" else "se"
  interval <- if (!what %in% c("lwr", "upr")) "none" else if (everywhere) "confidence" else "prediction"
  wanted <- list(interval = interval, level = level, errors = intersect(what, c("se", "se.fit")))
  found <- fit_with_errors(object, sites, integer(length(sites$at)), wanted)[[what]]
  fill_input(fit$data, found, everywhere, exact = what == "se")
}
