#include "problem.h"

namespace smoothtucker {

void Observations::summarise() {
  observed = (weights.array() > 0).count();
  total_weight = weights.sum();
  level_shares.clear();
  for (Index k = 0; k < count(shape); ++k) {
    level_shares.emplace_back(Unfolding(shape, k).level_sums(weights) / total_weight);
  }
  const Vector imitation = total_weight * outer_product(level_shares);
  separable = ((imitation - weights).array().abs() <= 1e-11 * weights.array()).all();
}

}  // namespace smoothtucker
