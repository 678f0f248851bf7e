#ifndef SMOOTHTUCKER_FIT_H
#define SMOOTHTUCKER_FIT_H

#include "solver.h"

namespace smoothtucker {

struct Fit {
  Solution solution;
  Vector coefficients;  // W, for the bases as they were given
  Shape shape;
  Shape ranks;
};

// Solves one problem, from the cells of an earlier fit if `start` is not empty.
Fit fit(const Context& context, const Observations& data, Model model, const Penalties& penalties,
        const Stopping& stopping, const VectorIn& start);

}  // namespace smoothtucker

#endif
