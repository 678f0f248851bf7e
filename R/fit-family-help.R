#' Counts, proportions, covariates and offsets
#'
#' With `family`, `covariates` or `offset`, [std_fit()] and [std_cv()] fit the model
#' \deqn{g(E y) = o + (x - \bar x)' \beta + c + \Gamma W,}
#' where \eqn{g} is the link, \eqn{o} the offset, \eqn{x} the covariates, and \eqn{c} the centre,
#' which holds any local part.
#'
#' @section Families:
#' | `family` | Values | Link |
#' |---|---|---|
#' | `poisson()` | Counts or rates, with the log of any exposure as `offset` | log |
#' | `binomial()` | Proportions, with the numbers of trials as `weights` | logit |
#' | `Gamma("log")` | Positive | log |
#'
#' Half the family's deviance replaces the squared error in the problem of [std_fit()], which is
#' still convex and certified by a duality gap. The fit's `loss` is then `"deviance"`. The
#' dispersion is always estimated, so `quasipoisson()` and `quasibinomial()` give the same fits.
#'
#' [std_cv()] takes five steps of Fisher scoring with the local part, chooses every setting on the
#' working response that they leave, and then solves with the deviance. `coef()`, [std_tucker()],
#' [std_fpca()] and `misses` are on the scale of the link. `predict()` gives means, or the linear
#' predictor with `type = "link"`.
#'
#' A new observation has the fit's variance plus the family's, times the dispersion. Its intervals
#' and draws are negative binomial for counts, binomial or beta for proportions, and otherwise
#' gamma. A cell without an observation is taken to have the mean number of trials.
#'
#' @section Covariates:
#' A factor or text gives an indicator for each level but the first, named as `lm()` names it. The
#' effects \eqn{\beta} are found before the fit, by generalised least squares under the Gaussian
#' process of [std_search]. So a subject's repeated visits count as the correlated observations that
#' they are. `fit$effects` has them, and [tidy()][tidy.std_fit()] adds their standard errors. In
#' small samples those allow for the process being estimated, by a jackknife. An effect is the same
#' at all times. For one that changes, add a column of the covariate times the time.
#'
#' A column that is constant within the levels of one mode, such as a subject's group or a station's
#' elevation, is known for all their cells. Otherwise `newdata` must supply it, as it must at new
#' places. A numeric `offset` is supplied in a column called `offset`. Derivatives hold these terms
#' fixed, and intervals take the effects as known.
#'
#' @section Limits:
#' * None of the three goes with `lower`, `upper` or data in chunks, and a family takes no `scale`.
#' * Rows that share a cell must share their covariates and offset.
#' * `std_cv()` does not try a log scale or a floor beside them.
#' @examples
#' fit <- std_fit(warpbreaks, 0.1,
#'   value = "breaks", modes = c("wool", "tension"), family = poisson()
#' )
#' predict(fit, data.frame(wool = "A", tension = "M"), interval = "prediction")
#'
#' plants <- std_fit(CO2, 0.1, value = "uptake", covariates = c("Type", "Treatment"))
#' tidy(plants, conf.int = TRUE)
#' @name std_families
NULL
