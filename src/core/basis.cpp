#include "basis.h"

#include <algorithm>
#include <cmath>

#include "lanes.h"

namespace smoothtucker {

namespace {

constexpr double kPi = 3.14159265358979323846;
constexpr int kBlock = 256;
using Wave = Eigen::Array<double, Eigen::Dynamic, 1, Eigen::ColMajor, kBlock, 1>;

// Each harmonic is the last one turned by the fundamental angle. Rounding error then grows only
// linearly with the frequency, where Chebyshev's three-term recurrence squares it near the ends.
void evaluate_block(const TrigonometricSeries& series, const VectorIn& u, int deriv,
                    MatrixOut out) {
  const double fundamental = series.periodic ? 2 * kPi : kPi;
  Wave step_cos(u.size());
  Wave step_sin(u.size());
  for (Index i = 0; i < u.size(); ++i) {  // side by side, the two share most of their work
    const double angle = fundamental * u[i];
    step_cos[i] = std::cos(angle);
    step_sin[i] = std::sin(angle);
  }
  // Differentiating a wave advances its phase by a quarter turn.
  Wave cosine = Wave::Constant(u.size(), std::round(std::cos(deriv * kPi / 2)));
  Wave sine = Wave::Constant(u.size(), std::round(std::sin(deriv * kPi / 2)));

  out.col(0).setConstant(deriv == 0 ? series.weights[0] : 0.0);
  Index column = 1;
  for (int frequency = 1; column < out.cols(); ++frequency) {
    run_in_lanes(u.size(), [x = cosine.data(), y = sine.data(), c = step_cos.data(),
                            s = step_sin.data()](Index i) {
      const double turned = x[i] * c[i] - y[i] * s[i];
      y[i] = y[i] * c[i] + x[i] * s[i];
      x[i] = turned;
    });
    const double amplitude = std::sqrt(2.0) * std::pow(fundamental * frequency, deriv);
    const auto append = [&](const Wave& wave) {
      if (column == out.cols()) return;
      out.col(column) = (amplitude * series.weights[column]) * wave.matrix();
      ++column;
    };
    if (series.periodic) append(sine);
    append(cosine);
  }
}

}  // namespace

Vector decay_weights(const Decay& decay, const VectorIn& frequency) {
  const Eigen::ArrayXd weights =
      (1 + (frequency.array() / decay.knee).square()).pow(-decay.rate / 2);
  return (frequency.array() == 0).select(decay.level, weights);
}

void evaluate_series(const Context& context, const TrigonometricSeries& series, const VectorIn& u,
                     int deriv, MatrixOut out) {
  Matrix functions;
  for (Index first = 0; first < u.size(); first += kBlock) {
    const Index rows = std::min<Index>(kBlock, u.size() - first);
    if (series.transform) {
      functions.resize(rows, series.weights.size());
      evaluate_block(series, u.segment(first, rows), deriv, functions);
      multiply(context, functions, *series.transform, out.middleRows(first, rows));
    } else {
      evaluate_block(series, u.segment(first, rows), deriv, out.middleRows(first, rows));
    }
  }
}

}  // namespace smoothtucker
