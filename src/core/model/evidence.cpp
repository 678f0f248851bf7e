#include "model/evidence.h"

#include <cmath>
#include <utility>

namespace smoothtucker {

namespace {

constexpr double kNegligible = 1e-12;  // beside values of order 1; keeps ratios finite

// The sums of g and g^2 over the coefficients, where g = c / (c + ridge).
Eigen::Vector2d freedom_sums(Executor& executor, const Vector& curvature, double ridge) {
  return executor.sum_pieces(curvature.size(), Eigen::Vector2d(0, 0), [&](Index i, Index n) {
    const auto c = curvature.segment(i, n).array();
    const Eigen::ArrayXd freedom = c / (c + ridge);
    return Eigen::Vector2d(freedom.sum(), freedom.square().sum());
  });
}

// The sum of log(1 + c / ridge). Eight factors share a logarithm, and cannot overflow.
double log_determinant(Executor& executor, const Vector& curvature, double ridge) {
  constexpr Index kFactors = 8;
  return executor.sum_pieces(curvature.size(), 0.0, [&](Index first, Index n) {
    double sum = 0;
    for (Index i = 0; i < n; i += kFactors) {
      const auto c = curvature.segment(first + i, std::min(kFactors, n - i)).array();
      sum += std::log((1 + c * (1 / ridge)).prod());
    }
    return sum;
  });
}

// If the n observed cells are a random subset of N, the fit behaves like one to a complete grid
// with the larger ridge kappa = 2 mu (1 - df / N) / (1 - df / n), where df = sum c / (c + kappa)
// over the complete grid's curvatures c. To see why, leave one cell out. Sampled, it has a leverage
// of df / n, and so adds to the curvature with the discount 1 - df / n. In the complete grid the
// same discount is 1 - df / N. The two fits agree when their ridges are in the inverse ratio of
// these. Newton's method on log kappa, kept inside a bracket.
double effective_ridge(Executor& executor, const Vector& curvature, double mu, double n,
                       double cells) {
  constexpr int kMostSteps = 50;       // enough for bisection alone
  constexpr double kPrecision = 1e-3;  // relative
  double low = std::log(2 * mu);
  double high = std::log(2 * mu + 2 * curvature.sum() / n) + std::log(2.0);
  double at = low;
  for (int i = 0; i < kMostSteps && n < cells; ++i) {
    const double ridge = std::exp(at);
    const Eigen::Vector2d sums = freedom_sums(executor, curvature, ridge);
    const double df = sums[0];
    const double slope = df - sums[1];
    const double relief = 2 * mu / ridge;
    const double excess = 1 - df / n - relief * (1 - df / cells);
    (excess < 0 ? low : high) = at;
    const double move = -excess / (slope / n + relief * (1 - (df + slope) / cells));
    if (std::abs(move) < kPrecision) return std::exp(at + move);
    at = at + move > low && at + move < high ? at + move : (low + high) / 2;
  }
  return std::exp(at);
}

}  // namespace

Evidence::Evidence(Executor& executor, const Store& data, const DataTerm& term, RidgeFit fit)
    : estimate_(std::move(fit.estimate)), freedom_(allocate(term.diagonal.size())) {
  const Totals& totals = data.totals();
  const auto n = static_cast<double>(totals.observed);
  const bool exact = term.size() == 0 && term.is_diagonal();
  const double cells = exact ? n : std::max(n, totals.grid_cells);
  const double ridge = effective_ridge(executor, term.diagonal, fit.mu, n, cells);
  total_freedom_ = executor.sum_pieces(freedom_.size(), 0.0, [&](Index i, Index length) {
    const auto c = term.diagonal.segment(i, length).array();
    return (freedom_.segment(i, length) = c / (c + ridge)).sum();
  });
  constexpr double kLeastResidualShare = 1e-6;  // of the n degrees of freedom
  const double df = std::clamp(total_freedom_, kNegligible, n * (1 - kLeastResidualShare));
  const double energy = estimate_->coefficients.squaredNorm();
  amplitude_ = (energy + kNegligible) / df;
  // Exact data would otherwise drive the ridge to where rounding decides the fit.
  constexpr double kLeastNoise = 1e-7;
  const double mean_weight = totals.weight / n;
  noise_ = std::clamp(fit.squares / (n - df), kLeastNoise * mean_weight, mean_weight);
  const double volume = log_determinant(executor, term.diagonal, ridge) - n * std::log1p(-df / n) +
                        cells * std::log1p(-df / cells);
  deviance_ =
      std::log(fit.squares / totals.weight + 2 * fit.mu * energy + kNegligible) + volume / n;
}

ModeEvidence Evidence::along(const Context& context, Index mode, bool by_energy) const {
  constexpr double kEmphasis = 0.75;  // 0 counts fibres alike, and 1 by their variance
  const Vector& w = estimate_->coefficients;
  const Shape shape = estimate_->shape();
  const Unfolding unfolding(shape, mode);
  ModeEvidence evidence{
      {}, {}, unfolding.level_sums(freedom_.cwiseAbs2()), estimate_->bases[mode].rotation};
  if (by_energy) {
    std::vector<Vector> strengths;
    for (const RotatedBasis& basis : estimate_->bases) {
      strengths.emplace_back((basis.spectrum / basis.spectrum.maxCoeff()).array().pow(kEmphasis));
    }
    strengths[mode].setOnes();
    const Vector emphasis = outer_product(strengths);
    evidence.observed = mode_gram(context, w.cwiseProduct(emphasis.cwiseSqrt()), shape, mode);
    evidence.expected = unfolding.level_sums(freedom_.cwiseProduct(emphasis));
  } else {
    evidence.observed = mode_gram(context, w, shape, mode);
    evidence.expected = unfolding.level_sums(freedom_);
  }
  // The overall size is the amplitude's business.
  evidence.observed.diagonal().array() += kNegligible * kNegligible;
  evidence.observed *= evidence.expected.sum() / evidence.observed.trace();
  return evidence;
}

Vector ModeEvidence::observed_by_function(const Context& context) const {
  if (!rotation) return observed.diagonal();
  return multiply(context, *rotation, observed).cwiseProduct(*rotation).rowwise().sum().cwiseMax(0);
}

Vector ModeEvidence::by_function(const Vector& diagonal) const {
  return rotation ? Vector(rotation->cwiseAbs2() * diagonal) : diagonal;
}

}  // namespace smoothtucker
