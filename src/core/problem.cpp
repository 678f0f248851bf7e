#include "problem.h"

namespace smoothtucker {

void Observations::summarise() {
  observed = summary ? summary->observed : (weights.array() > 0).count();
  total_weight = weights.sum();
  level_shares.clear();
  for (Index k = 0; k < count(shape); ++k) {
    level_shares.emplace_back(Unfolding(shape, k).level_sums(weights) / total_weight);
  }
  if (summary) return;
  const Vector imitation = total_weight * outer_product(level_shares);
  separable = ((imitation - weights).array().abs() <= 1e-11 * weights.array()).all();
}

// From the cells where there are any: expanding the square loses the digits of a small residual.
double Observations::squares_about(const VectorIn& fitted) const {
  if (!summary) return weights.dot((values - fitted).cwiseAbs2());
  return std::max(0.0, summary->squares + fitted.dot(weights.cwiseProduct(fitted) - 2 * values));
}

}  // namespace smoothtucker
