#include "data/held_out.h"

#include <cmath>
#include <utility>

namespace smoothtucker {

HeldOut hold_out(HeldOutSites observations) {
  const double least_scale = observations.scales.minCoeff();
  return {[held = std::move(observations)](Executor& /*executor*/, const Vector& fitted) {
            Vector predicted(count(held.sites));
            for (Index i = 0; i < predicted.size(); ++i) predicted[i] = fitted[held.sites[i]];
            if (held.lower.size() > 0)
              predicted = predicted.cwiseMax(held.lower).cwiseMin(held.upper);
            return Errors{(held.values - predicted).cwiseProduct(held.scales), held.weights,
                          held.unseen};
          },
          least_scale};
}

HeldOut hold_out(SharedStore rescaled, double weight, double least_scale) {
  return {[store = std::move(rescaled), weight](Executor& executor, const Vector& fitted) {
            const double error = std::sqrt(store->squares_about(executor, fitted, 1) / weight);
            return Errors{Vector::Constant(1, error), Vector::Constant(1, weight), Vector::Zero(1)};
          },
          least_scale};
}

}  // namespace smoothtucker
