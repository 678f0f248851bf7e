#include "fit.h"

namespace smoothtucker {

namespace {

// Gram matrices resolve singular values down to about 1e-8 of the largest.
Shape tucker_ranks(const Context& context, const Candidate& estimate) {
  Shape ranks(estimate.core_shape.size(), 0);
  if (estimate.core.size() == 0) return ranks;
  context.executor.for_each_if_large(estimate.core.size(), count(ranks), [&](Index k) {
    const Vector values = mode_singular_values(context, estimate.core, estimate.core_shape, k);
    ranks[k] = (values.array() > 1e-7 * values[0]).count();
  });
  return ranks;
}

}  // namespace

Fit fit(const Context& context, const Observations& data, Model model, const Penalties& penalties,
        const Stopping& stopping, const VectorIn& start) {
  Solver solver(context, data, std::move(model), penalties.lambda == 0);
  if (start.size() > 0) solver.start_from(start, kWarmStep);
  Solution solution = solver.solve(penalties, stopping);
  const Gamma& gamma = solver.data_term().gamma;
  ModeProduct unrotate(context, gamma.shape(), gamma.rotations());
  Vector coefficients = unrotate.apply(solution.estimate.w);
  Shape ranks = tucker_ranks(context, solution.estimate);
  return {std::move(solution), std::move(coefficients), unrotate.output_shape(), std::move(ranks)};
}

}  // namespace smoothtucker
