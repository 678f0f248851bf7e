#include "subspace.h"

#include <random>

namespace smoothtucker {

namespace {

constexpr Index kMostDoubted = 40;  // a rank beyond which small steps would take too long

Index with_spares(Index rank) { return rank + 6 + rank / 8; }

Index count_above(const Vector& squares, double threshold) {
  return (squares.array() > threshold * threshold).count();
}

}  // namespace

// Pads with fixed pseudo-random columns.
void Subspace::widen(Index width) {
  const Index known = vectors_.cols();
  vectors_.conservativeResize(Eigen::NoChange, width);
  std::minstd_rand engine(static_cast<unsigned>(known + 1));
  for (Index i = vectors_.rows() * known; i < vectors_.size(); ++i) {
    vectors_(i) = static_cast<double>(engine()) / std::minstd_rand::max() - 0.5;
  }
  if (width > known) vectors_ = orthonormalise(context_, vectors_);
}

// The Ritz pairs of G = matrix * matrix' in the span of the vectors Q and of G Q. Values near the
// threshold crowd together and settle slowly, so while it is cheap their part of G^2 Q joins in.
Spectrum Subspace::refine(const Operand& matrix) {
  const Index width = vectors_.cols();
  const Index crowded = width - strong_;
  const Index size = 2 * width + (16 * crowded <= matrix.rows ? crowded : 0);
  Matrix basis(matrix.rows, size);
  auto image = allocate<Matrix>(matrix.cols, size);
  basis.leftCols(width) = vectors_;
  multiply(context_, transposed(matrix), vectors_, image.leftCols(width));
  for (Index known = width; known < size; known += width) {
    const Index more = std::min(width, size - known);
    const auto earlier = basis.leftCols(known);
    auto next = basis.middleCols(known, more);
    multiply(context_, matrix, image.middleCols(known - more, more), next);
    next -= multiply(context_, earlier, multiply(context_, transposed(earlier), next));
    next = orthonormalise(context_, basis.leftCols(known + more)).rightCols(more);
    multiply(context_, transposed(matrix), next, image.middleCols(known, more));
  }
  const Spectrum small = symmetric_eigen(context_, gram(context_, transposed(image)));
  image_ = multiply(context_, image, small.vectors.leftCols(width));
  return {small.values.head(width), multiply(context_, basis, small.vectors.leftCols(2 * width))};
}

// The eigenpairs of matrix * matrix' above threshold^2, and some below.
Spectrum Subspace::leading_spectrum(const Operand& matrix, double threshold) {
  for (Index width = with_spares(values_.size()); 4 * width <= matrix.rows; width *= 2) {
    widen(width);
    Spectrum spectrum = refine(matrix);
    exact_ = false;
    if (!trusting_ || count_above(spectrum.values, threshold) < width) return spectrum;
    vectors_ = spectrum.vectors;
  }
  exact_ = true;
  return symmetric_eigen(context_, gram(context_, matrix));
}

void Subspace::update(const Operand& matrix, double threshold) {
  const Spectrum spectrum = leading_spectrum(matrix, threshold);
  const Index rank = count_above(spectrum.values, threshold);
  values_ = spectrum.values.head(rank).array().sqrt();
  strong_ = count_above(spectrum.values, 3 * threshold);
  vectors_ = spectrum.vectors.leftCols(std::min(spectrum.vectors.cols(), with_spares(rank)));
  if (rank > kMostDoubted) trusting_ = true;
}

Matrix Subspace::image(const Operand& matrix) const {
  if (exact_) return multiply(context_, transposed(matrix), vectors());
  return image_.leftCols(values_.size());
}

double Subspace::hopeful_norm(const Operand& other) const {
  return singular_values(context_, multiply(context_, transposed(other), vectors_))[0];
}

}  // namespace smoothtucker
