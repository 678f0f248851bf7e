#' @rdname bases
#' @export
basis_bspline <- function(size = NULL, decay = NULL, range = NULL) {
  new_series("bspline", size, decay, range)
}
