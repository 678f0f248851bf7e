#include "solver/certificate.h"

#include <cmath>

namespace smoothtucker {

Solution Certifier::primal() const {
  const Penalty& penalty = terms_.penalty;
  std::vector<Matrix> directions;
  for (const NuclearBlock& block : penalty.blocks) directions.push_back(block.directions());
  Solution solution{penalty.low_rank(directions)};
  const LowRank& low_rank = solution.coefficients;
  const Misfit misfit = terms_.data.misfit(low_rank.w);
  solution.objective = misfit.loss + terms_.lambda * low_rank.norm;
  if (penalty.mu > 0) solution.objective += penalty.mu * low_rank.w.squaredNorm();
  solution.violation = misfit.violation;
  return solution;
}

// Dividing by the bound makes the gap no smaller than the excess relative to the optimum.
void Certifier::judge(Solution& solution, const DualPoint& dual, Proof proof) const {
  constexpr double kNegligible = 1e-8;  // of the loss at zero: the floor for a perfect fit
  constexpr double kRunaway = 1e6;      // a bound that is this far above every objective seen
  const double bound = terms_.penalty.lower_bound(dual, proof);
  const double excess = solution.objective - bound;
  solution.gap = excess <= 0 ? 0 : excess / std::max(bound, kNegligible * terms_.null_loss);
  solution.status = Status::kIterationLimit;
  if (solution.gap <= tolerance_ && solution.violation <= tolerance_) {
    solution.status = Status::kConverged;
  } else if (bound > kRunaway * (solution.objective + terms_.null_loss)) {
    solution.status = Status::kInfeasible;  // the dual is running off to infinity
  }
}

// At the optimum, Gamma' r = 2 mu w + the sum of the nuclear blocks' multipliers. Before it, the
// left side has an excess. Repairing that in the penalty lowers the bound in proportion to the
// excess, which is ruinous where bounds have multipliers that dwarf lambda. Correcting r lowers it
// only by the square, but is worth its time only in a long solve.
DualPoint Certifier::best_dual_point(Solution& solution) const {
  constexpr Index kLongSolve = 25;  // iterations, of which the correction costs about six
  const Penalty& penalty = terms_.penalty;
  DualPoint plain = terms_.data.dual_point(penalty.w);
  judge(solution, plain, {false});
  if (solution.iterations < kLongSolve || solution.status != Status::kIterationLimit) return plain;
  Vector excess = plain.image - 2 * penalty.mu * penalty.w;
  double shift = 2 * penalty.mu;
  for (const NuclearBlock& block : penalty.blocks) {
    excess -= penalty.share_of_block() * block.multiplier();
    shift += block.step / std::max(1.0, terms_.data.step);
  }
  std::optional<DualPoint> corrected = terms_.data.dual_point_less(excess, shift);
  if (!corrected) return plain;
  const double plain_gap = solution.gap;
  judge(solution, *corrected, {false});
  if (solution.gap < plain_gap) return *std::move(corrected);
  solution.gap = plain_gap;
  return plain;
}

// Scaling the dual point down by a margin costs about that share of the nuclear norm's term, so the
// margin is what the tolerance leaves, over that term's share of the objective.
void Certifier::prove(Solution& solution, const DualPoint& dual) const {
  constexpr double kLeastSpare = 0.1;   // of the tolerance
  constexpr double kLeastShare = 0.25;  // the loss's part of the bound falls too
  constexpr double kSafety = 0.9;
  const std::vector<NuclearBlock>& blocks = terms_.penalty.blocks;
  if (std::all_of(blocks.begin(), blocks.end(), std::mem_fn(&NuclearBlock::exact))) return;
  const double spare = std::max(tolerance_ - solution.gap, kLeastSpare * tolerance_);
  const double share =
      std::max(kLeastShare, terms_.lambda * solution.coefficients.norm / solution.objective);
  judge(solution, dual, {true, kSafety * spare / share});
}

// The gap falls roughly as the residual^(3/4).
Solution Certifier::certify(Index iteration, double residual, bool final) {
  constexpr Index kLeastWait = 10;  // iterations, when the residual gives no hope
  constexpr Index kMostWait = 100;  // of which a certificate then costs under a tenth
  Solution solution = primal();
  solution.iterations = iteration;
  const DualPoint dual = best_dual_point(solution);
  if (final || solution.status != Status::kIterationLimit) prove(solution, dual);
  const double shortfall = std::max(solution.gap, solution.violation) / tolerance_;
  earliest_ = iteration + 2;
  latest_ = iteration + std::clamp(iteration / 2, kLeastWait, kMostWait);
  promising_ = residual * std::pow(shortfall, -4.0 / 3);
  return solution;
}

}  // namespace smoothtucker
