#include "solver/penalty.h"

#include "solver/latent_penalty.h"
#include "solver/overlapped_penalty.h"

namespace smoothtucker {

LowRank Penalty::project(const Vector& tensor, const Factors& directions) const {
  Shape core_shape = shape_;
  Factors factors(shape_.size());
  for (Index k = 0; k < count(shape_); ++k) {
    if (!directions[k] || directions[k]->cols() == shape_[k]) continue;
    core_shape[k] = directions[k]->cols();
    factors[k] = directions[k];
  }
  ModeProduct expand(context_, maps_of(core_shape, std::move(factors)));
  const Vector core = expand.adjoint_applied(tensor);
  return {expand.applied(core), core, core_shape};
}

double Penalty::nuclear_norm(const LowRank& projection, const NuclearBlock& block) const {
  if (projection.core.size() == 0) return 0;
  return block.weight() *
         mode_singular_values(context_, projection.core, projection.core_shape, block.mode()).sum();
}

std::unique_ptr<Penalty> make_penalty(const Context& context, const Shape& shape,
                                      const SchattenNorm& norm) {
  Vector weights = norm.mode_weights.size() > 0 ? norm.mode_weights : Vector::Zero(count(shape));
  if (count(shape) == 2 && weights.minCoeff() > 0) {
    // A matrix's two unfoldings share their singular values, so one block is enough.
    weights = Eigen::Vector2d(norm.latent ? weights.minCoeff() : weights.sum(), 0);
  }
  std::unique_ptr<Penalty> penalty;
  if (norm.latent && (weights.array() > 0).count() > 1) {
    penalty = std::make_unique<LatentPenalty>(context, shape);
  } else {
    penalty = std::make_unique<OverlappedPenalty>(context, shape);
  }
  for (Index k = 0; k < count(shape); ++k) {
    if (weights[k] > 0) penalty->blocks.emplace_back(context, shape, k, weights[k]);
  }
  penalty->w = allocate(cell_count(shape));
  return penalty;
}

}  // namespace smoothtucker
