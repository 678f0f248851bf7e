#ifndef SMOOTHTUCKER_SOLVER_QUADRATIC_TERM_H
#define SMOOTHTUCKER_SOLVER_QUADRATIC_TERM_H

#include "solver/data_term.h"

namespace smoothtucker {

// The squared loss, left whole in the linear solve: c - right_side'v + v'Hv / 2. Where H is
// diagonal, no iteration reads the observations.
class QuadraticTerm final : public DataTerm {
 public:
  QuadraticTerm(const Context& context, const Problem& problem, const Metric& metric);

  void prox() override {}

  Misfit misfit(const VectorIn& v) override;
  DualPoint dual_point(const VectorIn& v) override;
};

}  // namespace smoothtucker

#endif
