#include "quadratic_loss.h"

namespace smoothtucker {

QuadraticLoss::QuadraticLoss(const Context& context, const Observations& data, const Factors& bases,
                             const std::vector<Vector>& level_weights)
    : DataTerm(context, data, bases, level_weights), data_(data) {
  pull = gamma.adjoint(data.weighted_values() / data_.total_weight);
  if (all_identities(bases)) {
    curvature = data.weights * (static_cast<double>(data.weights.size()) / data_.total_weight);
  }
}

Misfit QuadraticLoss::misfit(const VectorIn& v) {
  return {data_.squares_about(gamma.apply(v)) / (2 * data_.total_weight), 0};
}

// r = w (y - Gamma v) / n, for which <r, y> = 2 loss + <Gamma' r, v>.
DualPoint QuadraticLoss::dual_point(const VectorIn& /*multiplier*/, const VectorIn& v) {
  const Vector gradient = pull - hessian_times(v);
  const double loss = misfit(v).loss;
  const double alignment = 2 * loss + gradient.dot(v);
  return {gradient, [=](double t) { return t * alignment - t * t * loss; }};
}

}  // namespace smoothtucker
