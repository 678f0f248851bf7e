#include "solver/data_term.h"

#include "solver/quadratic_term.h"
#include "solver/split_term.h"

namespace smoothtucker {

DataTerm::DataTerm(const Context& context, const Problem& problem, const Metric& metric)
    : Block(context.executor, metric.split_weights.size()),
      design(context, problem, metric.level_weights),
      diagonal(design.diagonal()),
      context_(context),
      data_(problem.data),
      at_sites_(allocate(design.map().output_size())) {
  if (metric.diagonal) return;
  const auto normal = [this, split = metric.split_weights](const Vector& v) {
    return size() > 0 ? weighted_normal(v, split, 1) : hessian_times(v);
  };
  system_.emplace(normal, diagonal);
}

// The error left is a fixed share of the change in the system, so it vanishes as ADMM converges.
void DataTerm::refine(double shift, Vector& w) {
  constexpr double kReduction = 1e-3;  // of the squared residual, so 3% of the change is left
  constexpr double kRounding = 1e-30;  // the square of the precision of a double
  constexpr int kMostSteps = 25;       // after which the other blocks get their turn
  if (!system_) return;
  const Vector right = (diagonal.array() + shift / step) * w.array();
  system_->set_system(right, shift / step);
  const double target = std::max(kReduction * system_->remaining(), kRounding * right.dot(w));
  system_->run(context_.executor, target, kMostSteps);
  w = system_->solution();
}

void DataTerm::start_from(const Estimate& earlier) {
  if (system_) system_->start_from(design.coefficients_of(earlier));
}

Vector DataTerm::weighted_normal(const VectorIn& v, const VectorIn& weights, double gain) {
  design.map().apply(v, at_sites_);
  assign(context_.executor, at_sites_, at_sites_.cwiseProduct(weights) * gain);
  return design.map().adjoint_applied(at_sites_);
}

std::unique_ptr<DataTerm> make_data_term(const Context& context, const Problem& problem) {
  const bool bounded = problem.bounds.any();
  const bool identities = std::all_of(problem.bases.begin(), problem.bases.end(),
                                      std::mem_fn(&Recipe::is_plain_identity));
  const Metric metric = problem.data->metric(
      {bounded || !make_loss(problem.loss)->is_squared(), bounded, identities});
  if (metric.split_weights.size() > 0) return std::make_unique<SplitTerm>(context, problem, metric);
  return std::make_unique<QuadraticTerm>(context, problem, metric);
}

}  // namespace smoothtucker
