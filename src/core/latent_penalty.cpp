#include "latent_penalty.h"

namespace smoothtucker {

// Every part moves from its block's pull by the same force, over its step. Summing gives w.
void LatentPenalty::linear_solve(DataTerm& data) {
  parts_.resize(blocks.size(), w);
  double compliance = 0;
  for (const NuclearBlock& block : blocks) compliance += 1 / block.step;
  const double shift = 2 * mu + 1 / compliance;
  const auto pulled = [&](Index i, Index n) {
    Vector sum = Vector::Zero(n);
    for (const NuclearBlock& block : blocks) block.add_pull({i, n}, 1, sum.data());
    return sum;
  };
  context_.executor.for_pieces(w.size(), [&](Index i, Index n) {
    w.segment(i, n) = (data.step * data.pull.segment(i, n) + pulled(i, n) / compliance).array() /
                      (data.step * data.curvature.segment(i, n).array() + shift);
  });
  data.correct(shift, w);
  context_.executor.for_pieces(w.size(), [&](Index i, Index n) {
    const Vector force = (w.segment(i, n) - pulled(i, n)) / compliance;
    for (Index j = 0; j < count(blocks); ++j) {
      parts_[j].segment(i, n) = force / blocks[j].step;
      blocks[j].add_pull({i, n}, 1, &parts_[j][i]);
    }
  });
}

Candidate LatentPenalty::candidate(const std::vector<Matrix>& directions) const {
  Candidate sum{Vector::Zero(w.size()), {}, shape_};
  for (Index j = 0; j < count(blocks); ++j) {
    Factors by_mode(shape_.size());
    by_mode[blocks[j].mode()] = directions[j];
    const Candidate projection = project(parts_[j], by_mode);
    sum.w += projection.w;
    sum.norm += nuclear_norm(projection, blocks[j]);
  }
  sum.core = sum.w;
  return sum;
}

// The dual has a single B, which must meet every mode's bound.
double LatentPenalty::lower_bound(const DualPoint& dual, Rigour rigour) const {
  const Vector shared = dual.pull - 2 * mu * w;
  Vector scales(count(blocks));
  context_.executor.for_each_if_large(4 * w.size(), count(blocks), [&](Index j) {
    scales[j] = blocks[j].feasible_scale(shared, rigour);
  });
  const double t = scales.minCoeff();
  const double scaled = dual.value(t) - t * t * mu * w.squaredNorm();
  if (mu == 0) return scaled;
  return std::max(scaled, dual.value(1) - (dual.pull - t * shared).squaredNorm() / (4 * mu));
}

}  // namespace smoothtucker
