#include "linalg/krylov.h"

namespace smoothtucker {

KrylovSpace::KrylovSpace(const Context& context, const Operand& matrix, Index capacity)
    : context_(context),
      matrix_(matrix),
      basis_(matrix.rows, capacity),
      image_(allocate<Matrix>(matrix.cols, capacity)) {}

void KrylovSpace::start(const Matrix& orthonormal, const Matrix& others) {
  known_ = orthonormal.cols();
  basis_.leftCols(known_) = orthonormal;
  if (others.cols() > 0) append(others);
  find_image(0);
}

void KrylovSpace::extend(Index first, Index n) {
  if (n == 0) return;
  append(multiply(context_, matrix_, image_.middleCols(first, n)));
  find_image(known_ - n);
}

// Rounding leaves a slight overlap with the earlier directions, and removing it costs only its
// square in orthonormality. A larger one means that `directions` add next to nothing.
void KrylovSpace::append(const Matrix& directions) {
  constexpr double kSlight = 1e-7;  // whose square is near rounding
  auto next = basis_.middleCols(known_, directions.cols());
  next = directions;
  remove_overlap(next);
  next = orthonormalise(context_, next);
  const bool slight = remove_overlap(next) < kSlight;
  known_ += next.cols();
  if (!slight) next = orthonormalise(context_, basis_.leftCols(known_)).rightCols(next.cols());
}

double KrylovSpace::remove_overlap(MatrixOut directions) const {
  const auto earlier = basis_.leftCols(known_);
  const Matrix overlap = multiply(context_, transposed(earlier), directions);
  directions -= multiply(context_, earlier, overlap);
  return overlap.norm();
}

void KrylovSpace::find_image(Index first) {
  const Index n = known_ - first;
  multiply(context_, transposed(matrix_), basis_.middleCols(first, n), image_.middleCols(first, n));
}

}  // namespace smoothtucker
