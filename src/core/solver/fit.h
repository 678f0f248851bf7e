#ifndef SMOOTHTUCKER_SOLVER_FIT_H
#define SMOOTHTUCKER_SOLVER_FIT_H

#include "solver/solver.h"

namespace smoothtucker {

struct Fit {
  Solution solution;
  Vector coefficients;  // W, for the bases as they were given
  Shape shape;
  Shape ranks;
};

// Solves one problem, from the coefficients of a nearby fit if `start` is not empty.
Fit fit(const Context& context, Problem problem, const Penalties& penalties,
        const Stopping& stopping, const VectorIn& start);

}  // namespace smoothtucker

#endif
