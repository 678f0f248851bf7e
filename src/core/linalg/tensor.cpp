#include "linalg/tensor.h"

namespace smoothtucker {

Unfolding::Unfolding(const Shape& shape, Index mode) : levels_(shape[mode]) {
  for (Index k = 0; k < count(shape); ++k) {
    if (k != mode) (k < mode ? before_ : after_) *= shape[k];
  }
}

void Unfolding::refold(const Context& context, const VectorIn& unfolded, VectorOut tensor) const {
  transpose(context, MatrixView(unfolded.data(), levels_ * after_, before_), tensor.data());
}

Operand Unfolding::matrix(const double* unfolded) const {
  if (before_ > 1 && after_ == 1) return transposed(Operand(unfolded, before_, levels_));
  return {unfolded, levels_, before_ * after_};
}

Operand Unfolding::of(const Context& context, const VectorIn& tensor, Vector& scratch) const {
  if (!moves_cells()) return matrix(tensor.data());
  if (scratch.size() != tensor.size()) scratch = allocate(tensor.size());
  transpose(context, MatrixView(tensor.data(), before_, levels_ * after_), scratch.data());
  return matrix(scratch.data());
}

Vector Unfolding::level_sums(const VectorIn& tensor) const {
  const Vector folded = MatrixView(tensor.data(), before_ * levels_, after_) * Vector::Ones(after_);
  return MatrixView(folded.data(), before_, levels_).colwise().sum();
}

Matrix mode_gram(const Context& context, const VectorIn& tensor, const Shape& shape, Index mode) {
  Vector scratch;
  return gram(context, Unfolding(shape, mode).of(context, tensor, scratch));
}

Vector mode_singular_values(const Context& context, const VectorIn& tensor, const Shape& shape,
                            Index mode) {
  Vector scratch;
  return singular_values(context, Unfolding(shape, mode).of(context, tensor, scratch));
}

Index mode_rank(const Context& context, const VectorIn& tensor, const Shape& shape, Index mode) {
  constexpr double kRankCutOff = 1e-7;  // ten times what singular_values() resolves
  if (tensor.size() == 0) return 0;
  const Vector values = mode_singular_values(context, tensor, shape, mode);
  return (values.array() > kRankCutOff * values[0]).count();
}

void permute_modes(const VectorIn& tensor, const Shape& shape, const Shape& order, VectorOut out) {
  Shape strides(shape.size());
  std::exclusive_scan(shape.begin(), shape.end(), strides.begin(), Index{1}, std::multiplies<>());
  const Index run = shape[order[0]];
  for (Index fibre = 0; fibre * run < out.size(); ++fibre) {
    Index first = 0;
    for (Index k = 1, rest = fibre; k < count(order); rest /= shape[order[k]], ++k) {
      first += rest % shape[order[k]] * strides[order[k]];
    }
    for (Index i = 0; i < run; ++i) out[fibre * run + i] = tensor[first + i * strides[order[0]]];
  }
}

Vector outer_product(const std::vector<Vector>& vectors) {
  Vector product = Vector::Ones(1);
  for (const Vector& next : vectors) {
    Vector longer = allocate(product.size() * next.size());
    Eigen::Map<Matrix>(longer.data(), product.size(), next.size()).noalias() =
        product * next.transpose();
    product.swap(longer);
  }
  return product;
}

}  // namespace smoothtucker
