#ifndef SMOOTHTUCKER_SUMMARY_LOSS_H
#define SMOOTHTUCKER_SUMMARY_LOSS_H

#include "descent.h"
#include "quadratic_loss.h"

namespace smoothtucker {

// The squared loss of summarised observations: c - pull'v + v'Hv / 2. Some of the nodes' weights
// are negative, so there is no prox by cell. The linear solve takes the loss whole instead, by
// conjugate gradients that the diagonal curvature preconditions.
class SummaryLoss final : public QuadraticLoss {
 public:
  SummaryLoss(const Context& context, const Observations& data, Factors bases);

  void start_from(const VectorIn& fitted) override { descent_.start_from(coefficients_of(fitted)); }
  void correct(double shift, Vector& w) override;
  std::optional<double> slack() const override { return descent_.slack(); }

 private:
  Vector downhill(const VectorIn& v) override { return pull - hessian_times(v, cells_); }

  Descent descent_;  // holds the last linear solve, which starts the next
};

}  // namespace smoothtucker

#endif
