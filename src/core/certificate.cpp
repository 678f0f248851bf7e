#include "certificate.h"

#include <cmath>

namespace smoothtucker {

Solution Certifier::primal() const {
  const Penalty& penalty = terms_.penalty;
  std::vector<Matrix> directions;
  for (const NuclearBlock& block : penalty.blocks) directions.push_back(block.directions());
  Solution solution{penalty.candidate(directions)};
  const Candidate& estimate = solution.estimate;
  const Misfit misfit = terms_.data.misfit(estimate.w);
  solution.objective = misfit.loss + terms_.lambda * estimate.norm;
  if (penalty.mu > 0) solution.objective += penalty.mu * estimate.w.squaredNorm();
  solution.violation = misfit.violation;
  return solution;
}

// Dividing by the bound makes the gap no smaller than the excess relative to the optimum.
void Certifier::judge(Solution& solution, const DualPoint& dual, Rigour rigour) const {
  const double bound = terms_.penalty.lower_bound(dual, rigour);
  const double excess = solution.objective - bound;
  solution.gap = excess <= 0 ? 0 : excess / std::max(bound, 1e-8 * terms_.null_loss);
  solution.status = Status::kIterationLimit;
  if (solution.gap <= tolerance_ && solution.violation <= tolerance_) {
    solution.status = Status::kConverged;
  } else if (bound > 1e6 * (solution.objective + terms_.null_loss)) {
    solution.status = Status::kInfeasible;  // the dual is running off to infinity
  }
}

// The multipliers pull on the coefficients by a surplus. Leaving it to the penalty costs in
// proportion to it, which is ruinous where bounds have multipliers that dwarf lambda. The data can
// take most of it for less, but finding out how is worth its time only in a long solve.
DualPoint Certifier::best_dual_point(Solution& solution) const {
  constexpr Index kLongSolve = 25;
  const Penalty& penalty = terms_.penalty;
  DualPoint plain = terms_.data.dual_point(penalty.w);
  judge(solution, plain, {false});
  if (solution.iterations < kLongSolve || solution.status != Status::kIterationLimit) return plain;
  Vector surplus = plain.pull - 2 * penalty.mu * penalty.w;
  double shift = 2 * penalty.mu;
  for (const NuclearBlock& block : penalty.blocks) {
    surplus -= penalty.share_of_block() * block.multiplier();
    shift += block.step / std::max(1.0, terms_.data.step);
  }
  std::optional<DualPoint> relieved = terms_.data.dual_point_without(surplus, shift);
  if (!relieved) return plain;
  const double plain_gap = solution.gap;
  judge(solution, *relieved, {false});
  if (solution.gap < plain_gap) return *std::move(relieved);
  solution.gap = plain_gap;
  return plain;
}

// Scaling the dual point down by a margin costs about that share of the nuclear norm's term.
void Certifier::prove(Solution& solution, const DualPoint& dual) const {
  const std::vector<NuclearBlock>& blocks = terms_.penalty.blocks;
  if (std::all_of(blocks.begin(), blocks.end(), std::mem_fn(&NuclearBlock::exact))) return;
  const double spare = std::max(tolerance_ - solution.gap, 0.1 * tolerance_);
  const double share = std::max(0.25, terms_.lambda * solution.estimate.norm / solution.objective);
  judge(solution, dual, {true, 0.9 * spare / share});
}

// The gap falls roughly as the residual^(3/4).
Solution Certifier::certify(Index iteration, double residual, bool final) {
  Solution solution = primal();
  solution.iterations = iteration;
  const DualPoint dual = best_dual_point(solution);
  if (final || solution.status != Status::kIterationLimit) prove(solution, dual);
  const double shortfall = std::max(solution.gap, solution.violation) / tolerance_;
  earliest_ = iteration + 2;
  latest_ = iteration + std::max(Index{10}, iteration / 2);
  promising_ = residual * std::pow(shortfall, -4.0 / 3);
  return solution;
}

}  // namespace smoothtucker
