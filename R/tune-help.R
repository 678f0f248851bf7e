#' How std_cv() chooses
#'
#' [std_cv()] fits two models and mixes them: the smoothed Tucker problem of [std_fit()], which
#' finds what is of low rank, and a *local part*, which finds what near cells have in common. Each
#' is learned from its marginal likelihood. Held-out cells decide how far to trust each.
#'
#' @section The model:
#' The fit is \eqn{s f + (1 - s) c + \Gamma W}. Here \eqn{f} is the local part, \eqn{s} its share
#' between 0 and 1, and \eqn{c} the mean. The first two terms are the fit's `center`, and \eqn{W}
#' solves the problem of [std_fit()] about it.
#'
#' The local part is the posterior mean of a Gaussian process on the whole grid. Cells \eqn{i} and
#' \eqn{j} have the covariance
#' \deqn{K(i, j) = \sum_t \prod_k K_{tk}(i_k, j_k),}
#' and in each term \eqn{t} two levels \eqn{a} and \eqn{b} of mode \eqn{k}, a distance \eqn{d}
#' apart, have the covariance
#' \deqn{K_{tk}(a, b) = c + l x_a x_b + \sum_{p=0}^2 m_p M_p(r d) + \sum_q w_q e^{-g_q d}
#' \cos(\omega_q d) +
#'   v_a 1[a = b] + (L L')_{ab}.}
#' That is a mixture of a constant, a line, Matern correlations with 0 to 2 derivatives, cycles,
#' each level's own variance, and three loadings. Labels have no distance. Only modes of up to 32
#' levels have variances and noise by level. Only they, and curves seen at up to 32 times each, have
#' loadings. The terms are the noise, a broad and a fine product, a third between them for images
#' and long series, each mode's main effect, and each mode's cycles. If that is likelier, two evenly
#' spaced modes are one plane, on which \eqn{d} has elliptical contours of any direction.
#'
#' All these numbers maximise the marginal likelihood times a weak prior. The likelihood is exact up
#' to 256 observations. Beyond that it is Vecchia's: a sample of the densities of small groups given
#' their neighbours, from coarse to fine, which holds for any pattern of gaps. Loadings and
#' roughness that do not pay for themselves in likelihood are then left out. With \eqn{D} for the
#' noise, \eqn{f = K \alpha} where \eqn{(K + D) \alpha = y}. For a residual \eqn{e} in that system
#' the duality gap is \eqn{e' D^{-1} e}, and the fit's `gap` is the larger of the two parts'.
#' Between levels, \eqn{f} is a cubic spline.
#'
#' The likelihood says little about what fills a long gap best. So with 500 held-out cells or more,
#' \eqn{f} may mix in the same process with exponential correlations, and for an image with holes
#' the plane that lost. A mode with cycles is also folded into modes of its own, such as half hour,
#' day and week, and the Tucker fit to that array may be mixed in too. That takes up to 200,000
#' cells, and rounds the periods to whole steps.
#'
#' Where errors grow with the values, everything is tuned again for \eqn{z = \log(x + h)}, and that
#' scale is kept if it lowers the held-out error on the original one by 2%, and by one standard
#' error more unless \eqn{h = 0}. A fitted value is then the mean \eqn{\exp(z + v / 2) - h}, where
#' \eqn{v} is the fit's `log_variance`. Stating `loss` or `scale` keeps the original scale.
#'
#' Stating `lambda`, `mu`, `basis`, `adapt`, a `center` other than names of modes, or Huber's loss,
#' asks for the problem of [std_fit()] alone, with no local part, log scale or floor. Under Huber's
#' loss the bases are learned again by squared loss without the spikes, and the held-out cells
#' choose.
#'
#' @section The steps:
#' 1. **Set gross values aside**, unless you state `loss`. They are at most 5% of the observations,
#'    four times as far from the median as any other, and not borne out by a neighbour, as a peak
#'    is. They are filled in the fit, and `std_impute()` leaves them as they are.
#' 2. **Read the modes** from a rough local part. Labels get the identity basis, and so does a long
#'    mode whose neighbours have little in common. If a mode's levels differ widely in spread, steps
#'    4 to 6 run with and without a centre and scale for each, and the held-out cells decide.
#' 3. **Draw folds that look like the gaps.** Empty slices, and runs of gaps too long to be chance
#'    (fibres, blocks, clouds), are copied to other places, and those at the ends of fibres to the
#'    ends of what is observed. Scattered cells are added in the proportion that the gaps have, and
#'    are all that a complete array gets. A fold hides about an eighth of the observed cells.
#'    Excluded cells are not imitated.
#' 4. **Learn how smooth each mode's basis is.** A ridge fit is the posterior mean of a Gaussian
#'    model. Each mode's decay (0 means not smooth), the frequency at which it sets in, and the
#'    number of functions are moved until the fitted coefficients are as large as that model
#'    expects. A mode whose ends meet is tried as periodic, and clustered coordinates are tried
#'    evenly spaced. These few numbers come from all observed cells. If you fix a decay below 1, the
#'    folds choose the size.
#' 5. **Adapt the bases.** The same comparison gives a covariance between each mode's functions,
#'    which is folded into the basis. It finds the low-rank structure, and what labels have in
#'    common. A mode with missing levels first learns just a weight for each function, which also
#'    speaks for the levels that were not seen; one with few fibres learns only that. Modes of
#'    over 300 functions take turns at being confined to their leading directions. Every
#'    fold adapts its own bases, and takes its own centre and scale, from
#'    its training cells. This repeats, up to 20 times, while the held-out error falls.
#' 6. **Choose the penalties.** `mu` moves from the value that the likelihood suggests while the
#'    error falls; a tie goes to the larger. Then half of it is traded for `lambda`, and if that
#'    helps, or the bases could not be adapted, a warm-started path of `lambda` follows. Adapted
#'    bases do much of what the nuclear norm does, so `lambda = 0` is a common and good result.
#' 7. **Choose the shares** with the least held-out error, evened out where the cells are too few to
#'    tell. A part that gains under 1% is dropped, or less if the error is mostly noise. Values that
#'    are hardly ever negative are held at or above 0 if that helps.
#' 8. **Refit** on all the observed cells, to the tolerance of [std_control()].
#'
#' @section Reading the result:
#' The expected error is the root mean square over the held-out cells, times the factor by which the
#' posterior finds the real gaps harder. It includes the noise, and averages over all the gaps in
#' `x`, those beyond the data too: [std_intervals] gives it cell by cell.
#' Candidates are compared separately on
#' slices that a fold hides whole and on other cells, so when both occur the chosen one need not
#' have the lowest pooled error.
#'
#' @section Limits:
#' The local part needs the whole grid in memory, at about 1 kB an observation: [std_large] says
#' what other data get. It supplies the detail along a mode of over about 1,100 levels, whose basis
#' has fewer functions than that (200 for 50,000) unless you give a `size`.
#'
#' `Rscript bench/run.R ablation`, in the source repository, measures what each step is worth.
#' @name std_search
NULL
