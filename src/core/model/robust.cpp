#include "model/robust.h"

#include <cmath>
#include <utility>

namespace smoothtucker {

double robust_deviation(Vector sizes) {
  constexpr double kPerMedian = 1.4826;  // 1 / qnorm(0.75)
  constexpr double kPerMean = 0.01;      // a floor, for when most cells are fitted exactly
  double* middle = sizes.data() + sizes.size() / 2;
  std::nth_element(sizes.data(), middle, sizes.data() + sizes.size());
  return std::max(kPerMedian * *middle, kPerMean * sizes.mean());
}

double huber_threshold(const Store& data, const Vector& fitted) {
  constexpr double kDeviations = 2;  // keeps 99% of the efficiency under normal noise
  constexpr double kLeast = 1e-9;    // for a perfect fit to values of order 1
  Vector sizes(data.totals().observed);
  for (Index i = 0, next = 0; i < fitted.size(); ++i) {
    if (data.weights()[i] > 0) sizes[next++] = std::abs(data.values()[i] - fitted[i]);
  }
  return std::max(kDeviations * robust_deviation(std::move(sizes)), kLeast);
}

double settle_huber_threshold(const Context& context, Problem problem, const Penalties& penalties) {
  constexpr int kMostRounds = 6;
  constexpr double kSettled = 0.8;  // of the last threshold; efficiency barely depends on less
  constexpr double kRoughGap = 1e-2;
  if (penalties.lambda == 0) problem.norm = {};
  LossChoice huber{problem.loss.name, kInfinity};
  problem.loss = {};
  for (int round = 0; round < kMostRounds; ++round, problem.loss = huber) {
    Solver solver(context, problem);
    const Vector fitted =
        solver.design().map().applied(solver.solve(penalties, {kRoughGap}).coefficients.w);
    const double before = std::exchange(huber.threshold, huber_threshold(*problem.data, fitted));
    if (huber.threshold > kSettled * before) break;
  }
  return huber.threshold;
}

}  // namespace smoothtucker
