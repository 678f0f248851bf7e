#' How std_cv() chooses
#'
#' [std_cv()] learns the bases from the marginal likelihood, which needs no cells held out, and uses
#' held-out cells to decide how far to trust it. Whatever it chooses, the result is the optimum of
#' the problem in [std_fit()].
#'
#' @section The steps:
#' 1. **Read the modes.** Labels get the identity basis. So does a long ordered mode whose order
#'    shows no trace in the data, and a numbered mode whose levels are in very different units. If
#'    the levels of a mode differ widely in mean, or in both spread and noise, each gets its own
#'    centre or scale.
#' 2. **Draw folds that look like the gaps.** Empty slices, and runs of gaps too long to be chance
#'    (fibres, blocks, clouds), are copied to other places. Scattered cells are added in the
#'    proportion that the gaps have, and are all that a complete array gets. A fold hides at most an
#'    eighth of the observed cells. Excluded cells are not imitated.
#' 3. **Learn how smooth each mode is.** A ridge fit is the posterior mean of a Gaussian model. Each
#'    mode's decay (0 means not smooth), the frequency at which it sets in, and the number of
#'    functions are moved until the fitted coefficients are as large as that model expects. A mode
#'    whose ends meet is tried as periodic, and clustered coordinates are tried evenly spaced. These
#'    few numbers come from all observed cells. If you fix a decay below 1, the folds choose the
#'    size.
#' 4. **Adapt the bases.** The same comparison gives a covariance between each mode's functions,
#'    which is folded into the basis. It finds the low-rank structure, and what labels have in
#'    common. A mode with missing levels first learns just a weight for each function, which also
#'    speaks for the levels that were not seen; one with few fibres, or more than 300 functions,
#'    learns only that. Every fold adapts its own bases, and takes its own centre and scale, from
#'    its training cells. This repeats, up to 20 times, while the held-out error falls.
#' 5. **Choose the penalties.** `mu` moves from the value that the likelihood suggests while the
#'    error falls; a tie goes to the larger. Then half of it is traded for `lambda`, and if that
#'    helps, or the bases could not be adapted, a warm-started path of `lambda` follows. Adapted
#'    bases do much of what the nuclear norm does, so `lambda = 0` is a common and good result.
#' 6. **Refit** on all the observed cells, to the tolerance of [std_control()]. If the fill beyond
#'    the first or last observed level of a mode leaves the range of the data by more than a fifth
#'    of that range, those levels are bounded and the fit is solved again.
#'
#' @section Reading the result:
#' The expected error is the root mean square over the held-out cells, so it includes the noise and
#' averages over all kinds of gap in `x`. It errs high for large holes, since the folds add to them,
#' and low for extrapolation, which they cannot imitate. Candidates are compared separately on
#' slices that a fold hides whole and on other cells, so when both occur the chosen one need not
#' have the lowest pooled error.
#'
#' @section Limits:
#' A mode gets at most 512 functions, and fewer if it has more than about 8,000 levels (200 for
#' 50,000) or memory is short, so finer detail than that is smoothed away unless you give a `size`.
#' More than 300 labels are not adapted. An empty level of a short ordered mode that is not smooth
#' is filled with about the average of the others. [std_large] has the limits for scattered and
#' very large data.
#'
#' `Rscript bench/run.R ablation`, in the source repository, measures what each step is worth.
#' @name std_search
NULL
