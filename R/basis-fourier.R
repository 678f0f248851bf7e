#' @rdname bases
#' @export
basis_fourier <- function(size = NULL, decay = NULL, range = NULL, period = NULL) {
  if (inherits(period, "difftime")) period <- as.numeric(period, units = "days")
  check_number(period, "period", null = TRUE)
  if (isTRUE(period <= 0)) abort("`period` must be positive, or `NULL` for the span of the mode.")
  new_series("fourier", size, decay, range, period = period)
}

fourier_family <- function() {
  utils::modifyList(series_family(), list(complete = complete_fourier, reach = "everywhere"))
}

complete_fourier <- function(basis, axis) {
  basis$range <- complete_range(basis$range, axis)
  basis$period <- basis$period %||% diff(basis$range)
  phases <- round((axis$coords - min(axis$coords)) / basis$period * 1e9) %% 1e9
  complete_size(basis, axis, largest_default = 65, distinct = length(unique(phases)))
}
