#include "quadratic_loss.h"

namespace smoothtucker {

QuadraticLoss::QuadraticLoss(const Context& context, const Observations& data, Factors bases,
                             const std::vector<Vector>& level_weights)
    : DataTerm(context, data, std::move(bases), level_weights, 0) {
  const double share = 1 / data.total_weight;
  const auto weighted = data.weights.cwiseProduct(data.values);
  const std::optional<double> gain = gamma.as_number();
  if (gain) curvature = *gain * *gain * share * data.weights;
  if (gain && !data.summary) {
    pull = evaluate_large(context_.executor, *gain * share * weighted);
  } else {
    cells_ = data.summary ? evaluate_large(context_.executor, share * data.values)
                          : evaluate_large(context_.executor, share * weighted);
    pull = gamma.adjoint(cells_);
  }
}

Misfit QuadraticLoss::misfit(const VectorIn& v) {
  const std::optional<double> gain = gamma.as_number();
  if (!gain) gamma.apply(v, cells_);
  const double squares =
      data_.squares_about(context_.executor, gain ? v : VectorIn(cells_), gain.value_or(1));
  return {squares / (2 * data_.total_weight), 0};
}

Vector QuadraticLoss::downhill(const VectorIn& v) {
  return evaluate_large(context_.executor, pull - curvature.cwiseProduct(v));
}

// r = w (y - Gamma v) / n, for which <r, y> = 2 loss + <Gamma' r, v>.
DualPoint QuadraticLoss::dual_point(const VectorIn& v) {
  Vector gradient = downhill(v);
  const double loss = misfit(v).loss;
  const double alignment = 2 * loss + gradient.dot(v);
  return {std::move(gradient), [=](double t) { return t * alignment - t * t * loss; }};
}

}  // namespace smoothtucker
