#include "learner.h"

#include <cmath>
#include <utility>

#include "validation.h"

namespace smoothtucker {

namespace {
// Accurate enough to learn from and to compare. Later solves continue from these in any case.
Stopping rough() { return {2e-4, 200, false}; }
}  // namespace

double Belief::basis_variance() const {
  double variance = 1;
  for (const ModeBasis& basis : bases) variance *= basis.variance();
  return variance;
}

Factors Belief::matrices(const Context& context) const {
  Factors factors(bases.size());
  context.executor.for_each(count(bases), [&](Index k) { factors[k] = bases[k].matrix(context); });
  return factors;
}

Learner::Learner(const Context& context, Observations data, Belief belief, bool learn_threshold)
    : context_(context),
      data_(std::move(data)),
      readings_(data_.values),
      learn_threshold_(learn_threshold) {
  adopt(std::move(belief));
}

void Learner::adopt(Belief belief) {
  belief_ = std::move(belief);
  discard_solver();
}

void Learner::discard_solver() {
  solver_.reset();
  natural_lambda_.reset();
  data_.huber_threshold = belief_.huber_threshold;
}

Solver& Learner::solver(const Model& model, bool ridge_only) {
  if (solver_ && solver_is_ridge_ == ridge_only) return *solver_;
  solver_.reset();
  solver_ = std::make_unique<Solver>(
      context_, data_, Model{belief_.matrices(context_), model.norm, model.mode_weights},
      ridge_only);
  solver_is_ridge_ = ridge_only;
  if (belief_.fitted.size() > 0) solver_->start_from(belief_.fitted, belief_.step);
  return *solver_;
}

Vector Learner::fit_at(const Model& model, const Penalties& penalties) {
  if (penalties.lambda == 0 && penalties.mu == natural_mu()) return belief_.fitted;
  Solver& path = solver(model, penalties.lambda == 0);
  return path.fitted(path.solve(penalties, rough()));
}

// The two penalties press equally on the size of w when lambda |w|_* = 2 mu |w|^2.
double Learner::natural_lambda(const Model& model) {
  if (natural_lambda_) return *natural_lambda_;
  const Vector& w = belief_.evidence->coefficients();
  const Shape& shape = belief_.evidence->shape();
  Eigen::ArrayXd norms = model.mode_weights;
  context_.executor.for_each(count(shape), [&](Index k) {
    if (norms[k] > 0) norms[k] *= mode_singular_values(context_, w, shape, k).sum();
  });
  const double least = (model.mode_weights.array() > 0).select(norms, kInfinity).minCoeff();
  const double norm = model.norm == Norm::kLatent ? least : norms.sum();
  natural_lambda_ = 2 * natural_mu() * (norm > 0 ? w.squaredNorm() / norm : 1);
  return *natural_lambda_;
}

// Noise makes up all but about df / n of the squared error. With much noise or many observations,
// halving that remainder would otherwise pass for no gain.
double Learner::gain_unit() const {
  const double share = belief_.evidence->degrees_of_freedom() / static_cast<double>(data_.observed);
  return std::clamp(4 * share, 1e-6, 1.0);
}

// Even capped, the pull of a gross outlier would be learned as variance, until the bases could
// absorb it. So while a cell misses by several times the spread of signal and noise together, the
// fit stands in for it.
void Learner::set_aside_outliers() {
  constexpr double kGross = 4;
  const double spread = std::sqrt(
      data_.weights.dot(belief_.fitted.cwiseAbs2()) / data_.total_weight +
      belief_.evidence->noise() * static_cast<double>(data_.observed) / data_.total_weight);
  const auto gross =
      data_.weights.array() > 0 && (readings_ - belief_.fitted).array().abs() > kGross * spread;
  cleaned_ = gross.select(belief_.fitted, readings_);
  new (&data_.values) VectorView(cleaned_.data(), cleaned_.size());  // Eigen's way to move a view
}

// Under Huber's loss, residuals count only up to the threshold.
double Learner::residual_squares() {
  if (data_.huber_threshold == kInfinity)
    return data_.squares_about(context_.executor, belief_.fitted);
  const auto misses = (data_.values - belief_.fitted).array().abs();
  const double squares = (data_.weights.array() * misses.min(data_.huber_threshold).square()).sum();
  if (learn_threshold_) {
    Vector sizes(data_.observed);
    for (Index i = 0, next = 0; i < data_.weights.size(); ++i) {
      if (data_.weights[i] > 0) sizes[next++] = misses[i];
    }
    belief_.huber_threshold = std::max(huber_threshold_for(std::move(sizes)), 1e-9);
  }
  return squares;
}

void Learner::refit() {
  discard_solver();
  Solver& ridge = solver({}, true);
  Solution solution = ridge.solve({0, natural_mu()}, rough());
  belief_.fitted = ridge.fitted(solution);
  belief_.step = ridge.data_term().step;
  belief_.evidence = std::make_shared<const Evidence>(
      context_.executor, data_, ridge.data_term(),
      RidgeFit{std::move(solution.estimate.w), natural_mu(), residual_squares()});
}

// All modes are updated from the same fit, so their order does not matter.
void Learner::update(const std::function<double(Index mode)>& update_mode) {
  Vector factors(count(belief_.bases));
  context_.executor.for_each(factors.size(), [&](Index k) { factors[k] = update_mode(k); });
  // A steep decay can explain a line spectrum only by a variance far above the data's, which is 1,
  // and the fit would then swing as widely inside long gaps.
  constexpr double kMostVariance = 10;
  belief_.amplitude = std::min(belief_.evidence->amplitude() * factors.prod(),
                               kMostVariance / belief_.basis_variance());
  belief_.noise = belief_.evidence->noise();
  if (learn_threshold_) set_aside_outliers();
  refit();
}

void Learner::learn_smoothness(Pace pace) {
  const bool growing = may_grow(pace);
  update([&](Index k) {
    ModeBasis& basis = belief_.bases[k];
    if (!basis.learns_smoothness()) return 1.0;
    const ModeEvidence evidence = belief_.evidence->along(context_, k, false);
    const double factor = basis.learn_smoothness(context_, evidence, pace);
    if (growing) basis.add_needed_functions(evidence);
    return factor;
  });
}

void Learner::drop_idle_functions() {
  bool dropped = false;
  for (Index k = 0; k < count(belief_.bases); ++k) {
    ModeBasis& basis = belief_.bases[k];
    if (!basis.family().learn_size || basis.family().size_is_validated()) continue;
    const Index before = basis.size();
    basis.drop_idle_functions(belief_.evidence->along(context_, k, false));
    dropped = dropped || basis.size() < before;
  }
  if (dropped) refit();
}

void Learner::grow(Index mode) {
  belief_.bases[mode].grow();
  refit();
  update([](Index /*mode*/) { return 1.0; });
}

void Learner::adapt(Index round) {
  update([&](Index k) {
    ModeBasis& basis = belief_.bases[k];
    const bool spectrum = round < basis.family().spectrum_rounds;
    if (!spectrum && !basis.family().learns_covariance) return 1.0;
    const ModeEvidence evidence = belief_.evidence->along(context_, k, spectrum);
    return spectrum ? basis.adapt_spectrum(context_, evidence)
                    : basis.adapt_covariance(context_, evidence);
  });
}

}  // namespace smoothtucker
