#include "problem.h"

#include "lanes.h"

namespace smoothtucker {

namespace {

// Compares slice by slice along the last mode, since most masks fail on the first.
bool is_outer_product(const VectorView& weights, double total, const std::vector<Vector>& shares) {
  const Vector slice = total * outer_product({shares.begin(), shares.end() - 1});
  const MatrixView slices(weights.data(), slice.size(), shares.back().size());
  for (Index j = 0; j < slices.cols(); ++j) {
    const auto seen = slices.col(j).array();
    if (!((shares.back()[j] * slice.array() - seen).abs() <= 1e-11 * seen).all()) return false;
  }
  return true;
}

}  // namespace

void Observations::summarise() {
  observed = summary ? summary->observed : (weights.array() > 0).count();
  squares = summary ? summary->squares : weights.dot(values.cwiseAbs2());
  level_shares.clear();
  for (Index k = 0; k < count(shape); ++k) {
    level_shares.push_back(Unfolding(shape, k).level_sums(weights));
  }
  total_weight = level_shares[0].sum();
  for (Vector& shares : level_shares) shares /= total_weight;
  separable = !summary && is_outer_product(weights, total_weight, level_shares);
}

// From the cells where there are any: expanding the square loses the digits of a small residual.
double Observations::squares_about(Executor& executor, const VectorIn& fitted, double gain) const {
  if (summary) {
    return std::max(0.0,
                    squares + gain * fitted.dot(gain * weights.cwiseProduct(fitted) - 2 * values));
  }
  return executor.sum_pieces(values.size(), 0.0, [&](Index first, Index n) {
    return sum_in_lanes(n, [gain, w = weights.data() + first, y = values.data() + first,
                            x = fitted.data() + first](Index i) {
      const double miss = y[i] - gain * x[i];
      return w[i] * miss * miss;
    });
  });
}

}  // namespace smoothtucker
