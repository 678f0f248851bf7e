#include "summary_loss.h"

#include <utility>

namespace smoothtucker {

SummaryLoss::SummaryLoss(const Context& context, const Observations& data, const Factors& bases)
    : QuadraticLoss(context, data, bases, data.level_shares),
      solution_(Vector::Zero(gamma.size())),
      image_(Vector::Zero(gamma.size())) {}

Vector SummaryLoss::hessian_times(const VectorIn& v) {
  gamma.apply(v, cells_);
  context_.executor.for_pieces(cells_.size(), [&](Index i, Index n) {
    cells_.segment(i, n).array() *= data_.weights.segment(i, n).array();
  });
  return gamma.adjoint(cells_) / data_.total_weight;
}

void SummaryLoss::start_from(const VectorIn& fitted) {
  solution_ = coefficients_of(fitted);
  image_ = hessian_times(solution_);
}

// One step. False if the system has no curvature left to go by.
bool SummaryLoss::descend(const Vector& diagonal, Vector& residual) {
  const Vector turned = hessian_times(direction_);
  const double stiffness = direction_.dot(turned) + shift_ * direction_.squaredNorm();
  if (!(stiffness > 0)) return false;
  const double length = slack_ / stiffness;
  solution_ += length * direction_;
  image_ += length * turned;
  residual -= length * (turned + shift_ * direction_);
  const double before = std::exchange(slack_, residual.cwiseAbs2().cwiseQuotient(diagonal).sum());
  direction_ = residual.cwiseQuotient(diagonal) + (slack_ / before) * direction_;
  return true;
}

// The error left is a fixed share of the change in the system, so it vanishes as ADMM converges.
void SummaryLoss::correct(double shift, Vector& w) {
  constexpr double kReduction = 1e-3;
  constexpr int kMostSteps = 25;
  const Vector diagonal = curvature.array() + shift;
  Vector right = diagonal.cwiseProduct(w);
  Vector residual = right - image_ - shift * solution_;
  if (shift != shift_ || right != right_) direction_ = residual.cwiseQuotient(diagonal);
  shift_ = shift;
  right_ = std::move(right);
  slack_ = residual.cwiseAbs2().cwiseQuotient(diagonal).sum();
  const double rounding = 1e-30 * right_.dot(w);
  const double target = std::max(kReduction * slack_, rounding);
  for (int steps = 0; steps < kMostSteps && slack_ > target; ++steps) {
    context_.executor.throw_if_stopped();
    if (!descend(diagonal, residual)) break;
  }
  w = solution_;
}

}  // namespace smoothtucker
