#' Simulate the paper's arrays
#'
#' Draws an array of known Tucker ranks and adds Gaussian noise, as in sections 5.1 and 5.2 of
#' Imaizumi and Hayashi (2017). The core has independent standard normal entries, and the factors
#' are of one of three kinds.
#'
#' @section What the paper leaves open:
#' * `"power"` is section 5.1, which evaluates \eqn{\theta z}, \eqn{\theta z^2} and
#'   \eqn{\theta \sqrt{z}} at \eqn{z = i / I_k} for the three modes. Taken literally, a mode's
#'   factors are multiples of each other and every array has rank one. So factor \eqn{r} is the
#'   \eqn{r}th power of the paper's function. Further modes take the three functions in turn.
#' * `"cosine"` is the smooth array of section 5.2, which is made from basis vectors that the paper
#'   does not name. They are the first functions of [basis_cosine()].
#' * `"rough"` is the non-smooth array of section 5.2. Its factors have independent normal entries.
#'
#' The paper's equation (1) asks for orthogonal factors and gives them no length. They are made
#' orthogonal with a mean square of one, which absorbs \eqn{\theta}. The mean square of the
#' noiseless array is then the core's sum of squares, at any size.
#'
#' @param dim Whole numbers: the extent of each of two or more modes.
#' @param ranks Whole numbers: the Tucker rank of each mode, or one rank for all. None can exceed
#'   its mode's extent or the product of the others.
#' @param sd A number: the standard deviation of the noise.
#' @param factors `"cosine"`, `"power"` or `"rough"`: the kind of factor.
#' @param seed A whole number, which leaves R's random number stream untouched, or `NULL` to draw
#'   from that stream.
#' @return A list of `x`, the noisy array; `truth`, the array without noise; and the `core` and the
#'   list of `factors` whose product is `truth`.
#' @references Imaizumi, M. and Hayashi, K. (2017). Tensor decomposition with smoothness.
#'   *Proceedings of the 34th International Conference on Machine Learning*.
#' @examples
#' sim <- std_simulate(c(20, 20, 10), ranks = c(3, 3, 2), sd = 1, seed = 1)
#' fit <- std_fit(sim$x, lambda = 0.1, basis = basis_cosine(6))
#' c(noise = sd(sim$x - sim$truth), error = sd(fitted(fit) - sim$truth))
#' @export
std_simulate <- function(dim = c(10, 10, 20), ranks = 3, sd = 0.1,
                         factors = c("cosine", "power", "rough"), seed = NULL) {
  ranks <- check_simulated_shape(dim, ranks)
  check_number(sd, "sd", min = 0)
  kind <- check_choice(factors, c("cosine", "power", "rough"), "factors")
  with_seed(seed, {
    core <- array(stats::rnorm(prod(ranks)), ranks)
    factors <- Map(simulate_factors, kind, seq_along(dim), dim, ranks, USE.NAMES = FALSE)
    truth <- cpp_expand(core, factors, 1L)
    x <- truth + stats::rnorm(length(truth), sd = sd)
    list(x = x, truth = truth, core = core, factors = factors)
  })
}

# Returns a rank for each mode.
check_simulated_shape <- function(dim, ranks) {
  if (length(dim) < 2) {
    abort("`dim` must give the extents of at least two modes, such as c(10, 10, 20).")
  }
  if (!length(ranks) %in% c(1, length(dim))) {
    abort("`ranks` must be one number, or one for each of the ", length(dim), " modes.")
  }
  ranks <- rep_len(ranks, length(dim))
  for (k in seq_along(dim)) {
    check_number(dim[k], paste0("dim[", k, "]"), min = 1, whole = TRUE)
    check_number(ranks[k], paste0("ranks[", k, "]"), min = 1, max = dim[k], whole = TRUE)
  }
  if (max(ranks)^2 > prod(ranks)) {
    abort("No array has these `ranks`. Lower the largest to the product of the others.")
  }
  ranks
}

simulate_factors <- function(kind, mode, extent, rank) {
  position <- seq_len(extent)
  columns <- switch(kind,
    cosine = cos(pi * outer((position - 0.5) / extent, seq_len(rank) - 1)),
    power = outer((position / extent)^rep_len(c(1, 2, 0.5), mode)[mode], seq_len(rank), `^`),
    rough = matrix(stats::rnorm(extent * rank), extent)
  )
  # High powers are nearly dependent, and the default tolerance would reorder them.
  sqrt(extent) * qr.Q(qr(columns, tol = 0))
}
