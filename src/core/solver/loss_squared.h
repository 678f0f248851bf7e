#ifndef SMOOTHTUCKER_SOLVER_LOSS_SQUARED_H
#define SMOOTHTUCKER_SOLVER_LOSS_SQUARED_H

#include "runtime/types.h"

namespace smoothtucker {

// (x - y)^2 / 2
struct SquaredLoss {
  static double value(double y, double x) { return (x - y) * (x - y) / 2; }
  static double slope(double y, double x) { return x - y; }
  static double with_slope(double y, double slope) { return y + slope; }
  static double steepest_slope(double /*y*/, double side) { return side * kInfinity; }
  // argmin reach * value(y, x) + (x - from)^2 / 2
  static double prox(double y, double from, double reach) {
    return (from + reach * y) / (1 + reach);
  }
};

}  // namespace smoothtucker

#endif
