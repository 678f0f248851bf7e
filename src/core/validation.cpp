#include "validation.h"

#include <cmath>
#include <utility>

namespace smoothtucker {

namespace {

// A standard deviation about zero, from absolute values, that outliers cannot inflate. The floor
// matters where most cells are fitted exactly.
double robust_deviation(Vector sizes) {
  double* middle = sizes.data() + sizes.size() / 2;
  std::nth_element(sizes.data(), middle, sizes.data() + sizes.size());
  return std::max(1.4826 * *middle, sizes.mean() / 100);
}

Vector misses_of(const HeldOut& fold, const Vector& fitted) {
  Vector predicted(count(fold.cells));
  for (Index i = 0; i < predicted.size(); ++i) predicted[i] = fitted[fold.cells[i]];
  if (fold.lower.size() > 0) predicted = predicted.cwiseMax(fold.lower).cwiseMin(fold.upper);
  return (fold.values - predicted).cwiseProduct(fold.scales);
}

// The weighted sums of squares (first column) and the weights (second), for the cells of slices
// that the fold saw (first row) and did not see (second).
Eigen::Matrix2d tally(const HeldOut& fold, const Vector& misses, bool robust) {
  Eigen::ArrayXd weights = fold.weights;
  if (robust) {
    constexpr double kGross = 8;
    const double limit = kGross * robust_deviation(misses.cwiseAbs());
    weights = (misses.array().abs() <= limit).select(weights, 0);
  }
  Eigen::Matrix2d sums = Eigen::Matrix2d::Zero();
  for (Index i = 0; i < misses.size(); ++i) {
    sums.row(fold.unseen[i] > 0 ? 1 : 0) +=
        weights[i] * Eigen::RowVector2d(misses[i] * misses[i], 1);
  }
  return sums;
}

double root_mean_square(const Eigen::RowVector2d& sums) { return std::sqrt(sums[0] / sums[1]); }

}  // namespace

// Two standard deviations keep 99% of the efficiency under normal noise.
double huber_threshold_for(Vector sizes) { return 2 * robust_deviation(std::move(sizes)); }

Score score_folds(Executor& executor, const std::vector<HeldOut>& folds, bool robust,
                  const std::function<Vector(Index fold)>& fit) {
  std::vector<Index> starts{0};
  for (const HeldOut& fold : folds) starts.push_back(starts.back() + count(fold.cells));
  Score score{0, 1, Vector(count(folds)), Vector(starts.back())};
  std::vector<Eigen::Matrix2d, Eigen::aligned_allocator<Eigen::Matrix2d>> tallies(folds.size());
  executor.for_each(count(folds), [&](Index f) {
    if (const std::optional<Observations>& summary = folds[f].summary) {
      const double squares =
          summary->squares_about(executor, fit(f)) * folds[f].scales.squaredNorm();
      tallies[f] << squares, summary->total_weight, 0, 0;
    } else {
      const Vector misses = misses_of(folds[f], fit(f));
      tallies[f] = tally(folds[f], misses, robust);
      score.misses.segment(starts[f], misses.size()) = misses;
    }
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
