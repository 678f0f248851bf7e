#include "solver/proximal_gradient.h"

namespace smoothtucker {

// A step near the mean curvature is the fastest, and one above half the largest converges.
ProximalGradient::ProximalGradient(Executor& executor, const DataTerm& data, Penalty& penalty)
    : executor_(executor), data_(data), penalty_(penalty) {
  constexpr double kMostUneven = 1.4;    // reached when about 37% of the cells are observed
  constexpr double kLongestStep = 1.95;  // over the largest curvature; 2 would not converge
  if (data.size() > 0 || !data.is_diagonal() || count(penalty.blocks) != 1) return;
  const double mean = data.diagonal.mean() + 2 * penalty.mu;
  const double safe = (data.diagonal.maxCoeff() + 2 * penalty.mu) / kLongestStep;
  if (safe > kMostUneven * mean) return;
  penalty.blocks[0].step = std::max(mean, safe);
  penalty.blocks[0].prox();
  slow_steps_ = 0;
}

double ProximalGradient::step() {
  constexpr double kSlow = 0.3;  // as a ratio of squared residuals
  NuclearBlock& block = penalty_.blocks[0];
  const double moved = executor_.sum_pieces(block.size(), 0.0, [&](Index first, Index n) {
    const double* right_side = &data_.right_side[first];
    const double* curvature = &data_.diagonal[first];
    const double* z = &block.z[first];
    double* s = &block.s[first];
    return sum_in_lanes(n, [=, ridge = 2 * penalty_.mu, length = 1 / block.step](Index i) {
      const double move = z[i] + length * (right_side[i] - (curvature[i] + ridge) * z[i]) - s[i];
      s[i] += move;
      return move * move;
    });
  });
  block.prox();
  const double residual = block.step * moved;
  slow_steps_ = residual < kSlow * last_residual_ ? 0 : slow_steps_ + 1;
  last_residual_ = residual;
  return residual;
}

}  // namespace smoothtucker
