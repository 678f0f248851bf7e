#include <cmath>
#include <complex>

#include "basis/family.h"
#include "basis/trigonometric.h"

namespace smoothtucker {

namespace {

// The extremal-phase filter, by spectral factorisation (Daubechies, 1988): it has `moments` zeros
// at -1 and, of each reciprocal pair that a root of her polynomial gives, the one in the unit
// circle.
Vector daubechies_filter(int moments) {
  Vector binomials = Vector::Ones(moments);  // choose(moments - 1 + k, k)
  for (int k = 1; k < moments; ++k) binomials[k] = binomials[k - 1] * (moments - 1 + k) / k;
  const Eigen::VectorXcd roots = polynomial_roots(binomials);
  std::vector<std::complex<double>> zeros(moments, -1.0);
  for (Index i = 0; i < roots.size(); ++i) {
    const std::complex<double> middle = 1.0 - 2.0 * roots[i];
    const std::complex<double> zero = middle + std::sqrt(middle * middle - 1.0);
    zeros.push_back(std::abs(zero) < 1 ? zero : 1.0 / zero);
  }
  Eigen::VectorXcd taps = Eigen::VectorXcd::Unit(count(zeros) + 1, 0);
  for (const std::complex<double> zero : zeros) {
    for (Index j = count(zeros); j > 0; --j) taps[j] -= zero * taps[j - 1];
  }
  return taps.real() * std::sqrt(2.0) / taps.real().sum();
}

// Row i holds the taps from column 2 i onwards, wrapped round the end.
Matrix decimation(const Vector& taps, Index size) {
  Matrix rows = Matrix::Zero(size / 2, size);
  for (Index i = 0; i < rows.rows(); ++i) {
    for (Index j = 0; j < taps.size(); ++j) rows(i, (2 * i + j) % size) += taps[j];
  }
  return rows;
}

// The orthogonal matrix whose rows combine `size` scaling functions into wavelets, coarsest first.
// Once their number is odd, those that are left are combined as cosines.
Matrix wavelet_transform(const Context& context, Index size, const Vector& filter) {
  Vector mirror = filter.reverse();
  for (Index j = 1; j < mirror.size(); j += 2) mirror[j] *= -1;
  Index known = size;
  while (known % 2 == 0) known /= 2;
  Matrix rows = midpoint_cosines(known).transpose() / std::sqrt(static_cast<double>(known));
  for (known *= 2; known <= size; known *= 2) {
    Matrix finer(known, known);
    finer << multiply(context, rows, decimation(filter, known)), decimation(mirror, known);
    rows.swap(finer);
  }
  return rows;
}

// A derivative of the scaling function phi at t + n - 1, ..., t + 1, t (columns, where [0, n] is
// its support) for evenly spaced t from 0 to 1 (rows). The refinement equation phi(x) = sqrt(2)
// sum_k filter[k] phi(2 x - k) gives each half of the table from a coarser one.
Matrix cascade(const Context& context, const Vector& filter, int deriv) {
  constexpr int kHalvings = 12;  // saved fits depend on it
  const Index n = filter.size() - 1;
  const auto refinement = [&](Index digit) -> Matrix {
    return Matrix::NullaryExpr(n, n, [&](Index i, Index j) {
      const Index tap = 2 * j - i + digit;
      return tap >= 0 && tap <= n ? std::exp2(deriv + 0.5) * filter[tap] : 0.0;
    });
  };
  const Matrix left = refinement(0);
  const Matrix right = refinement(1);
  // At the integers it is a fixed point, scaled so that the translates reproduce x^deriv.
  Matrix conditions(n + 1, n);
  conditions.topRows(n) = left.transpose() - Matrix::Identity(n, n);
  for (Index i = 0; i < n; ++i) conditions(n, i) = std::pow(-i, deriv) / std::tgamma(deriv + 1);
  Matrix table = least_squares(conditions, Vector::Unit(n + 1, n)).transpose();
  for (int halving = 0; halving < kHalvings; ++halving) {
    Matrix finer(2 * table.rows(), n);
    finer << multiply(context, table, left), multiply(context, table, right);
    table.swap(finer);
  }
  Matrix closed = Matrix::Zero(table.rows() + 1, n);
  closed.topRows(table.rows()) = table;
  closed.bottomLeftCorner(1, n - 1) = table.topRightCorner(1, n - 1);
  return closed.rowwise().reverse();
}

// The periodised translates sqrt(size) phi(size u - k), which are orthonormal for any size. Each is
// centred on its own cell, which keeps them independent on a grid of `size` points.
LocalFunctions scaling_functions(const Context& context, double size, const Vector& filter,
                                 int deriv) {
  if (filter.size() == 2) {  // Haar's
    return [size](double u, VectorOut taps) {
      constexpr double kRounding = 1e-9;  // a place on a border belongs to the box that it opens
      taps[0] = std::sqrt(size);
      return static_cast<Index>(std::clamp(std::floor(size * u + kRounding), 0.0, size - 1));
    };
  }
  const double centre =
      filter.dot(Vector::LinSpaced(filter.size(), 0, static_cast<double>(filter.size() - 1))) /
      std::sqrt(2.0);
  const Matrix table = std::pow(size, deriv + 0.5) * cascade(context, filter, deriv);
  return [=](double u, VectorOut taps) {
    const double x = size * u - 0.5 + centre;
    const double row = (x - std::floor(x)) * static_cast<double>(table.rows() - 1);
    const Index below = std::min(static_cast<Index>(row), table.rows() - 2);
    const double share = row - static_cast<double>(below);
    taps = ((1 - share) * table.row(below) + share * table.row(below + 1)).transpose();
    return static_cast<Index>(std::floor(x)) - taps.size() + 1;
  };
}

class WaveletFamily final : public Family {
 public:
  const char* label() const override { return "wavelet"; }
  double highest_derivative(const Recipe& recipe) const override {
    return std::floor(recipe.moments / 3.0);
  }

  // A level of wavelets shares the mean frequency of the cosines whose places it takes.
  Vector frequencies(Index size) const override {
    Vector frequency = Family::frequencies(size);
    for (; size % 2 == 0; size /= 2) {
      auto level = frequency.segment(size / 2, size / 2);
      level.setConstant(level.mean());
    }
    return frequency;
  }

  Functions functions(const Context& context, const Recipe& recipe, int deriv,
                      const Vector& weights) const override {
    const Vector filter = daubechies_filter(recipe.moments);
    return combine_local(
        scaling_functions(context, static_cast<double>(recipe.size), filter, deriv),
        filter.size() - 1,
        wavelet_transform(context, recipe.size, filter).transpose() * weights.asDiagonal());
  }
};

}  // namespace

const Family& wavelet_family() {
  static const WaveletFamily family;
  return family;
}

}  // namespace smoothtucker
