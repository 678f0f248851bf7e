#include "nuclear_block.h"

#include <cmath>
#include <random>

namespace smoothtucker {

namespace {

Index with_spares(Index rank) { return rank + 6 + rank / 8; }

// Pads `subspace` to `width` columns with fixed pseudo-random ones.
void widen(const Context& context, Matrix& subspace, Index rows, Index width) {
  const Index known = subspace.cols();
  subspace.conservativeResize(rows, width);
  std::minstd_rand engine(static_cast<unsigned>(known + 1));
  for (Index i = rows * known; i < subspace.size(); ++i) {
    subspace(i) = static_cast<double>(engine()) / std::minstd_rand::max() - 0.5;
  }
  if (width > known) subspace = orthonormalise(context, subspace);
}

Index count_above(const Vector& squares, double threshold) {
  return (squares.array() > threshold * threshold).count();
}

}  // namespace

NuclearBlock::NuclearBlock(const Context& context, const Shape& shape, Index mode, double weight)
    : Block(cell_count(shape)),
      context_(context),
      unfolding_(shape, mode),
      mode_(mode),
      weight_(weight),
      subspace_(std::min(shape[mode], size() / shape[mode]), 0),
      unfolded_(allocate(unfolding_.moves_cells() ? size() : 0)) {}

// The Ritz pairs of G = matrix * matrix' in the span of the subspace Q, G Q and perhaps G^2 Q. The
// third block settles the values just below the threshold in far fewer iterations, and is used
// while it is cheap beside the rest of one.
Spectrum NuclearBlock::refine_subspace(const Operand& matrix) {
  const Index width = subspace_.cols();
  const Index blocks = 12 * width <= matrix.rows ? 3 : 2;
  Matrix basis(matrix.rows, blocks * width);
  auto image = allocate<Matrix>(matrix.cols, blocks * width);
  basis.leftCols(width) = subspace_;
  for (Index known = width;; known += width) {
    auto latest = image.middleCols(known - width, width);
    multiply(context_, transposed(matrix), basis.middleCols(known - width, width), latest);
    if (known == basis.cols()) break;
    auto next = basis.middleCols(known, width);
    multiply(context_, matrix, latest, next);
    const auto earlier = basis.leftCols(known);
    next -= multiply(context_, earlier, multiply(context_, transposed(earlier), next));
    next = orthonormalise(context_, basis.leftCols(known + width)).rightCols(width);
  }
  const Spectrum small = symmetric_eigen(context_, gram(context_, transposed(image)));
  image_ = multiply(context_, image, small.vectors.leftCols(width));
  return {small.values, multiply(context_, basis, small.vectors.leftCols(2 * width))};
}

// The eigenpairs of matrix * matrix' above threshold^2, and some below. While they are few,
// refining the last iteration's subspace replaces the full decomposition: the two agree at a fixed
// point, and the duality gap does not rely on it.
Spectrum NuclearBlock::leading_spectrum(const Operand& matrix, double threshold) {
  for (Index width = with_spares(rank_); 4 * width <= matrix.rows; width *= 2) {
    widen(context_, subspace_, matrix.rows, width);
    Spectrum spectrum = refine_subspace(matrix);
    exact_ = false;
    if (count_above(spectrum.values, threshold) <= width) return spectrum;
    subspace_ = spectrum.vectors;
  }
  exact_ = true;
  return symmetric_eigen(context_, gram(context_, matrix));
}

// Writes U diag(shrinkage) U' matrix, laid out as `matrix` is.
void NuclearBlock::write_shrunk(const Operand& matrix, const Vector& shrinkage, double* out) const {
  const auto kept = subspace_.leftCols(rank_);
  Matrix left = kept * shrinkage.asDiagonal();
  Matrix right;
  const bool low_rank = 2 * rank_ < matrix.rows;
  if (!low_rank) {
    left = multiply(context_, left, transposed(kept));
  } else if (exact_) {
    right = multiply(context_, transposed(matrix), kept);
  }
  const Operand second = low_rank ? transposed((exact_ ? right : image_).leftCols(rank_)) : matrix;
  using Out = Eigen::Map<Matrix>;
  if (matrix.transposed) {
    multiply(context_, transposed(second), transposed(left), Out(out, matrix.cols, matrix.rows));
  } else {
    multiply(context_, left, second, Out(out, matrix.rows, matrix.cols));
  }
}

// With U the leading singular vectors of the short side, z = U diag(1 - threshold / sigma) U' s.
// If cells have to move, z lends its storage to the unfolded s.
void NuclearBlock::prox() {
  if (rank_ == 0 && s.norm() <= strength / step) {  // as at a cold start
    exact_ = true;
    z.setZero();
    return;
  }
  const Operand matrix = wide(unfolding_.of(context_, s, z));
  const double threshold = strength / step;
  const Spectrum spectrum = leading_spectrum(matrix, threshold);
  rank_ = count_above(spectrum.values, threshold);
  subspace_ = spectrum.vectors.leftCols(std::min(spectrum.vectors.cols(), with_spares(rank_)));
  const Eigen::ArrayXd sigma = spectrum.values.head(rank_).array().sqrt();
  norm_ = (sigma - threshold).sum();
  write_shrunk(matrix, 1 - threshold / sigma,
               unfolding_.moves_cells() ? unfolded_.data() : z.data());
  if (unfolding_.moves_cells()) unfolding_.fold(context_, unfolded_, z);
}

void NuclearBlock::add_pull(Piece piece, double gain, double* out) const {
  run_in_lanes(piece.length, [=, from = &s[piece.first], to = &z[piece.first]](Index i) {
    out[i] += gain * (2 * to[i] - from[i]);
  });
}

Matrix NuclearBlock::directions() const {
  const Operand matrix = unfolding_.matrix(unfolding_.moves_cells() ? unfolded_.data() : z.data());
  if (matrix.rows <= matrix.cols) return subspace_.leftCols(rank_);
  return orthonormalise(context_, multiply(context_, matrix, subspace_.leftCols(rank_)));
}

double NuclearBlock::feasible_scale(const VectorIn& tensor, Rigour rigour) const {
  Vector scratch;
  const Operand matrix = wide(unfolding_.of(context_, tensor, scratch));
  double norm =
      exact_ ? singular_values(context_, matrix)[0]
             : singular_values(context_, multiply(context_, transposed(matrix), subspace_))[0];
  if (!exact_ && rigour.proof) {
    const double least = strength / (1 + rigour.margin);  // any bound up to `strength` is as good
    norm = spectral_norm_bound(context_, matrix, std::max(norm, least), rigour.margin);
  }
  return norm > strength ? strength / norm : 1;
}

}  // namespace smoothtucker
