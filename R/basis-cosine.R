#' @rdname bases
#' @export
basis_cosine <- function(size = NULL, decay = NULL, range = NULL) {
  new_series("cosine", size, decay, range)
}

cosine_family <- function() {
  series_family(
    "cosine",
    frequency = function(size) seq_len(size) - 1,
    values = function(basis, u, deriv, weights) {
      cpp_trigonometric(u, FALSE, weights, deriv, basis$transform)
    }
  )
}
