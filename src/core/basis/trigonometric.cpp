#include "basis/trigonometric.h"

#include <cmath>

#include "basis/family.h"
#include "runtime/lanes.h"

namespace smoothtucker {

namespace {

constexpr double kPi = 3.14159265358979323846;
using Wave = Eigen::Array<double, Eigen::Dynamic, 1, Eigen::ColMajor, kPlacesAtOnce, 1>;

Vector midpoints(Index n) {
  const auto cells = static_cast<double>(n);
  return Vector::LinSpaced(n, 0.5, cells - 0.5) / cells;
}

// The constant, and then for m = 1, 2, ... either sqrt(2) cos(pi m u) or, if periodic, the pair
// sqrt(2) sin(2 pi m u), sqrt(2) cos(2 pi m u).
struct Harmonics {
  bool periodic;
  int deriv;
  Vector weights;

  void operator()(const VectorIn& u, MatrixOut out) const;
};

// Each harmonic is the last one turned by the fundamental angle. Rounding error then grows only
// linearly with the frequency, where Chebyshev's three-term recurrence squares it near the ends.
void Harmonics::operator()(const VectorIn& u, MatrixOut out) const {
  const double fundamental = periodic ? 2 * kPi : kPi;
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

  out.col(0).setConstant(deriv == 0 ? weights[0] : 0.0);
  Index column = 1;
  for (int frequency = 1; column < out.cols(); ++frequency) {
    run_in_lanes(u.size(), [x = cosine.data(), y = sine.data(), c = step_cos.data(),
                            s = step_sin.data()](Index i) {
      const double turned = x[i] * c[i] - y[i] * s[i];
      y[i] = y[i] * c[i] + x[i] * s[i];
      x[i] = turned;
    });
    const double amplitude =
        std::sqrt(2.0) * (deriv > 0 ? std::pow(fundamental * frequency, deriv) : 1);
    const auto append = [&](const Wave& wave) {
      if (column == out.cols()) return;
      out.col(column) = (amplitude * weights[column]) * wave.matrix();
      ++column;
    };
    if (periodic) append(sine);
    append(cosine);
  }
}

class Trigonometric final : public Family {
 public:
  explicit Trigonometric(bool periodic) : periodic_(periodic) {}

  const char* label() const override { return periodic_ ? "Fourier" : "cosine"; }

  bool is_nested() const override { return true; }

  Vector frequencies(Index size) const override {
    const Vector counted = Family::frequencies(size);
    return periodic_ ? Vector((counted / 2).array().ceil()) : counted;
  }

  Functions functions(const Context& /*context*/, const Recipe& /*recipe*/, int deriv,
                      const Vector& weights) const override {
    return Harmonics{periodic_, deriv, weights};
  }

  // The product of two waves is a sum of two, of at most twice the highest frequency.
  std::optional<ProductSpace> products(Index size) const override {
    const Index span = periodic_ ? 4 * (size / 2) + 1 : 2 * size - 1;
    return ProductSpace{midpoints(span), Harmonics{periodic_, 0, Vector::Ones(span)}};
  }

 private:
  bool periodic_;
};

}  // namespace

const Family& cosine_family() {
  static const Trigonometric family(false);
  return family;
}

const Family& fourier_family() {
  static const Trigonometric family(true);
  return family;
}

Matrix midpoint_cosines(Index n) {
  const Harmonics cosines{false, 0, Vector::Ones(n)};
  const Vector u = midpoints(n);
  Matrix values(n, n);
  for (Index first = 0; first < n; first += kPlacesAtOnce) {
    const Index rows = std::min(kPlacesAtOnce, n - first);
    cosines(u.segment(first, rows), values.middleRows(first, rows));
  }
  return values;
}

}  // namespace smoothtucker
