#ifndef SMOOTHTUCKER_SOLVER_PROXIMAL_GRADIENT_H
#define SMOOTHTUCKER_SOLVER_PROXIMAL_GRADIENT_H

#include "solver/penalty.h"

namespace smoothtucker {

// A head start for one nuclear norm under a quadratic loss of nearly even curvature, as for a
// matrix with about half of its cells or more. Gradient steps s = z - gradient(z) / step have the
// same fixed point as ADMM. They reach it in half as many iterations when the rank is low and the
// gaps are scattered, and otherwise soon slow down and hand over.
class ProximalGradient {
 public:
  // For a cold start. If the problem suits, this sets the block's step.
  ProximalGradient(Executor& executor, const DataTerm& data, Penalty& penalty);

  bool active() const { return slow_steps_ < kMostSlowSteps; }

  // One step and prox. Returns the squared residual, and leaves the penalty's variable alone.
  double step();

 private:
  static constexpr int kMostSlowSteps = 2;  // in a row

  Executor& executor_;
  const DataTerm& data_;
  Penalty& penalty_;
  double last_residual_ = kInfinity;
  int slow_steps_ = kMostSlowSteps;
};

}  // namespace smoothtucker

#endif
