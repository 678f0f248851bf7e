#' @keywords internal
#' @useDynLib smoothtucker, .registration = TRUE
#' @importFrom Rcpp evalCpp
"_PACKAGE"
