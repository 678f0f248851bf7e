#include "solver/overlapped_penalty.h"

namespace smoothtucker {

void OverlappedPenalty::linear_solve(DataTerm& data) {
  double shift = 2 * mu;
  for (const NuclearBlock& block : blocks) shift += block.step;
  context_.executor.for_pieces(w.size(), [&](Index first, Index n) {
    double* out = &w[first];
    const double step = data.step;
    run_in_lanes(
        n, [=, right_side = &data.right_side[first]](Index i) { out[i] = step * right_side[i]; });
    for (const NuclearBlock& block : blocks) block.add_reflection({first, n}, block.step, out);
    run_in_lanes(n, [=, diagonal = &data.diagonal[first]](Index i) {
      out[i] /= step * diagonal[i] + shift;
    });
  });
  data.refine(shift, w);
}

LowRank OverlappedPenalty::low_rank(const std::vector<Matrix>& directions) const {
  Factors by_mode(shape_.size());
  for (Index j = 0; j < count(blocks); ++j) by_mode[blocks[j].mode()] = directions[j];
  LowRank projection = project(w, by_mode);
  Vector norms(count(blocks));
  context_.executor.for_each_if_large(projection.core.size(), count(blocks), [&](Index j) {
    norms[j] = nuclear_norm(projection, blocks[j]);
  });
  projection.norm = norms.sum();
  return projection;
}

// For feasible B_k, the optimum is at least dual.value(1) - |Gamma' r - sum B_k|^2 / (4 mu).
double OverlappedPenalty::ridge_bound(const DualPoint& dual, Proof proof) const {
  Vector rest = evaluate_large(context_.executor, dual.image);
  for (const NuclearBlock& block : blocks) {
    const double t =
        block.exact()
            ? 1
            : block.feasible_scale(evaluate_large(context_.executor, block.multiplier()), proof);
    rest -= t * block.multiplier();
  }
  return dual.value(1) - rest.squaredNorm() / (4 * mu);
}

// When mu is small that is useless. Leave the ridge only its gradient, spread the mismatch over the
// B_k, and scale the whole point down until they are feasible.
double OverlappedPenalty::repaired_bound(const DualPoint& dual, Proof proof) const {
  if (mu == 0 && count(blocks) == 1) return dual.value(blocks[0].feasible_scale(dual.image, proof));
  double total_weight = 0;
  for (const NuclearBlock& block : blocks) total_weight += block.weight();
  Vector scales(count(blocks));
  context_.executor.for_each_if_large(4 * w.size(), count(blocks), [&](Index j) {
    const double share = blocks[j].weight() / total_weight;
    Vector repaired = allocate(w.size());
    context_.executor.for_pieces(w.size(), [&](Index i, Index n) {
      auto piece = repaired.segment(i, n);
      piece = share * (dual.image - 2 * mu * w).segment(i, n);
      for (Index k = 0; k < count(blocks); ++k) {
        const double part = (k == j ? 1 : 0) - share;
        if (part != 0) piece += part * blocks[k].multiplier().segment(i, n);
      }
    });
    scales[j] = blocks[j].feasible_scale(repaired, proof);
  });
  const double t = scales.minCoeff();
  return dual.value(t) - t * t * mu * w.squaredNorm();
}

double OverlappedPenalty::lower_bound(const DualPoint& dual, Proof proof) const {
  const double ridge = mu > 0 ? ridge_bound(dual, proof) : -kInfinity;
  return blocks.empty() ? ridge : std::max(ridge, repaired_bound(dual, proof));
}

}  // namespace smoothtucker
