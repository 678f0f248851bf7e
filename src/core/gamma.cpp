#include "gamma.h"

#include <cmath>
#include <utility>

namespace smoothtucker {

namespace {

bool has_orthogonal_columns(const Matrix& inner) {
  const Vector norms = inner.diagonal().cwiseSqrt();
  Matrix slack = 1e-12 * norms * norms.transpose();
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

// Functions beyond the number of points can be combined to vanish on all of them. Such a
// combination only adds to the penalties, so it is zero at the optimum and is dropped.
Vector rotate(const Context& context, Matrix& basis, const Vector& weights,
              std::optional<Matrix>& rotation) {
  if (basis.cols() > basis.rows()) {
    rotation = orthonormalise(context, basis.transpose());
    basis = multiply(context, basis, *rotation);
  }
  const Matrix inner = inner_products(context, basis, weights);
  if (has_orthogonal_columns(inner)) return inner.diagonal();
  const Spectrum spectrum = symmetric_eigen(context, inner);
  context.executor.for_pieces(basis.rows(), [&](Index i, Index n) {
    basis.middleRows(i, n) = multiply(context, basis.middleRows(i, n), spectrum.vectors);
  });
  rotation = rotation ? multiply(context, *rotation, spectrum.vectors) : spectrum.vectors;
  return spectrum.values.cwiseMax(0);
}

}  // namespace

Gamma::Gamma(const Context& context, const Shape& cells, Factors bases,
             const std::vector<Vector>& level_weights)
    : rotations_(bases.size()), spectra_(bases.size()), only_scales_(all_identities(bases)) {
  Shape shape = cells;
  context.executor.for_each(count(cells), [&](Index k) {
    spectra_[k] = bases[k] ? rotate(context, *bases[k], level_weights[k], rotations_[k])
                           : Vector(level_weights[k] * static_cast<double>(cells[k]));
    shape[k] = spectra_[k].size();
  });
  for (Index k = 0; k < count(cells); ++k) {
    if (!bases[k]) scale_ *= std::sqrt(static_cast<double>(cells[k]));
  }
  for (std::optional<Matrix>& factor : bases) {
    if (factor && scale_ != 1) *factor *= std::exchange(scale_, 1.0);
  }
  product_.emplace(context, shape, std::move(bases));
}

std::optional<double> Gamma::as_number() const {
  return only_scales_ ? std::optional(scale_) : std::nullopt;
}

void Gamma::apply(const VectorIn& coefficients, VectorOut cells) {
  if (only_scales_) {
    cells = scale_ * coefficients;
  } else {
    product_->apply(coefficients, cells);
  }
}

void Gamma::adjoint(const VectorIn& cells, VectorOut coefficients) {
  if (only_scales_) return apply(cells, coefficients);
  product_->adjoint(cells, coefficients);
}

Vector Gamma::apply(const VectorIn& coefficients) {
  Vector cells = allocate(cell_count(product_->output_shape()));
  apply(coefficients, cells);
  return cells;
}

Vector Gamma::adjoint(const VectorIn& cells) {
  Vector coefficients = allocate(size());
  adjoint(cells, coefficients);
  return coefficients;
}

}  // namespace smoothtucker
