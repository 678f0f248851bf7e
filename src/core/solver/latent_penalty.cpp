#include "solver/latent_penalty.h"

namespace smoothtucker {

// At the minimum, part j is its block's reflection plus g / step_j, for one tensor g. Summing the
// parts leaves a system in w alone, in which the steps combine as their harmonic sum.
void LatentPenalty::linear_solve(DataTerm& data) {
  parts_.resize(blocks.size(), w);
  double inverse_steps = 0;
  for (const NuclearBlock& block : blocks) inverse_steps += 1 / block.step;
  const double shift = 2 * mu + 1 / inverse_steps;
  const auto reflections = [&](Index i, Index n) {
    Vector sum = Vector::Zero(n);
    for (const NuclearBlock& block : blocks) block.add_reflection({i, n}, 1, sum.data());
    return sum;
  };
  context_.executor.for_pieces(w.size(), [&](Index i, Index n) {
    w.segment(i, n) =
        (data.step * data.right_side.segment(i, n) + reflections(i, n) / inverse_steps).array() /
        (data.step * data.diagonal.segment(i, n).array() + shift);
  });
  data.refine(shift, w);
  context_.executor.for_pieces(w.size(), [&](Index i, Index n) {
    const Vector g = (w.segment(i, n) - reflections(i, n)) / inverse_steps;
    for (Index j = 0; j < count(blocks); ++j) {
      parts_[j].segment(i, n) = g / blocks[j].step;
      blocks[j].add_reflection({i, n}, 1, &parts_[j][i]);
    }
  });
}

LowRank LatentPenalty::low_rank(const std::vector<Matrix>& directions) const {
  LowRank sum{Vector::Zero(w.size()), {}, shape_};
  for (Index j = 0; j < count(blocks); ++j) {
    Factors by_mode(shape_.size());
    by_mode[blocks[j].mode()] = directions[j];
    const LowRank projection = project(parts_[j], by_mode);
    sum.w += projection.w;
    sum.norm += nuclear_norm(projection, blocks[j]);
  }
  sum.core = sum.w;
  return sum;
}

// The dual has a single B, which must meet every mode's bound.
double LatentPenalty::lower_bound(const DualPoint& dual, Proof proof) const {
  const Vector shared = dual.image - 2 * mu * w;
  Vector scales(count(blocks));
  context_.executor.for_each_if_large(4 * w.size(), count(blocks), [&](Index j) {
    scales[j] = blocks[j].feasible_scale(shared, proof);
  });
  const double t = scales.minCoeff();
  const double scaled = dual.value(t) - t * t * mu * w.squaredNorm();
  if (mu == 0) return scaled;
  return std::max(scaled, dual.value(1) - (dual.image - t * shared).squaredNorm() / (4 * mu));
}

}  // namespace smoothtucker
