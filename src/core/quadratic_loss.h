#ifndef SMOOTHTUCKER_QUADRATIC_LOSS_H
#define SMOOTHTUCKER_QUADRATIC_LOSS_H

#include "data_term.h"

namespace smoothtucker {

// The squared loss where it is diagonal in the coefficients: when the weights are separable, or
// every basis is the identity. It is c - pull'v + v' diag(curvature) v / 2, so no iteration reads
// the array.
class QuadraticLoss : public DataTerm {
 public:
  QuadraticLoss(const Context& context, const Observations& data, const Factors& bases,
                const std::vector<Vector>& level_weights);

  Index size() const override { return 0; }
  void apply(const VectorIn& /*v*/, VectorOut /*out*/) override {}
  void adjoint(const VectorIn& /*in*/, VectorOut /*v*/) override {}
  void prox(const VectorIn& /*s*/, VectorOut /*z*/) override {}
  void resting_state(const VectorIn& /*fitted*/, VectorOut /*s*/) const override {}

  Misfit misfit(const VectorIn& v) override;
  DualPoint dual_point(const VectorIn& multiplier, const VectorIn& v) override;

 protected:
  virtual Vector hessian_times(const VectorIn& v) { return curvature.cwiseProduct(v); }

  const Observations& data_;
};

}  // namespace smoothtucker

#endif
