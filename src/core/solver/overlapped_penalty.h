#ifndef SMOOTHTUCKER_SOLVER_OVERLAPPED_PENALTY_H
#define SMOOTHTUCKER_SOLVER_OVERLAPPED_PENALTY_H

#include "solver/penalty.h"

namespace smoothtucker {

// One W, penalised along every mode.
class OverlappedPenalty final : public Penalty {
 public:
  using Penalty::Penalty;

  void linear_solve(DataTerm& data) override;
  const Vector& operand(Index /*block*/) const override { return w; }
  double share_of_block() const override { return 1; }
  LowRank low_rank(const std::vector<Matrix>& directions) const override;
  double lower_bound(const DualPoint& dual, Proof proof) const override;

 private:
  double ridge_bound(const DualPoint& dual, Proof proof) const;
  double repaired_bound(const DualPoint& dual, Proof proof) const;
};

}  // namespace smoothtucker

#endif
