#include "tuning/validation.h"

#include <cmath>
#include <utility>

#include "model/robust.h"

namespace smoothtucker {

namespace {

// The weighted sums of squares (first column) and the weights (second), for the cells of slices
// that the fold saw (first row) and did not see (second).
Eigen::Matrix2d tally(const Errors& errors, bool robust) {
  const Vector& misses = errors.misses;
  Eigen::ArrayXd weights = errors.weights;
  if (robust) {
    constexpr double kGross = 8;  // deviations; held-out errors have far heavier tails than noise
    const double limit = kGross * robust_deviation(misses.cwiseAbs());
    weights = (misses.array().abs() <= limit).select(weights, 0);
  }
  Eigen::Matrix2d sums = Eigen::Matrix2d::Zero();
  for (Index i = 0; i < misses.size(); ++i) {
    sums.row(errors.unseen[i] > 0 ? 1 : 0) +=
        weights[i] * Eigen::RowVector2d(misses[i] * misses[i], 1);
  }
  return sums;
}

double root_mean_square(const Eigen::RowVector2d& sums) { return std::sqrt(sums[0] / sums[1]); }

}  // namespace

Score score_folds(Executor& executor, const std::vector<HeldOut>& folds, bool robust,
                  const std::function<Vector(Index fold)>& fit) {
  Score score{0, 1, Vector(count(folds)), std::vector<Vector>(folds.size())};
  std::vector<Eigen::Matrix2d, Eigen::aligned_allocator<Eigen::Matrix2d>> tallies(folds.size());
  executor.for_each(count(folds), [&](Index f) {
    Errors errors = folds[f].errors(executor, fit(f));
    tallies[f] = tally(errors, robust);
    score.misses[f] = std::move(errors.misses);
    score.fold_squares[f] = tallies[f].col(0).sum() / tallies[f].col(1).sum();
  });
  Eigen::Matrix2d total = Eigen::Matrix2d::Zero();
  for (const Eigen::Matrix2d& sums : tallies) total += sums;
  score.error = root_mean_square(total.colwise().sum());
  for (Index kind = 0; kind < 2; ++kind) {
    score.criterion *=
        std::pow(root_mean_square(total.row(kind)), total(kind, 1) / total.col(1).sum());
  }
  return score;
}

}  // namespace smoothtucker
