#ifndef SMOOTHTUCKER_SOLVER_LATENT_PENALTY_H
#define SMOOTHTUCKER_SOLVER_LATENT_PENALTY_H

#include "solver/penalty.h"

namespace smoothtucker {

// W is a sum of tensors, each penalised along one mode. The ridge is on the sum.
class LatentPenalty final : public Penalty {
 public:
  using Penalty::Penalty;

  void linear_solve(DataTerm& data) override;
  const Vector& operand(Index block) const override { return parts_[block]; }
  double share_of_block() const override { return 1 / static_cast<double>(blocks.size()); }
  LowRank low_rank(const std::vector<Matrix>& directions) const override;
  double lower_bound(const DualPoint& dual, Proof proof) const override;

 private:
  std::vector<Vector> parts_;
};

}  // namespace smoothtucker

#endif
