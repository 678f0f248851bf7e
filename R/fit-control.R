#' Accuracy, threads and memory
#'
#' @param tol A number between 0 and 1. The solver stops when it has proved that the objective is
#'   within this share of the optimum, and that no cell lies outside `lower` and `upper` by more
#'   than this share of the root mean square of the centred data.
#' @param max_iter A whole number: the most iterations that a fit may take. One that stops there
#'   gives a warning.
#' @param threads A whole number. Results are the same for any number of threads.
#' @param progress `TRUE` to report on runs that last more than two seconds.
#' @param memory A number: the most working memory, in gigabytes, that a call may plan to use. A
#'   larger problem is fitted through a summary if it can be (see [std_large]). Otherwise
#'   [std_cv()] searches fewer basis functions, down to 32 a mode, and what still does not fit is
#'   refused before any work is done.
#'
#' @return A list of class `"std_control"`, for [std_fit()] and [std_cv()].
#' @examples
#' std_fit(volcano, lambda = 0.01, control = std_control(tol = 1e-6))$gap
#' @export
std_control <- function(tol = 1e-4, max_iter = 5000, threads = 2, progress = interactive(),
                        memory = 4) {
  check_number(tol, "tol", min = 1e-14, max = 1)
  check_number(max_iter, "max_iter", min = 1, max = .Machine$integer.max, whole = TRUE)
  check_number(threads, "threads", min = 1, max = 256, whole = TRUE)
  check_flag(progress, "progress")
  if (!identical(memory, Inf)) check_number(memory, "memory", min = 0)
  structure(
    list(
      tol = tol, max_iter = as.integer(max_iter), threads = as.integer(threads),
      progress = progress, memory = memory
    ),
    class = "std_control"
  )
}

check_control <- function(control) {
  if (!inherits(control, "std_control")) {
    abort("`control` must be made by `std_control()`, not ", describe_value(control), ".")
  }
}
