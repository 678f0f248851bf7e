#' @rdname bases
#' @export
basis_cosine <- function(size = NULL, decay = NULL, range = NULL) {
  new_series("cosine", size, decay, range)
}
