#include <array>
#include <cmath>

#include "basis/family.h"

namespace smoothtucker {

namespace {

constexpr Index kCubic = 4;  // as an order, which is the degree plus 1

// The derivatives of order `deriv` of the B-splines of some order on [0, 1].
struct BSplines {
  std::vector<double> knots;
  Index order;
  int deriv;

  Index size() const { return count(knots) - order; }
  Index operator()(double u, VectorOut taps) const;
};

// De Boor's recurrence raises the order one at a time. Its last `deriv` steps differentiate.
Index BSplines::operator()(double u, VectorOut taps) const {
  u = std::clamp(u, 0.0, 1.0);
  const Index span =
      std::upper_bound(knots.begin() + order, knots.end() - order, u) - knots.begin() - 1;
  taps.setZero();
  taps[0] = deriv < order ? 1 : 0;
  for (Index k = 1; k < order; ++k) {
    const bool differentiates = k >= order - deriv;
    const auto degree = static_cast<double>(k);
    double carried = 0;
    for (Index j = 0; j < k; ++j) {
      const double left = knots[span - k + 1 + j];
      const double right = knots[span + 1 + j];
      const double share = taps[j] / (right - left);
      taps[j] = carried + (differentiates ? -degree : right - u) * share;
      carried = (differentiates ? degree : u - left) * share;
    }
    taps[k] = carried;
  }
  return span - order + 1;
}

// The inner knots of the "not-a-knot" sequence for `size` evenly spaced points, each `repeats`
// times. With them, interpolation stays stable with as many splines as points.
std::vector<double> spline_knots(Index size, Index order, Index repeats) {
  std::vector<double> knots(order, 0.0);
  for (Index i = 1; i <= size - kCubic; ++i) {
    knots.insert(knots.end(), repeats, (static_cast<double>(i) + 1.5) / static_cast<double>(size));
  }
  knots.insert(knots.end(), order, 1.0);
  return knots;
}

// Fewer than four splines are the polynomials.
BSplines cubic_splines(Index size, int deriv) {
  const Index order = std::min(size, kCubic);
  return {spline_knots(size, order, 1), order, deriv};
}

// The integrals of the products of two splines. Gauss's rule of four points between each pair of
// knots is exact for them.
Matrix product_integrals(const BSplines& splines) {
  Matrix integrals = Matrix::Zero(splines.size(), splines.size());
  Vector taps(splines.order);
  for (Index span = splines.order - 1; span < splines.size(); ++span) {
    const double radius = (splines.knots[span + 1] - splines.knots[span]) / 2;
    for (const double outer : {-1.0, 1.0}) {
      const double node = std::sqrt((3 + 2 * outer * std::sqrt(1.2)) / 7);
      const double weight = radius * (18 - outer * std::sqrt(30.0)) / 36;
      for (const double side : {-node, node}) {
        const Index first = splines(splines.knots[span] + radius * (1 + side), taps);
        integrals.block(first, first, taps.size(), taps.size()) += weight * taps * taps.transpose();
      }
    }
  }
  return integrals;
}

// Demmler and Reinsch's basis: columns of spline coefficients that are orthonormal and diagonalise
// the integral of the squared slope. Over all functions that problem gives the cosines, so a decay
// means the same for both. Even and odd functions alternate. Solving for them apart separates the
// two roughest, whose eigenvalues agree to rounding, so every platform finds the same functions.
Matrix demmler_reinsch(const Context& context, Index size) {
  const Matrix squares = product_integrals(cubic_splines(size, 0));
  const Matrix slopes = product_integrals(cubic_splines(size, 1));
  const auto within = [&](const Matrix& integrals, const Matrix& columns) {
    return multiply(context, transposed(columns), multiply(context, integrals, columns));
  };
  Matrix result(size, size);
  for (Index odd = 0; odd < std::min(size, Index{2}); ++odd) {
    const Matrix half = Matrix::Identity(size, (size + 1 - odd) / 2);
    const Matrix mirrored = half + (odd == 1 ? -1 : 1) * half.colwise().reverse();
    const Matrix whiten = invert_lower(context, cholesky(context, within(squares, mirrored)));
    const Matrix orthonormal = multiply(context, mirrored, transposed(whiten));
    const Matrix rough_first = multiply(
        context, orthonormal, symmetric_eigen(context, within(slopes, orthonormal)).vectors);
    for (Index j = 0; j < half.cols(); ++j) {
      const auto function = rough_first.col(half.cols() - 1 - j);
      result.col(2 * j + odd) = (function[0] < 0 ? -1 : 1) * function;
    }
  }
  return result;
}

class BSplineFamily final : public Family {
 public:
  const char* label() const override { return "B-spline"; }
  double highest_derivative(const Recipe& /*recipe*/) const override { return kCubic - 1; }

  Functions functions(const Context& context, const Recipe& recipe, int deriv,
                      const Vector& weights) const override {
    const BSplines splines = cubic_splines(recipe.size, deriv);
    return combine_local(splines, splines.order,
                         demmler_reinsch(context, recipe.size) * weights.asDiagonal());
  }

  // Products of cubics have degree 6 and still two derivatives. The nodes are Greville's.
  std::optional<ProductSpace> products(Index size) const override {
    constexpr Index kOrder = 2 * kCubic - 1;
    const BSplines splines{spline_knots(size, kOrder, kCubic), kOrder, 0};
    Vector nodes(splines.size());
    for (Index j = 0; j < nodes.size(); ++j)
      nodes[j] = VectorView(&splines.knots[j + 1], kOrder - 1).mean();
    const auto in_full = [splines](const VectorIn& u, MatrixOut out) {
      Vector taps(splines.order);
      out.setZero();
      for (Index i = 0; i < u.size(); ++i) {
        const Index first = splines(u[i], taps);
        out.row(i).segment(first, splines.order) = taps.transpose();
      }
    };
    return ProductSpace{nodes, in_full};
  }
};

}  // namespace

const Family& bspline_family() {
  static const BSplineFamily family;
  return family;
}

}  // namespace smoothtucker
