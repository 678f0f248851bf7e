#include "solver/quadratic_term.h"

#include <utility>

namespace smoothtucker {

// If Gamma only multiplies by a number, H is diagonal whatever the weights.
QuadraticTerm::QuadraticTerm(const Context& context, const Problem& problem, const Metric& metric)
    : DataTerm(context, problem, metric) {
  const double share = 1 / data_->totals().weight;
  if (const std::optional<double> gain = design.map().as_number()) {
    diagonal = *gain * *gain * share * data_->weights();
    right_side = data_->weighted_values(context.executor, *gain * share);
  } else {
    right_side = design.map().adjoint_applied(data_->weighted_values(context.executor, share));
  }
}

Misfit QuadraticTerm::misfit(const VectorIn& v) {
  const std::optional<double> gain = design.map().as_number();
  if (!gain) design.map().apply(v, at_sites_);
  const double squares =
      data_->squares_about(context_.executor, gain ? v : VectorIn(at_sites_), gain.value_or(1));
  return {squares / (2 * data_->totals().weight), 0};
}

// r = w (y - Gamma v) / n, for which <r, y> = 2 loss + <Gamma' r, v>.
DualPoint QuadraticTerm::dual_point(const VectorIn& v) {
  Vector image = is_diagonal()
                     ? evaluate_large(context_.executor, right_side - diagonal.cwiseProduct(v))
                     : Vector(right_side - hessian_times(v));
  const double loss = misfit(v).loss;
  const double alignment = 2 * loss + image.dot(v);
  return {std::move(image), [=](double t) { return t * alignment - t * t * loss; }};
}

}  // namespace smoothtucker
