#include "summary_loss.h"

#include <utility>

namespace smoothtucker {

SummaryLoss::SummaryLoss(const Context& context, const Observations& data, Factors bases)
    : QuadraticLoss(context, data, std::move(bases), data.level_shares),
      descent_([this](const Vector& v) { return hessian_times(v, cells_); }, curvature) {}

// The error left is a fixed share of the change in the system, so it vanishes as ADMM converges.
void SummaryLoss::correct(double shift, Vector& w) {
  constexpr double kReduction = 1e-3;
  constexpr int kMostSteps = 25;
  const Vector right = (curvature.array() + shift) * w.array();
  descent_.aim(right, shift);
  const double rounding = 1e-30 * right.dot(w);
  descent_.run(context_.executor, std::max(kReduction * descent_.slack(), rounding), kMostSteps);
  w = descent_.solution();
}

}  // namespace smoothtucker
