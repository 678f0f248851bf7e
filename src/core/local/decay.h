#ifndef SMOOTHTUCKER_LOCAL_DECAY_H
#define SMOOTHTUCKER_LOCAL_DECAY_H

#include "local/kernel.h"
#include "runtime/lanes.h"

namespace smoothtucker {

// Calls visit(j, decay) for each level j but the first, inside in_lanes(), where decay[i] is
// exp(-rate * d_ij) for i < j. Each column is the last one times a factor, so the table costs one
// exponential a level.
template <typename Visit>
void for_each_decay(const Vector& coords, double rate, const Visit& visit) {
  const Index steps = coords.size() - 1;
  const Eigen::ArrayXd factors =
      (-rate * (coords.tail(steps) - coords.head(steps))).array().exp() + kLeastCorrelation;
  Vector decay = Vector::Ones(coords.size());
  in_lanes([&, e = decay.data()] {
    for (Index j = 1; j <= steps; ++j) {
      across_strips(j, [e, by = factors[j - 1]](Index i) { e[i] = e[i] * by + kLeastCorrelation; });
      visit(j, e);
    }
  });
}

}  // namespace smoothtucker

#endif
