#include "evidence.h"

#include <cmath>
#include <utility>

namespace smoothtucker {

namespace {

constexpr double kNegligible = 1e-12;

// The number of cells of the grid once sparsely observed levels are discounted.
double effective_cells(const Observations& data) {
  if (data.summary) return data.summary->cells;
  double cells = 1;
  for (const Vector& shares : data.level_shares) cells /= shares.maxCoeff();
  return cells;
}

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
// with the larger ridge kappa = 2 mu (1 - df / N) / (1 - df / n), where df = sum c / (c + kappa).
// Newton's method on log kappa, kept inside a bracket.
double effective_ridge(Executor& executor, const Vector& curvature, double mu, double n,
                       double cells) {
  double low = std::log(2 * mu);
  double high = std::log(2 * mu + 2 * curvature.sum() / n) + std::log(2.0);
  double at = low;
  for (int i = 0; i < 50 && n < cells; ++i) {
    const double ridge = std::exp(at);
    const Eigen::Vector2d sums = freedom_sums(executor, curvature, ridge);
    const double df = sums[0];
    const double slope = df - sums[1];
    const double relief = 2 * mu / ridge;
    const double excess = 1 - df / n - relief * (1 - df / cells);
    (excess < 0 ? low : high) = at;
    const double move = -excess / (slope / n + relief * (1 - (df + slope) / cells));
    if (std::abs(move) < 1e-3) return std::exp(at + move);
    at = at + move > low && at + move < high ? at + move : (low + high) / 2;
  }
  return std::exp(at);
}

}  // namespace

Evidence::Evidence(Executor& executor, const Observations& data, const DataTerm& term, RidgeFit fit)
    : shape_(term.gamma.shape()),
      spectra_(term.gamma.mode_spectra()),
      rotations_(term.gamma.rotations()),
      w_(std::move(fit.w)),
      freedom_(allocate(w_.size())) {
  const auto n = static_cast<double>(data.observed);
  const double cells = term.size() == 0 && !data.summary ? n : std::max(n, effective_cells(data));
  const double ridge = effective_ridge(executor, term.curvature, fit.mu, n, cells);
  total_freedom_ = executor.sum_pieces(w_.size(), 0.0, [&](Index i, Index length) {
    const auto c = term.curvature.segment(i, length).array();
    return (freedom_.segment(i, length) = c / (c + ridge)).sum();
  });
  const double df = std::clamp(total_freedom_, kNegligible, n * (1 - 1e-6));
  const double energy = w_.squaredNorm();
  amplitude_ = (energy + kNegligible) / df;
  // Exact data would otherwise drive the ridge to where rounding decides the fit.
  constexpr double kLeastNoise = 1e-7;
  const double mean_weight = data.total_weight / n;
  noise_ = std::clamp(fit.squares / (n - df), kLeastNoise * mean_weight, mean_weight);
  const double volume = log_determinant(executor, term.curvature, ridge) - n * std::log1p(-df / n) +
                        cells * std::log1p(-df / cells);
  deviance_ =
      std::log(fit.squares / data.total_weight + 2 * fit.mu * energy + kNegligible) + volume / n;
}

ModeEvidence Evidence::along(const Context& context, Index mode, bool by_energy) const {
  const Unfolding unfolding(shape_, mode);
  ModeEvidence evidence{{}, {}, unfolding.level_sums(freedom_.cwiseAbs2()), rotations_[mode]};
  if (by_energy) {
    std::vector<Vector> strengths;
    for (const Vector& spectrum : spectra_) {
      strengths.emplace_back((spectrum / spectrum.maxCoeff()).array().pow(0.75));
    }
    strengths[mode].setOnes();
    const Vector emphasis = outer_product(strengths);
    evidence.observed = mode_gram(context, w_.cwiseProduct(emphasis.cwiseSqrt()), shape_, mode);
    evidence.expected = unfolding.level_sums(freedom_.cwiseProduct(emphasis));
  } else {
    evidence.observed = mode_gram(context, w_, shape_, mode);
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
