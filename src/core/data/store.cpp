#include "data/store.h"

#include <utility>

#include "linalg/tensor.h"
#include "runtime/lanes.h"

namespace smoothtucker {

Shape Store::shape() const {
  Shape shape;
  for (const Vector& levels : coords()) shape.push_back(levels.size());
  return shape;
}

Vector Store::weighted_values(Executor& executor, double gain) const {
  return evaluate_large(executor, gain * weights().cwiseProduct(values()));
}

// Site by site, since expanding the square would lose the digits of a small residual.
double Store::squares_about(Executor& executor, const VectorIn& fitted, double gain) const {
  return executor.sum_pieces(sites_.size, 0.0, [&](Index first, Index n) {
    return sum_in_lanes(n, [gain, w = sites_.weights + first, y = sites_.values + first,
                            x = fitted.data() + first](Index i) {
      const double residual = y[i] - gain * x[i];
      return w[i] * residual * residual;
    });
  });
}

SharedStore Store::with_values(Vector values) const {
  const std::shared_ptr<Store> copy = clone();
  copy->own_values_ = std::make_shared<const Vector>(std::move(values));
  copy->sites_.values = copy->own_values_->data();
  return copy;
}

// A mode counts for as many levels as its best observed one would need to hold all the weight.
void Store::tally(std::vector<Vector> level_sums) {
  totals_ = {(weights().array() > 0).count(), level_sums[0].sum(),
             weights().dot(values().cwiseAbs2()), 1};
  level_shares_ = std::move(level_sums);
  for (Vector& shares : level_shares_) {
    shares /= totals_.weight;
    totals_.grid_cells /= shares.maxCoeff();
  }
}

std::vector<Vector> Store::grid_level_sums() const {
  std::vector<Vector> sums;
  for (Index k = 0; k < count(coords()); ++k)
    sums.push_back(Unfolding(shape(), k).level_sums(weights()));
  return sums;
}

}  // namespace smoothtucker
