#include "linalg/subspace.h"

#include <random>

#include "linalg/krylov.h"

namespace smoothtucker {

namespace {

constexpr Index kMostGradual = 40;  // a rank beyond which small steps would take too long
constexpr double kStrong = 3;       // in thresholds: such a vector converges in one step

// Vectors beyond the rank speed up the last ones in it, and show when the rank grows.
Index with_spares(Index rank) { return rank + 6 + rank / 8; }

Index count_above(const Vector& squares, double threshold) {
  return (squares.array() > threshold * threshold).count();
}

// Refining raised the squared values from `before` to `after`, and may raise those that are not
// strong as much again. What then passes the threshold, and was not shrunk, stays in the
// multiplier. With no value below the threshold, any number may be missing.
double likely_shortfall(const Vector& before, const Vector& after, double threshold) {
  if (count_above(after, threshold) == after.size()) return 1;
  const Index weak = after.size() - count_above(after, kStrong * threshold);
  const auto relative = [&](const Vector& squares) -> Eigen::ArrayXd {
    return squares.tail(weak).cwiseMax(0).cwiseSqrt() / threshold;
  };
  const Eigen::ArrayXd now = relative(after);
  return std::max(0.0, (now.min(1) + now - relative(before)).maxCoeff() - 1);
}

// Fixed by `seed`, and the same for every compiler.
void fill_at_random(MatrixOut columns, Index seed) {
  std::minstd_rand engine(static_cast<unsigned>(seed));
  for (Index j = 0; j < columns.cols(); ++j) {
    for (Index i = 0; i < columns.rows(); ++i)
      columns(i, j) = static_cast<double>(engine()) / std::minstd_rand::max() - 0.5;
  }
}

}  // namespace

// Subspace iteration, with a slight shift that keeps the random start where the matrix has nothing.
Spectrum leading_directions(const Context& context, const Operand& matrix, Index width) {
  constexpr int kSteps = 4;         // the caller refines them in any case
  constexpr double kShift = 1e-12;  // well above rounding
  Matrix vectors(matrix.rows, width);
  fill_at_random(vectors, width);
  for (int step = 0; step < kSteps; ++step) {
    const Matrix image = multiply(context, matrix, multiply(context, transposed(matrix), vectors));
    vectors = orthonormalise(context, image + kShift * image.norm() * vectors);
  }
  const Matrix image = multiply(context, transposed(matrix), vectors);
  const Spectrum small = symmetric_eigen(context, gram(context, transposed(image)));
  return {small.values, multiply(context, vectors, small.vectors)};
}

// Pads with fixed pseudo-random columns.
void Subspace::widen(Index width) {
  const Index known = vectors_.cols();
  vectors_.conservativeResize(Eigen::NoChange, width);
  if (width > known) fill_at_random(vectors_.rightCols(width - known), known + 1);
  if (width > known) vectors_ = orthonormalise(context_, vectors_);
}

// The Ritz pairs of G = matrix * matrix' in the span of the vectors Q and of G Q. Values near the
// threshold crowd together and settle slowly. So while they matter and it is cheap, their part of
// G^2 Q joins in, and so does their last move, as in conjugate gradients.
Spectrum Subspace::refine(const Operand& matrix, double threshold) {
  const Index width = vectors_.cols();
  const bool hasten = shortfall_ > 0 && 16 * (width - strong_) <= matrix.rows;
  const Index crowded = hasten ? width - strong_ : 0;
  const Index moved = std::min(crowded, move_.cols());
  const Index added = moved + width + crowded;
  KrylovSpace space(context_, matrix, width + added);
  space.start(vectors_, move_.leftCols(moved));
  space.extend(0, width);                         // G Q
  space.extend(space.size() - crowded, crowded);  // G times its crowded end
  const Matrix inner = gram(context_, transposed(space.image()));
  const Spectrum small = symmetric_eigen(context_, inner);
  const Vector before = symmetric_eigenvalues(context_, inner.topLeftCorner(width, width));
  shortfall_ = likely_shortfall(before, small.values.head(width), threshold);
  image_ = multiply(context_, space.image(), small.vectors.leftCols(width));
  move_ = multiply(context_, space.basis().rightCols(added),
                   small.vectors.block(width, width - crowded, added, crowded));
  return {small.values.head(width),
          multiply(context_, space.basis(), small.vectors.leftCols(2 * width))};
}

// The eigenpairs of matrix * matrix' above threshold^2, and some below.
Spectrum Subspace::leading_spectrum(const Operand& matrix, double threshold) {
  for (Index width = with_spares(values_.size()); 4 * width <= matrix.rows; width *= 2) {
    widen(width);
    Spectrum spectrum = refine(matrix, threshold);
    exact_ = false;
    if (!widens_at_once_ || count_above(spectrum.values, threshold) < width) return spectrum;
    vectors_ = spectrum.vectors;
  }
  exact_ = true;
  return symmetric_eigen(context_, gram(context_, matrix));
}

void Subspace::update(const Operand& matrix, double threshold) {
  const Spectrum spectrum = leading_spectrum(matrix, threshold);
  const Index rank = count_above(spectrum.values, threshold);
  values_ = spectrum.values.head(rank).array().sqrt();
  strong_ = count_above(spectrum.values, kStrong * threshold);
  vectors_ = spectrum.vectors.leftCols(std::min(spectrum.vectors.cols(), with_spares(rank)));
  if (rank > kMostGradual) widens_at_once_ = true;
}

Matrix Subspace::image(const Operand& matrix) const {
  if (exact_) return multiply(context_, transposed(matrix), vectors());
  return image_.leftCols(values_.size());
}

double Subspace::estimate_norm(const Operand& other) const {
  const Matrix image = multiply(context_, transposed(other), vectors_);
  return (1 + shortfall_) * singular_values(context_, image)[0];
}

}  // namespace smoothtucker
