#include "learner.h"

#include <cmath>
#include <utility>

#include "validation.h"

namespace smoothtucker {

namespace {
// Accurate enough to learn from and to compare. Later solves continue from these in any case.
Stopping rough() { return {knob("TOL", 1e-3), static_cast<Index>(knob("MAXIT", 40)), false}; }
}  // namespace

Factors Belief::matrices(const Context& context) const {
  Factors factors(bases.size());
  context.executor.for_each(count(bases), [&](Index k) { factors[k] = bases[k].matrix(context); });
  return factors;
}

Learner::Learner(const Context& context, Observations data, Belief belief, bool learn_threshold)
    : context_(context), data_(std::move(data)), learn_threshold_(learn_threshold) {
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
  const Vector& w = belief_.coefficients;
  double sum = 0;
  double least = kInfinity;
  for (Index k = 0; k < count(belief_.shape); ++k) {
    if (model.mode_weights[k] == 0) continue;
    const double norm =
        model.mode_weights[k] * mode_singular_values(context_, w, belief_.shape, k).sum();
    sum += norm;
    least = std::min(least, norm);
  }
  const double norm = model.norm == Norm::kLatent ? least : sum;
  natural_lambda_ = 2 * natural_mu() * (norm > 0 ? w.squaredNorm() / norm : 1);
  return *natural_lambda_;
}

// Under Huber's loss, residuals count only up to the threshold.
double Learner::residual_squares() {
  const auto misses = (data_.values - belief_.fitted).array().abs();
  const double squares = (data_.weights.array() * misses.min(data_.huber_threshold).square()).sum();
  if (learn_threshold_) {
    Vector sizes(data_.observed);
    for (Index i = 0, next = 0; i < data_.weights.size(); ++i) {
      if (data_.weights[i] > 0) sizes[next++] = misses[i];
    }
    belief_.huber_threshold = std::max(knob("HUB", 2) * robust_deviation(sizes), 1e-9);
  }
  return squares;
}

void Learner::refit() {
  discard_solver();
  Solver& ridge = solver({}, true);
  Solution solution = ridge.solve({0, natural_mu()}, rough());
  belief_.fitted = ridge.fitted(solution);
  belief_.coefficients = std::move(solution.estimate.w);
  belief_.shape = ridge.data_term().gamma.shape();
  belief_.step = ridge.data_term().step;
  evidence_.emplace(data_, ridge.data_term(), belief_.coefficients, natural_mu(),
                    residual_squares());
}

// All modes are updated from the same fit, so their order does not matter.
void Learner::update(const std::function<double(Index mode)>& update_mode) {
  Vector factors(count(belief_.bases));
  context_.executor.for_each(factors.size(), [&](Index k) { factors[k] = update_mode(k); });
  belief_.amplitude = evidence_->amplitude() * factors.prod();
  belief_.noise = evidence_->noise();
  refit();
}

void Learner::learn_smoothness() {
  update([&](Index k) {
    ModeBasis& basis = belief_.bases[k];
    if (!basis.learns_smoothness()) return 1.0;
    return basis.learn_smoothness(context_, evidence_->along(context_, k, false));
  });
}

void Learner::adapt(const std::vector<Adaptation>& adaptations) {
  update([&](Index k) {
    if (adaptations[k] == Adaptation::kNone) return 1.0;
    const bool spectrum = adaptations[k] == Adaptation::kSpectrum;
    const ModeEvidence evidence = evidence_->along(context_, k, spectrum);
    ModeBasis& basis = belief_.bases[k];
    return spectrum ? basis.adapt_spectrum(context_, evidence)
                    : basis.adapt_covariance(context_, evidence);
  });
}

}  // namespace smoothtucker
