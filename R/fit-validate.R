# A fit is a plain list, which can be edited or cut short. The core trusts the extents that it is
# given, so parts that no longer agree must stop here. Comparing shapes costs little.

check_intact <- function(fit) {
  damaged <- damaged_part(fit)
  if (!is.null(damaged)) {
    abort(
      "This fit is damaged: its `", damaged, "` is missing, or does not agree with its other ",
      "parts. Fit it again. To change a setting, use update()."
    )
  }
  fit
}

damaged_part <- function(fit) {
  if (!has_intact_data(fit[["data"]])) {
    return("data")
  }
  extent <- axis_extents(fit$data$axes)
  sizes <- function_counts(fit[["basis"]])
  intact <- c(
    basis = length(sizes) == length(extent) && !anyNA(sizes),
    coefficients = has_extent(fit[["coefficients"]], sizes) && !anyNA(fit$coefficients),
    ranks = is.numeric(fit[["ranks"]]) && length(fit$ranks) == length(extent),
    vapply(stats::setNames(nm = c("center", "scale", "lower", "upper")), function(name) {
      broadcasts_over(fit[[name]], extent)
    }, NA)
  )
  if (!all(intact)) names(intact)[!intact][1]
}

has_intact_data <- function(data) {
  inherits(data, "std_data") && length(data$axes) > 1 &&
    (is.null(data$values) || has_extent(data$values, axis_extents(data$axes)))
}

# The number of functions in each basis, or NA.
function_counts <- function(bases) {
  vapply(bases, function(basis) {
    size <- if (inherits(basis, "std_basis")) ncol(basis$transform) %||% basis$size
    if (is_number(size)) size else NA_real_
  }, 0)
}

has_extent <- function(x, extent) {
  is.double(x) && length(dim(x)) == length(extent) && isTRUE(all(dim(x) == extent))
}

broadcasts_over <- function(x, extent) {
  if (length(x) == 1) {
    return(is.numeric(x) && !is.na(x))
  }
  is.numeric(x) && length(dim(x)) == length(extent) && all(dim(x) == extent | dim(x) == 1)
}
