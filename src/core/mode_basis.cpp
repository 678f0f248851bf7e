#include "mode_basis.h"

#include <cmath>

#include "decay_fit.h"

namespace smoothtucker {

namespace {

// Shares of the degrees of freedom. The size doubles while the roughest quarter of the functions
// holds more than the first, and in the end a tail that holds less than the second is dropped.
constexpr double kBusyTail = 0.01;
constexpr double kIdleTail = 0.001;
constexpr Index kFirstSize = 128;
constexpr Index kFirstValidatedSize = 5;

// Each entry plus half of each neighbour.
Eigen::ArrayXd pool_neighbours(const Vector& x) {
  const Index rest = x.size() - 1;
  Vector pooled = x;
  pooled.head(rest) += x.tail(rest) / 2;
  pooled.tail(rest) += x.head(rest) / 2;
  return pooled;
}

}  // namespace

ModeBasis::ModeBasis(const Family& family, Index extent)
    : family_(&family),
      size_(family.functions ? family.functions->cols() : extent),
      decay_{family.decay.value_or(family.first_decay), family.decay ? 1.0 : 2.0, 1} {
  if (family.size_is_validated()) {
    size_ = std::min<Index>(size_, kFirstValidatedSize);
  } else if (family.learn_size && decay_.rate > 0) {
    size_ = std::min<Index>(size_, kFirstSize);
  }
}

ModeBasis::ModeBasis(const Family& family, const ModeBasis& like, double ratio)
    : family_(&family), decay_(like.decay_) {
  decay_.knee *= ratio;
  const double highest = ratio * like.family_->frequency[like.size_ - 1];
  size_ = (family.frequency.array() <= highest + 1).count();
}

Vector ModeBasis::weights() const {
  if (!family_->functions) return Vector::Ones(size_);
  return decay_weights(decay_, family_->frequency.head(size_));
}

std::optional<Matrix> ModeBasis::matrix(const Context& context) const {
  if (!family_->functions) {
    if (!transform_) return std::nullopt;
    return std::sqrt(static_cast<double>(size_)) * *transform_;
  }
  const auto functions = family_->functions->leftCols(size_);
  if (transform_) return multiply(context, functions, Matrix(weights().asDiagonal() * *transform_));
  auto decayed = allocate<Matrix>(functions.rows(), size_);
  decayed.noalias() = functions * weights().asDiagonal();
  return decayed;
}

// By about 40%. Odd sizes keep sines with their cosines.
void ModeBasis::grow() {
  size_ = std::min(size_ + 2 * ceil_divide(size_, 5), family_->functions->cols());
}

double ModeBasis::learn_smoothness(const Context& context, const ModeEvidence& evidence,
                                   Pace pace) {
  if (family_->decay) return 1;
  const Vector expected = evidence.by_function(evidence.expected);
  const DecayFit fit =
      fit_decay(context.executor,
                {family_->frequency.head(size_), weights().array().square(),
                 evidence.observed_by_function(context), expected,
                 pace == Pace::kBold ? evidence.by_function(evidence.information) : expected});
  decay_ = fit.decay;
  return fit.amplitude;
}

void ModeBasis::add_needed_functions(const ModeEvidence& evidence) {
  const Vector expected = evidence.by_function(evidence.expected);
  const bool rough_end_matters = expected.tail(size_ / 4).sum() > kBusyTail * expected.sum();
  if (family_->learn_size && rough_end_matters) {
    size_ = std::min(2 * size_, family_->functions->cols());
  }
}

void ModeBasis::drop_idle_functions(const ModeEvidence& evidence) {
  const Vector expected = evidence.by_function(evidence.expected);
  double allowance = kIdleTail * expected.sum();
  while (size_ > 8 && (allowance -= expected[size_ - 1]) > 0) --size_;
}

// Scaled so that the variance of a cell stays, which keeps lambda and mu comparable.
double ModeBasis::set_transform(const Matrix& transform) {
  const double growth = (weights().asDiagonal() * transform).squaredNorm() / variance();
  transform_ = transform / std::sqrt(growth);
  return growth;
}

double ModeBasis::adapt_spectrum(const Context& context, const ModeEvidence& evidence) {
  const Vector expected = evidence.by_function(evidence.expected);
  Vector variances = Vector::Ones(size_);
  if (transform_) variances = transform_->diagonal().cwiseAbs2();
  // Each variance is shrunk towards that of the decay, at the scale that fits best.
  const Vector energy = evidence.observed_by_function(context).cwiseProduct(variances);
  const double typical = energy.sum() / expected.sum();
  const double prior = std::max(0.1 * expected.maxCoeff(), 1.0);
  variances = (pool_neighbours(energy) + prior * typical) / (pool_neighbours(expected) + prior);
  return set_transform(variances.cwiseSqrt().asDiagonal());
}

// MacKay's fixed-point step for the covariance of the coefficients, under an inverse Wishart prior
// centred on the unadapted basis: (E + nu)^(-1/2) (G + nu S) (E + nu)^(-1/2).
double ModeBasis::adapt_covariance(const Context& context, const ModeEvidence& evidence) {
  constexpr double kPriorFibres = 50;
  Matrix current = transform_.value_or(Matrix::Identity(size_, size_));
  if (evidence.rotation) current = multiply(context, current, *evidence.rotation);
  Matrix unadapted = invert_positive(context, gram(context, transposed(current)));
  unadapted /= unadapted.diagonal().mean();
  const Vector whiten = (evidence.expected.array() + kPriorFibres).rsqrt();
  const Matrix root =
      whiten.asDiagonal() * cholesky(context, evidence.observed + kPriorFibres * unadapted);
  return set_transform(multiply(context, current, root));
}

}  // namespace smoothtucker
