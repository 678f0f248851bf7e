#include "validation.h"

#include <cmath>

namespace smoothtucker {

namespace {

Vector misses_of(const HeldOut& fold, const Vector& fitted) {
  Vector predicted(count(fold.cells));
  for (Index i = 0; i < predicted.size(); ++i) predicted[i] = fitted[fold.cells[i]];
  if (fold.lower.size() > 0) predicted = predicted.cwiseMax(fold.lower).cwiseMin(fold.upper);
  return (fold.values - predicted).cwiseProduct(fold.scales);
}

double mean_square(const Vector& misses, Vector weights, bool robust) {
  if (robust) {
    constexpr double kGross = 8;
    const double limit = kGross * robust_deviation(misses.cwiseAbs());
    weights = (misses.array().abs() <= limit).select(weights, 0);
  }
  return weights.dot(misses.cwiseAbs2()) / weights.sum();
}

}  // namespace

// The floor matters where most cells are fitted exactly.
double robust_deviation(Vector sizes) {
  double* middle = sizes.data() + sizes.size() / 2;
  std::nth_element(sizes.data(), middle, sizes.data() + sizes.size());
  return std::max(1.4826 * *middle, sizes.mean() / 100);
}

Score score_folds(Executor& executor, const std::vector<HeldOut>& folds, bool robust,
                  const std::function<Vector(Index fold)>& fit) {
  std::vector<Index> starts{0};
  Vector weights(count(folds));
  for (Index f = 0; f < count(folds); ++f) {
    starts.push_back(starts.back() + count(folds[f].cells));
    weights[f] = folds[f].weights.sum();
  }
  Score score{0, Vector(count(folds)), Vector(starts.back())};
  executor.for_each(count(folds), [&](Index f) {
    const Vector misses = misses_of(folds[f], fit(f));
    score.fold_squares[f] = mean_square(misses, folds[f].weights, robust);
    score.misses.segment(starts[f], misses.size()) = misses;
  });
  score.error = std::sqrt(weights.dot(score.fold_squares) / weights.sum());
  return score;
}

}  // namespace smoothtucker
