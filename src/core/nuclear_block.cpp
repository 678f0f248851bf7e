#include "nuclear_block.h"

#include <cmath>
#include <random>

namespace smoothtucker {

namespace {

Index with_spares(Index rank) { return rank + 10 + rank / 8; }

// Pads `subspace` to `width` columns with fixed pseudo-random ones.
void widen(Matrix& subspace, Index rows, Index width) {
  const Index known = subspace.cols();
  subspace.conservativeResize(rows, width);
  std::minstd_rand engine(static_cast<unsigned>(known + 1));
  for (Index i = rows * known; i < subspace.size(); ++i) {
    subspace(i) = static_cast<double>(engine()) / std::minstd_rand::max() - 0.5;
  }
  if (width > known) subspace = orthonormalise(subspace);
}

Index count_above(const Vector& squares, double threshold) {
  return (squares.array() > threshold * threshold).count();
}

}  // namespace

NuclearBlock::NuclearBlock(const Context& context, const Shape& shape, Index mode, double weight)
    : context_(context), unfolding_(shape, mode), mode_(mode), weight_(weight) {
  pull = allocate(cell_count(shape));
}

// The Ritz pairs of G = matrix * matrix' in the span of the subspace Q and of G Q.
Spectrum NuclearBlock::refine_subspace(const Operand& matrix) {
  const Index width = subspace_.cols();
  Matrix basis(matrix.rows, 2 * width);
  Matrix image(matrix.cols, 2 * width);
  multiply(context_, transposed(matrix), subspace_, image.leftCols(width));
  basis.leftCols(width) = subspace_;
  multiply(context_, matrix, image.leftCols(width), basis.rightCols(width));
  basis.rightCols(width) = orthonormalise(basis).rightCols(width);
  multiply(context_, transposed(matrix), basis.rightCols(width), image.rightCols(width));
  const Spectrum small = symmetric_eigen(context_, gram(context_, transposed(image)));
  return {small.values, multiply(context_, basis, small.vectors)};
}

// The eigenpairs of matrix * matrix' above threshold^2, and some below. While they are few,
// refining the last iteration's subspace replaces the full decomposition: the two agree at a fixed
// point, and the duality gap does not rely on it.
Spectrum NuclearBlock::leading_spectrum(const Operand& matrix, double threshold) {
  for (Index width = with_spares(rank_); 4 * width <= matrix.rows; width *= 2) {
    widen(subspace_, matrix.rows, width);
    Spectrum spectrum = refine_subspace(matrix);
    exact_ = false;
    if (count_above(spectrum.values, threshold) <= width) return spectrum;
    subspace_ = spectrum.vectors;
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

double NuclearBlock::feasible_scale(const VectorIn& tensor, Rigour rigour) const {
  Vector scratch;
  const Operand matrix = wide(unfolding_.of(context_, tensor, scratch));
  const double norm =
      rigour == Rigour::kHopeful && !exact_
          ? singular_values(context_, multiply(context_, transposed(matrix), subspace_))[0]
          : singular_values(context_, matrix)[0];
  return norm > strength ? strength / norm : 1;
}

}  // namespace smoothtucker
