#ifndef SMOOTHTUCKER_QUADRATIC_LOSS_H
#define SMOOTHTUCKER_QUADRATIC_LOSS_H

#include "data_term.h"

namespace smoothtucker {

// The squared loss where it is diagonal in the coefficients: when the weights are separable, or
// every basis is the identity. It is c - pull'v + v' diag(curvature) v / 2, so no iteration reads
// the array.
class QuadraticLoss : public DataTerm {
 public:
  QuadraticLoss(const Context& context, const Observations& data, Factors bases,
                const std::vector<Vector>& level_weights);

  void prox() override {}

  Misfit misfit(const VectorIn& v) override;
  DualPoint dual_point(const VectorIn& v) override;

 protected:
  // Minus the gradient.
  virtual Vector downhill(const VectorIn& v);

  Vector cells_;  // scratch
};

}  // namespace smoothtucker

#endif
