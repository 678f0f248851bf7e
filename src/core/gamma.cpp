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

// The nodes of a summary have weights of both signs.
Matrix inner_products(const Context& context, const Matrix& basis, const Vector& weights) {
  if (weights.minCoeff() < 0) {
    return multiply(context, transposed(basis), Matrix(weights.asDiagonal() * basis));
  }
  return gram(context, transposed(Matrix(weights.cwiseSqrt().asDiagonal() * basis)));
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
  basis = multiply(context, basis, spectrum.vectors);
  rotation = rotation ? multiply(context, *rotation, spectrum.vectors) : spectrum.vectors;
  return spectrum.values.cwiseMax(0);
}

}  // namespace

Gamma::Gamma(const Context& context, const Shape& cells, const Factors& bases,
             const std::vector<Vector>& level_weights)
    : rotations_(bases.size()), spectra_(bases.size()), only_scales_(all_identities(bases)) {
  Factors rotated = bases;
  Shape shape = cells;
  context.executor.for_each(count(cells), [&](Index k) {
    spectra_[k] = rotated[k] ? rotate(context, *rotated[k], level_weights[k], rotations_[k])
                             : Vector(level_weights[k] * static_cast<double>(cells[k]));
    shape[k] = spectra_[k].size();
  });
  for (Index k = 0; k < count(cells); ++k) {
    if (!rotated[k]) scale_ *= std::sqrt(static_cast<double>(cells[k]));
  }
  for (std::optional<Matrix>& factor : rotated) {
    if (factor) *factor *= std::exchange(scale_, 1.0);
  }
  product_.emplace(context, shape, std::move(rotated));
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
