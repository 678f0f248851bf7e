# Six samples of two smooth components, on a descending and an uneven axis.
spectra <- function(who = letters[1:6], emission = seq(400, 340, -3),
                    excitation = c(250, 252, 254, 260, 266, 270, 275, 281)) {
  part <- function(phase, peak, period) {
    outer(2 + sin(phase * seq_along(who)), exp(-((emission - peak) / 20)^2)) %o%
      cos(excitation / period)
  }
  x <- 5 + part(1, 360, 9) + part(2, 385, 14)
  structure(x, dimnames = list(who = who, emission = emission, excitation = excitation))
}

with_gaps <- function(x, share = 0.2, noise = 0.02) {
  withr::local_seed(7)
  replace(x + rnorm(length(x), sd = noise), runif(length(x)) < share, NA)
}

kronecker_expand <- function(core, factors) {
  product <- Reduce(function(left, right) kronecker(right, left), factors)
  array(product %*% c(core), unname(vapply(factors, nrow, 0L)))
}

# Every cell of the fitted grid in the units of the data, neither clamped nor blanked.
fitted_cells <- function(fit) {
  cells <- expand_coefficients(fit, own_sites(fit$data), integer(length(fit$ranks)))
  restore_units(fit, cells, fit[c("center", "scale")])
}
