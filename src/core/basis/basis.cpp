#include "basis/basis.h"

#include <cmath>
#include <utility>

namespace smoothtucker {

namespace {

bool has_orthogonal_columns(const Matrix& inner) {
  const Vector norms = inner.diagonal().cwiseSqrt();
  constexpr double kRounding = 1e-12;
  Matrix slack = kRounding * norms * norms.transpose();
  slack.diagonal() = inner.diagonal();
  return (inner.array().abs() <= slack.array()).all();
}

// Summed over runs of levels, which spares a copy of a long basis. The nodes of a summary have
// weights of both signs.
Matrix inner_products(const Context& context, const Matrix& basis, const Vector& weights) {
  const Matrix zero = Matrix::Zero(basis.cols(), basis.cols());
  return context.executor.sum_pieces(basis.rows(), zero, [&](Index i, Index n) {
    const auto rows = basis.middleRows(i, n);
    const auto by_row = weights.segment(i, n);
    if (by_row.minCoeff() < 0)
      return multiply(context, transposed(rows), Matrix(by_row.asDiagonal() * rows));
    return gram(context, transposed(Matrix(by_row.cwiseSqrt().asDiagonal() * rows)));
  });
}

// Functions beyond the number of levels can be combined to vanish on all of them. Such a
// combination only adds to the penalties, so it is zero at the optimum and is dropped.
RotatedBasis rotate(const Context& context, Matrix values, const Vector& weights) {
  std::optional<Matrix> rotation;
  if (values.cols() > values.rows()) {
    rotation = orthonormalise(context, values.transpose());
    values = multiply(context, values, *rotation);
  }
  const Matrix inner = inner_products(context, values, weights);
  if (has_orthogonal_columns(inner)) {
    return {matrix_map(std::move(values)), inner.diagonal(), std::move(rotation)};
  }
  const Spectrum spectrum = symmetric_eigen(context, inner);
  context.executor.for_pieces(values.rows(), [&](Index i, Index n) {
    values.middleRows(i, n) = multiply(context, values.middleRows(i, n), spectrum.vectors);
  });
  rotation = rotation ? multiply(context, *rotation, spectrum.vectors) : spectrum.vectors;
  return {matrix_map(std::move(values)), spectrum.values.cwiseMax(0), std::move(rotation)};
}

// Calls write(first, n) on each block of the rows of `out`.
template <typename Write>
void for_each_block(const Context& context, const MatrixOut& out, const Write& write) {
  context.executor.for_each_if_large(out.size(), ceil_divide(out.rows(), kPlacesAtOnce),
                                     [&](Index block) {
                                       const Index first = block * kPlacesAtOnce;
                                       write(first, std::min(kPlacesAtOnce, out.rows() - first));
                                     });
}

// Coordinates as places u in [0, 1], and the slope of u at each.
struct Places {
  Places(const Recipe& recipe, const VectorIn& at) : u(at), slope(Vector::Ones(at.size())) {
    if (recipe.warp) follow(*recipe.warp);
    u = (u.array() - recipe.domain.start) / recipe.domain.length;
    slope /= recipe.domain.length;
  }

  void follow(const Warp& warp) {
    const double* from = warp.from.data();
    for (Index i = 0; i < u.size(); ++i) {
      const Index next = std::upper_bound(from + 1, from + warp.from.size() - 1, u[i]) - from;
      slope[i] = (warp.to[next] - warp.to[next - 1]) / (from[next] - from[next - 1]);
      u[i] = warp.to[next - 1] + slope[i] * (u[i] - from[next - 1]);
    }
  }

  Vector u;
  Vector slope;
};

// The functions of a family.
class SeriesBasis final : public Basis {
 public:
  SeriesBasis(const Context& context, const Recipe& recipe) : context_(context), recipe_(recipe) {}

  void evaluate(const VectorIn& at, int deriv, MatrixOut out) const override {
    const Family& family = family_of(recipe_);
    const Functions functions = family.functions(
        context_, recipe_, deriv, recipe_.decay.weights(family.frequencies(recipe_.size)));
    // A learned spectrum only rescales the functions.
    const bool mixes = recipe_.transform && !recipe_.transform->isDiagonal(0);
    for_each_block(context_, out, [&](Index first, Index n) {
      const Places places(recipe_, at.segment(first, n));
      auto rows = out.middleRows(first, n);
      if (mixes) {
        Matrix plain(n, recipe_.size);
        functions(places.u, plain);
        multiply(context_, plain, *recipe_.transform, rows);
      } else {
        functions(places.u, rows);
        if (recipe_.transform) rows *= recipe_.transform->diagonal().asDiagonal();
      }
      if (deriv > 0) rows.array().colwise() *= places.slope.array().pow(deriv).eval();
    });
  }

  RotatedBasis at_levels(const Vector& coords, const Vector& weights) const override {
    auto values = allocate<Matrix>(coords.size(), recipe_.functions());
    evaluate(coords, 0, values);
    return rotate(context_, std::move(values), weights);
  }

 private:
  const Context& context_;
  const Recipe& recipe_;
};

// It exists only at its levels, so it is evaluated at their positions 1, 2, ...
class IdentityBasis final : public Basis {
 public:
  IdentityBasis(const Context& context, const Recipe& recipe)
      : context_(context), recipe_(recipe), gain_(std::sqrt(static_cast<double>(recipe.size))) {}

  void evaluate(const VectorIn& at, int /*deriv*/, MatrixOut out) const override {
    out.setZero();
    for (Index i = 0; i < at.size(); ++i) {
      if (!(at[i] >= 1 && at[i] <= static_cast<double>(recipe_.size))) {
        out.row(i).setConstant(std::numeric_limits<double>::quiet_NaN());
      } else if (recipe_.transform) {
        out.row(i) = gain_ * recipe_.transform->row(static_cast<Index>(at[i]) - 1);
      } else {
        out(i, static_cast<Index>(at[i]) - 1) = gain_;
      }
    }
  }

  RotatedBasis at_levels(const Vector& /*coords*/, const Vector& weights) const override {
    if (recipe_.transform) return rotate(context_, gain_ * *recipe_.transform, weights);
    return {scaling_map(recipe_.size, gain_), static_cast<double>(recipe_.size) * weights,
            std::nullopt};
  }

 private:
  const Context& context_;
  const Recipe& recipe_;
  double gain_;
};

}  // namespace

std::unique_ptr<Basis> make_basis(const Context& context, const Recipe& recipe) {
  if (recipe.is_identity()) return std::make_unique<IdentityBasis>(context, recipe);
  return std::make_unique<SeriesBasis>(context, recipe);
}

void evaluate_products(const Context& context, const Recipe& recipe, const VectorIn& at,
                       MatrixOut out) {
  const Functions functions = family_of(recipe).products(recipe.size).value().functions;
  for_each_block(context, out, [&](Index first, Index n) {
    functions(Places(recipe, at.segment(first, n)).u, out.middleRows(first, n));
  });
}

}  // namespace smoothtucker
