#include "model/mode_prior.h"

#include <cmath>
#include <utility>

#include "basis/trigonometric.h"
#include "model/decay_fit.h"

namespace smoothtucker {

namespace {

// Shares of the degrees of freedom. The size doubles while the roughest quarter of the functions
// holds more than the first, and in the end a tail that holds less than the second is dropped.
constexpr double kBusyTail = 0.01;
constexpr double kIdleTail = 0.001;
constexpr Index kFirstSize = 128;         // two doublings reach the largest
constexpr Index kLeastSize = 8;           // fewer would save nothing
constexpr Index kFirstValidatedSize = 5;  // the constant and two harmonics
constexpr double kFirstKnee = 2;          // one full wave over the range

// Each entry plus half of each neighbour.
Eigen::ArrayXd pool_neighbours(const Vector& x) {
  const Index rest = x.size() - 1;
  Vector pooled = x;
  pooled.head(rest) += x.tail(rest) / 2;
  pooled.tail(rest) += x.head(rest) / 2;
  return pooled;
}

}  // namespace

ModePrior::ModePrior(const BasisOption& option) : option_(&option), recipe_(option.largest) {
  if (option.learns_decay) recipe_.decay = {option.first_decay, kFirstKnee, 1};
  if (option.size_is_validated()) {
    recipe_.size = std::min(size(), kFirstValidatedSize);
  } else if (option.learns_size && decay().rate > 0) {
    recipe_.size = std::min(size(), kFirstSize);
  }
}

ModePrior::ModePrior(const BasisOption& option, const ModePrior& like, double ratio)
    : option_(&option), recipe_(option.largest) {
  recipe_.decay = like.decay();
  recipe_.decay.knee *= ratio;
  const double highest = ratio * like.frequencies().maxCoeff();
  recipe_.size = (frequencies().array() <= highest + 1).count();
}

// An identity is learned as the constant and then contrasts, which all have one frequency.
Vector ModePrior::frequencies() const {
  constexpr double kOfContrasts = 0.5;  // at which the decays on offer span the widest range
  if (!recipe_.is_identity()) return family_of(recipe_).frequencies(size());
  return kOfContrasts * (Vector::Ones(size()) - Vector::Unit(size(), 0));
}

Recipe ModePrior::recipe(const Context& context) const {
  if (!recipe_.is_identity() || !option_->learns_decay) return recipe_;
  const Matrix rotation = midpoint_cosines(size()) * (weights() / std::sqrt(size())).asDiagonal();
  Recipe rotated = option_->largest;
  rotated.transform =
      recipe_.transform ? multiply(context, rotation, *recipe_.transform) : rotation;
  return rotated;
}

double ModePrior::variance() const {
  return recipe_.transform ? (weights().asDiagonal() * *recipe_.transform).squaredNorm()
                           : weights().squaredNorm();
}

// By about 40%. Odd sizes keep sines with their cosines.
void ModePrior::grow() {
  recipe_.size = std::min(size() + 2 * ceil_divide(size(), 5), option_->largest.size);
}

double ModePrior::learn_decay(const Context& context, const ModeEvidence& evidence, Pace pace) {
  if (!option_->learns_decay) return 1;
  const Vector expected = evidence.by_function(evidence.expected);
  const DecayFit fit = fit_decay(
      context.executor,
      {frequencies(), weights().array().square(), evidence.observed_by_function(context), expected,
       pace == Pace::kBold ? evidence.by_function(evidence.information) : expected});
  recipe_.decay = fit.decay;
  return fit.amplitude;
}

void ModePrior::add_needed_functions(const ModeEvidence& evidence) {
  const Vector expected = evidence.by_function(evidence.expected);
  const bool rough_end_matters = expected.tail(size() / 4).sum() > kBusyTail * expected.sum();
  if (option_->learns_size && rough_end_matters) {
    recipe_.size = std::min(2 * size(), option_->largest.size);
  }
}

void ModePrior::drop_idle_functions(const ModeEvidence& evidence) {
  const Vector expected = evidence.by_function(evidence.expected);
  double allowance = kIdleTail * expected.sum();
  while (size() > kLeastSize && (allowance -= expected[size() - 1]) > 0) --recipe_.size;
}

// Scaled so that the variance of a cell stays, which keeps lambda and mu comparable.
double ModePrior::set_transform(const Matrix& transform) {
  const double growth = (weights().asDiagonal() * transform).squaredNorm() / variance();
  recipe_.transform = transform / std::sqrt(growth);
  return growth;
}

double ModePrior::adapt_spectrum(const Context& context, const ModeEvidence& evidence) {
  const Vector expected = evidence.by_function(evidence.expected);
  Vector variances = Vector::Ones(size());
  if (recipe_.transform) variances = recipe_.transform->diagonal().cwiseAbs2();
  // Each variance is shrunk towards that of the decay, at the scale that fits best.
  const Vector energy = evidence.observed_by_function(context).cwiseProduct(variances);
  const double typical = energy.sum() / expected.sum();
  constexpr double kPriorShare = 0.1;  // of the evidence on the best known function
  const double prior = std::max(kPriorShare * expected.maxCoeff(), 1.0);
  variances = (pool_neighbours(energy) + prior * typical) / (pool_neighbours(expected) + prior);
  return set_transform(variances.cwiseSqrt().asDiagonal());
}

// MacKay's fixed-point step for the covariance of the coefficients, under an inverse Wishart prior
// centred on the unadapted basis: (E + nu)^(-1/2) (G + nu S) (E + nu)^(-1/2).
double ModePrior::adapt_covariance(const Context& context, const ModeEvidence& evidence) {
  constexpr double kPriorFibres = 50;  // nu, chosen on the field benchmark
  Matrix current = recipe_.transform.value_or(Matrix::Identity(size(), size()));
  if (evidence.rotation) current = multiply(context, current, *evidence.rotation);
  Matrix unadapted = invert_positive(context, gram(context, transposed(current)));
  unadapted /= unadapted.diagonal().mean();
  const Vector whiten = (evidence.expected.array() + kPriorFibres).rsqrt();
  const Matrix root =
      whiten.asDiagonal() * cholesky(context, evidence.observed + kPriorFibres * unadapted);
  return set_transform(multiply(context, current, root));
}

void ModePrior::confine(const Context& context, const Matrix& directions) {
  unconfined_ = recipe_.transform;
  set_transform(unconfined_ ? multiply(context, *unconfined_, directions) : directions);
  confined_ = true;
}

void ModePrior::release() {
  recipe_.transform = std::exchange(unconfined_, std::nullopt);
  confined_ = false;
}

}  // namespace smoothtucker
