#ifndef SMOOTHTUCKER_SOLVER_LOSS_HUBER_H
#define SMOOTHTUCKER_SOLVER_LOSS_HUBER_H

#include <algorithm>
#include <cmath>

namespace smoothtucker {

// (x - y)^2 / 2 up to the threshold, and linear with the same slope beyond it.
struct HuberLoss {
  double threshold;

  double value(double y, double x) const {
    const double size = std::abs(x - y);
    const double inner = std::min(size, threshold);
    return inner * (size - inner / 2);
  }

  double slope(double y, double x) const {
    return std::min(std::max(x - y, -threshold), threshold);
  }
  static double with_slope(double y, double slope) { return y + slope; }
  double steepest_slope(double /*y*/, double side) const { return side * threshold; }
  double prox(double y, double from, double reach) const {
    return from - reach * slope(0, (from - y) / (1 + reach));
  }
};

}  // namespace smoothtucker

#endif
