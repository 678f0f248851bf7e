#ifndef SMOOTHTUCKER_SUMMARY_LOSS_H
#define SMOOTHTUCKER_SUMMARY_LOSS_H

#include "quadratic_loss.h"

namespace smoothtucker {

// The squared loss of summarised observations: c - pull'v + v'Hv / 2. Some of the nodes' weights
// are negative, so there is no prox by cell. The linear solve takes the loss whole instead, by
// conjugate gradients that the diagonal curvature preconditions.
class SummaryLoss final : public QuadraticLoss {
 public:
  SummaryLoss(const Context& context, const Observations& data, const Factors& bases);

  void start_from(const VectorIn& fitted) override;
  void correct(double shift, Vector& w) override;
  std::optional<double> slack() const override { return slack_; }

 private:
  Vector descent(const VectorIn& v) override { return pull - hessian_times(v); }
  Vector hessian_times(const VectorIn& v);
  bool descend(const Vector& diagonal, Vector& residual);

  Vector solution_;  // of the last linear solve, and the start of the next
  Vector image_;     // H solution_
  // While the system stays the same, as it does without a nuclear norm, the descent carries on.
  double shift_ = 0;
  Vector right_;
  Vector direction_;
  double slack_ = 0;
};

}  // namespace smoothtucker

#endif
