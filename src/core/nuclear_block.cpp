#include "nuclear_block.h"

#include <cmath>
#include <random>

namespace smoothtucker {

namespace {

Index with_spares(Index rank) { return rank + 4 + rank / 4; }

// Pads `subspace` to `width` columns with fixed pseudo-random ones.
void widen(Matrix& subspace, Index rows, Index width) {
  const Index known = subspace.cols();
  subspace.conservativeResize(rows, width);
  std::minstd_rand engine(static_cast<unsigned>(known + 1));
  for (Index i = rows * known; i < subspace.size(); ++i) {
    subspace(i) = static_cast<double>(engine()) / std::minstd_rand::max() - 0.5;
  }
}

Index count_above(const Vector& squares, double threshold) {
  return (squares.array() > threshold * threshold).count();
}

}  // namespace

NuclearBlock::NuclearBlock(const Context& context, const Shape& shape, Index mode, double weight)
    : context_(context), unfolding_(shape, mode), mode_(mode), weight_(weight) {
  pull.resize(cell_count(shape));
}

// The eigenpairs of matrix * matrix' above threshold^2, and some below. While they are few, one
// power step from the last iteration's subspace replaces the full decomposition: the two agree at
// a fixed point, and the duality gap does not rely on it.
Spectrum NuclearBlock::leading_spectrum(const Operand& matrix, double threshold) {
  for (Index width = with_spares(rank_); 3 * width <= matrix.rows; width *= 2) {
    widen(subspace_, matrix.rows, width);
    const Matrix image = multiply(context_, transposed(matrix), subspace_);
    const Matrix basis = orthonormalise(multiply(context_, matrix, image));
    const Matrix reduced = multiply(context_, transposed(matrix), basis);
    const Spectrum small = symmetric_eigen(context_, gram(context_, transposed(reduced)));
    subspace_ = multiply(context_, basis, small.vectors);
    exact_ = false;
    if (count_above(small.values, threshold) < width) return {small.values, subspace_};
  }
  exact_ = true;
  return symmetric_eigen(context_, gram(context_, matrix));
}

// With U the leading singular vectors of the short side, z = U diag(1 - threshold / sigma) U' s.
void NuclearBlock::prox(const VectorIn& s, VectorOut z) {
  const Operand matrix = wide(unfolding_.matrix(s.data()));
  const double threshold = strength / step;
  const Spectrum spectrum = leading_spectrum(matrix, threshold);
  rank_ = count_above(spectrum.values, threshold);
  subspace_ = spectrum.vectors.leftCols(std::min(spectrum.vectors.cols(), with_spares(rank_)));

  const auto kept = subspace_.leftCols(rank_);
  const Vector shrinkage = 1 - threshold / spectrum.values.head(rank_).array().sqrt();
  Matrix left = kept * shrinkage.asDiagonal();
  Matrix right;
  const bool low_rank = 2 * rank_ < matrix.rows;
  if (low_rank) {
    right = multiply(context_, transposed(matrix), kept);
  } else {
    left = multiply(context_, left, transposed(kept));
  }
  const Operand second = low_rank ? transposed(right) : matrix;
  if (matrix.transposed) {
    multiply(context_, transposed(second), transposed(left),
             Eigen::Map<Matrix>(z.data(), matrix.cols, matrix.rows));
  } else {
    multiply(context_, left, second, Eigen::Map<Matrix>(z.data(), matrix.rows, matrix.cols));
  }
}

Matrix NuclearBlock::directions(const VectorIn& z) const {
  const Operand matrix = unfolding_.matrix(z.data());
  if (matrix.rows <= matrix.cols) return subspace_.leftCols(rank_);
  return orthonormalise(multiply(context_, matrix, subspace_.leftCols(rank_)));
}

double NuclearBlock::feasible_scale(const VectorIn& tensor) const {
  Vector scratch;
  const double norm = singular_values(context_, unfolding_.of(context_, tensor, scratch))[0];
  return norm > strength ? strength / norm : 1;
}

}  // namespace smoothtucker
