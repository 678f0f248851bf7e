#include "solver/fit.h"

#include <utility>

namespace smoothtucker {

Fit fit(const Context& context, Problem problem, const Penalties& penalties,
        const Stopping& stopping, const VectorIn& start) {
  if (penalties.lambda == 0) problem.norm = {};
  Solver solver(context, problem);
  Design& design = solver.design();
  if (start.size() > 0) solver.start_from(design.estimate(design.rotated(start)), kWarmStep);
  Solution solution = solver.solve(penalties, stopping);
  const LowRank& found = solution.coefficients;
  Shape ranks(found.core_shape.size());
  context.executor.for_each_if_large(found.core.size(), count(ranks), [&](Index k) {
    ranks[k] = mode_rank(context, found.core, found.core_shape, k);
  });
  const Maps unrotate = unrotations(design.bases());
  Vector coefficients = ModeProduct(context, unrotate).applied(found.w);
  return {std::move(solution), std::move(coefficients), output_shape(unrotate), std::move(ranks)};
}

}  // namespace smoothtucker
