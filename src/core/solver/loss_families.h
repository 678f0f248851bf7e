// Half the deviance of an observation y, as a function of the linear predictor x.
#ifndef SMOOTHTUCKER_SOLVER_LOSS_FAMILIES_H
#define SMOOTHTUCKER_SOLVER_LOSS_FAMILIES_H

#include <algorithm>
#include <cmath>

#include "runtime/types.h"

namespace smoothtucker {

// Finite at 0, so that 0 log 0 is 0 and a slope at its limit is met by a finite x.
inline double finite_log(double x) {
  return std::log(std::max(x, std::numeric_limits<double>::min()));
}

// The prox of a `Family` with a slope and a curvature is the zero of the increasing function
// reach * slope(y, x) + x - from. Newton's steps find it, and bisection where they leave its
// bracket.
template <typename Family>
struct NewtonProx {
  static double prox(double y, double from, double reach) {
    constexpr int kMostSteps = 100;
    constexpr double kLastStep = 1e-8;  // which leaves an error of about its square
    if (reach == 0) return from;
    const double best = Family::with_slope(y, 0);
    double low = std::min(from, best);
    double high = std::max(from, best);
    double x = from;
    for (int steps = 0; steps < kMostSteps; ++steps) {
      const double excess = reach * Family::slope(y, x) + x - from;
      const double step = excess / (reach * Family::curvature(y, x) + 1);
      if (std::abs(step) < kLastStep) return x - step;
      (excess > 0 ? high : low) = x;
      x = x - step > low && x - step < high ? x - step : (low + high) / 2;
    }
    return x;
  }
};

// The mean is exp(x).
struct PoissonLoss : NewtonProx<PoissonLoss> {
  static double value(double y, double x) { return std::exp(x) - y - y * (x - finite_log(y)); }
  static double slope(double y, double x) { return std::exp(x) - y; }
  static double curvature(double /*y*/, double x) { return std::exp(x); }
  static double with_slope(double y, double slope) { return finite_log(y + slope); }
  static double steepest_slope(double y, double side) { return side > 0 ? kInfinity : -y; }
};

// y is a proportion, whose mean is 1 / (1 + exp(-x)).
struct BinomialLoss : NewtonProx<BinomialLoss> {
  static double mean(double x) { return 1 / (1 + std::exp(-x)); }
  static double value(double y, double x) {
    const double entropy = -y * finite_log(y) - (1 - y) * finite_log(1 - y);
    return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))) - y * x - entropy;
  }
  static double slope(double y, double x) { return mean(x) - y; }
  static double curvature(double /*y*/, double x) { return mean(x) * mean(-x); }
  static double with_slope(double y, double slope) {
    return finite_log(y + slope) - finite_log(1 - y - slope);
  }
  static double steepest_slope(double y, double side) { return side > 0 ? 1 - y : -y; }
};

// The mean is exp(x).
struct GammaLoss : NewtonProx<GammaLoss> {
  static double value(double y, double x) { return curvature(y, x) - 1 + x - finite_log(y); }
  static double slope(double y, double x) { return 1 - curvature(y, x); }
  static double curvature(double y, double x) { return y * std::exp(-x); }
  static double with_slope(double y, double slope) { return finite_log(y) - finite_log(1 - slope); }
  static double steepest_slope(double /*y*/, double side) { return side > 0 ? 1 : -kInfinity; }
};

}  // namespace smoothtucker

#endif
