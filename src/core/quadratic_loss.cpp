#include "quadratic_loss.h"

namespace smoothtucker {

QuadraticLoss::QuadraticLoss(const Context& context, const Observations& data, const Factors& bases,
                             const std::vector<Vector>& level_weights)
    : DataTerm(context, data, bases, level_weights), data_(data) {
  pull = gamma.adjoint(data.weights.cwiseProduct(data.values) / data_.total_weight);
  if (all_identities(bases)) {
    curvature = data.weights * (static_cast<double>(data.weights.size()) / data_.total_weight);
  }
}

// From the cells: expanding the square would lose the digits of a small residual.
Misfit QuadraticLoss::misfit(const VectorIn& v) {
  return {data_.weights.dot((data_.values - gamma.apply(v)).cwiseAbs2()) / (2 * data_.total_weight),
          0};
}

// r = w (y - Gamma v) / n, for which <r, y> = 2 loss + <Gamma' r, v>.
DualPoint QuadraticLoss::dual_point(const VectorIn& /*multiplier*/, const VectorIn& v) {
  const Vector gradient = pull - curvature.cwiseProduct(v);
  const double loss = misfit(v).loss;
  const double alignment = 2 * loss + gradient.dot(v);
  return {gradient, [=](double t) { return t * alignment - t * t * loss; }};
}

}  // namespace smoothtucker
