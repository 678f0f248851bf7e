#include "overlapped_penalty.h"

namespace smoothtucker {

void OverlappedPenalty::linear_solve(DataTerm& data) {
  double diagonal = 2 * mu;
  for (const NuclearBlock& block : blocks) diagonal += block.step;
  context_.executor.for_pieces(w.size(), [&](Index i, Index n) {
    auto piece = w.segment(i, n);
    piece = data.step * data.pull.segment(i, n);
    for (const NuclearBlock& block : blocks) piece += block.step * block.pull.segment(i, n);
    piece.array() /= data.step * data.curvature.segment(i, n).array() + diagonal;
  });
  data.correct(diagonal, w);
}

Candidate OverlappedPenalty::candidate(const std::vector<Matrix>& directions) const {
  Factors by_mode(shape_.size());
  for (Index j = 0; j < count(blocks); ++j) by_mode[blocks[j].mode()] = directions[j];
  Candidate projection = project(w, by_mode);
  Vector norms(count(blocks));
  context_.executor.for_each_if_large(projection.core.size(), count(blocks), [&](Index j) {
    norms[j] = nuclear_norm(projection, blocks[j]);
  });
  projection.norm = norms.sum();
  return projection;
}

// For feasible B_k, the optimum is at least dual.value(1) - |Gamma' r - sum B_k|^2 / (4 mu).
double OverlappedPenalty::ridge_bound(const DualPoint& dual, const std::vector<Vector>& multipliers,
                                      Rigour rigour) const {
  Vector rest = dual.pull;
  for (Index j = 0; j < count(blocks); ++j) {
    rest -=
        (blocks[j].exact() ? 1 : blocks[j].feasible_scale(multipliers[j], rigour)) * multipliers[j];
  }
  return dual.value(1) - rest.squaredNorm() / (4 * mu);
}

// When mu is small that is useless. Leave the ridge only its gradient, spread the mismatch over the
// B_k, and scale the whole point down until they are feasible.
double OverlappedPenalty::repaired_bound(const DualPoint& dual,
                                         const std::vector<Vector>& multipliers,
                                         Rigour rigour) const {
  Vector mismatch = evaluate_large(dual.pull - 2 * mu * w);
  double total_weight = 0;
  for (Index j = 0; j < count(blocks); ++j) {
    mismatch -= multipliers[j];
    total_weight += blocks[j].weight();
  }
  Vector scales(count(blocks));
  context_.executor.for_each_if_large(4 * w.size(), count(blocks), [&](Index j) {
    const double share = blocks[j].weight() / total_weight;
    scales[j] = blocks[j].feasible_scale(evaluate_large(multipliers[j] + share * mismatch), rigour);
  });
  const double t = scales.minCoeff();
  return dual.value(t) - t * t * mu * w.squaredNorm();
}

double OverlappedPenalty::lower_bound(const DualPoint& dual, const std::vector<Vector>& multipliers,
                                      Rigour rigour) const {
  const double ridge = mu > 0 ? ridge_bound(dual, multipliers, rigour) : -kInfinity;
  return blocks.empty() ? ridge : std::max(ridge, repaired_bound(dual, multipliers, rigour));
}

}  // namespace smoothtucker
