#ifndef SMOOTHTUCKER_LOCAL_DECAY_H
#define SMOOTHTUCKER_LOCAL_DECAY_H

#include "local/kernel.h"
#include "runtime/lanes.h"

namespace smoothtucker {

// Calls visit(j, decay) for each level j but the first, where decay[i] = exp(-rate * d_ij) for i <
// j. Each column is the last one times a factor, so the table costs one exponential a level.
template <typename Visit>
void for_each_decay(const Vector& coords, double rate, const Visit& visit) {
  Vector decay = Vector::Ones(coords.size());
  for (Index j = 1; j < coords.size(); ++j) {
    const double factor = std::exp(-rate * (coords[j] - coords[j - 1])) + kLeastCorrelation;
    run_in_lanes(j,
                 [factor, e = decay.data()](Index i) { e[i] = e[i] * factor + kLeastCorrelation; });
    visit(j, decay.data());
  }
}

}  // namespace smoothtucker

#endif
