#' @rdname bases
#' @export
basis_wavelet <- function(size = NULL, decay = NULL, range = NULL, moments = 4) {
  check_number(moments, "moments", min = 1, max = 10, whole = TRUE)
  new_series("wavelet", size, decay, range, moments = moments)
}
