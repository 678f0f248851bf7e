#include "linalg.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/QR>
#include <stdexcept>
#include <utility>

#include "kernel.h"
#include "lanes.h"

namespace smoothtucker {

Operand transposed(Operand matrix) {
  std::swap(matrix.rows, matrix.cols);
  matrix.transposed = !matrix.transposed;
  return matrix;
}

Operand Operand::middle_rows(Index first, Index n) const {
  Operand part = *this;
  part.data += first * row_step();
  part.rows = n;
  return part;
}

Operand Operand::middle_cols(Index first, Index n) const {
  Operand part = *this;
  part.data += first * col_step();
  part.cols = n;
  return part;
}

namespace {

// Calls `use` with the operand as an Eigen expression.
template <typename Use>
void with_expression(const Operand& a, const Use& use) {
  using Stored = Eigen::Map<const Matrix, 0, Eigen::OuterStride<>>;
  if (a.transposed) {
    use(Stored(a.data, a.cols, a.rows, Eigen::OuterStride<>(a.stride)).transpose());
  } else {
    use(Stored(a.data, a.rows, a.cols, Eigen::OuterStride<>(a.stride)));
  }
}

// The kernel beats a tuned BLAS while some side is short, unless that can use wider vectors.
bool suits_kernel(const Blas* blas, Index shortest_side) {
  constexpr Index kShort = 256;
  return has_avx2() && (blas == nullptr || (shortest_side <= kShort && !has_avx512()));
}

void multiply_here(const Blas* blas, const Operand& a, const Operand& b, MatrixOut out) {
  if (suits_kernel(blas, std::min({a.rows, a.cols, b.cols}))) {
    return kernel_multiply(a, b, out, Triangle::kBoth);
  }
  if (blas != nullptr) return blas->multiply(a, b, out);
  with_expression(a, [&](const auto& left) {
    with_expression(b, [&](const auto& right) { out.noalias() = left * right; });
  });
}

Matrix lower_gram(const Blas* blas, const Operand& a) {
  auto out = allocate<Matrix>(a.rows, a.rows);
  out.setZero();
  if (a.rows == 0 || a.cols == 0) return out;
  if (suits_kernel(blas, std::min(a.rows, a.cols))) {
    kernel_multiply(a, transposed(a), out, Triangle::kLower);
  } else if (blas != nullptr) {
    blas->gram(a, out);
  } else {
    with_expression(a, [&](const auto& x) { out.selfadjointView<Eigen::Lower>().rankUpdate(x); });
  }
  return out;
}

// The length of the strips in which a product is cut along a side of length `side`: two once it is
// worth sharing, and more when each would otherwise delay an interrupt or leave threads idle.
Index strip_length(Index side, Index multiplications) {
  constexpr Index kShare = 1 << 16;
  constexpr Index kStrip = 1 << 25;
  constexpr Index kAlign = 4;
  if (multiplications < kShare) return side;
  const Index strips = 2 * ceil_divide(multiplications, 2 * kStrip);
  const Index shortest = strips > 2 ? 48 * kAlign : 3 * kAlign;
  return std::max(shortest, kAlign * ceil_divide(side, kAlign * strips));
}

bool factorise(const Context& context, Matrix& matrix) {
  if (context.blas != nullptr && matrix.rows() > 0) return context.blas->cholesky(matrix);
  return Eigen::LLT<MatrixOut>(matrix).info() == Eigen::Success;
}

Matrix invert_lower(const Matrix& matrix) {
  return matrix.triangularView<Eigen::Lower>().solve(
      Matrix::Identity(matrix.rows(), matrix.cols()));
}

// The lower triangle of a * a'. Strips of at least twice the height keep the partial sums smaller
// than the matrix itself.
Matrix gram_triangle(const Context& context, const Operand& a) {
  const Index strip =
      std::max({Index{1}, 2 * a.rows, strip_length(a.cols, a.rows * a.rows * a.cols / 2)});
  std::vector<Matrix> parts(std::max(Index{1}, ceil_divide(a.cols, strip)));
  context.executor.for_each(count(parts), [&](Index i) {
    const Index first = i * strip;
    parts[i] = lower_gram(context.blas, a.middle_cols(first, std::min(strip, a.cols - first)));
  });
  for (Index i = 1; i < count(parts); ++i) parts[0] += parts[i];
  return std::move(parts[0]);
}

Spectrum decompose(const Context& context, Matrix matrix, bool with_vectors) {
  constexpr Index kSmallestForLapack = 24;
  if (matrix.rows() == 0) return {};
  Vector values(matrix.rows());
  bool solved = false;
  if (context.blas != nullptr && matrix.rows() >= kSmallestForLapack) {
    solved = context.blas->eigen(matrix, values, with_vectors);
  } else {
    const Eigen::SelfAdjointEigenSolver<Matrix> solver(
        matrix, with_vectors ? Eigen::ComputeEigenvectors : Eigen::EigenvaluesOnly);
    solved = solver.info() == Eigen::Success;
    values = solver.eigenvalues();
    if (with_vectors) matrix = solver.eigenvectors();
  }
  if (!solved) throw std::runtime_error("an eigendecomposition did not converge");
  return {values.reverse(), with_vectors ? Matrix(matrix.rowwise().reverse()) : Matrix()};
}

}  // namespace

void multiply(const Context& context, const Operand& a, const Operand& b, MatrixOut out) {
  if (out.size() == 0 || a.cols == 0) {
    out.setZero();
    return;
  }
  const bool by_rows = out.rows() > out.cols();
  const Index side = by_rows ? out.rows() : out.cols();
  const Index strip = strip_length(
      side, (out.size() + side * a.cols) * kMultiplicationsPerMove + out.size() * a.cols);
  context.executor.for_each(ceil_divide(side, strip), [&](Index i) {
    const Index first = i * strip;
    const Index n = std::min(strip, side - first);
    if (by_rows) {
      multiply_here(context.blas, a.middle_rows(first, n), b, out.middleRows(first, n));
    } else {
      multiply_here(context.blas, a, b.middle_cols(first, n), out.middleCols(first, n));
    }
  });
}

Matrix multiply(const Context& context, const Operand& a, const Operand& b) {
  auto out = allocate<Matrix>(a.rows, b.cols);
  multiply(context, a, b, out);
  return out;
}

Matrix gram(const Context& context, const Operand& a) {
  Matrix product = gram_triangle(context, a);
  product.triangularView<Eigen::StrictlyUpper>() = product.transpose();
  return product;
}

void transpose(const Context& context, const MatrixView& in, Eigen::Map<Matrix> out) {
  constexpr Index kTile = 16;
  if (in.rows() == 1 || in.cols() == 1) {
    return context.executor.for_pieces(in.size(), [&](Index first, Index n) {
      std::copy_n(in.data() + first, n, out.data() + first);
    });
  }
  const Index width = kTile * ceil_divide(Executor::kPiece, kTile * std::max(Index{1}, in.rows()));
  context.executor.for_each_if_large(in.size(), ceil_divide(in.cols(), width), [&](Index strip) {
    const Index col = strip * width;
    const Index cols = std::min(width, in.cols() - col);
    for (Index row = 0; row < in.rows(); row += kTile) {
      const Index rows = std::min(kTile, in.rows() - row);
      out.block(col, row, cols, rows) = in.block(row, col, rows, cols).transpose();
    }
  });
}

Spectrum symmetric_eigen(const Context& context, Matrix matrix) {
  return decompose(context, std::move(matrix), true);
}

Vector symmetric_eigenvalues(const Context& context, Matrix matrix) {
  return decompose(context, std::move(matrix), false).values;
}

Vector singular_values(const Context& context, const Operand& a) {
  return symmetric_eigenvalues(context, gram_triangle(context, wide(a))).cwiseMax(0).cwiseSqrt();
}

double spectral_norm_bound(const Context& context, const Operand& a, double guess, double margin) {
  Matrix room = gram(context, wide(a));  // the factorisation leaves the upper triangle alone
  const Vector diagonal = room.diagonal();
  const double most = std::sqrt(diagonal.sum());
  for (; guess > 0 && guess * (1 + margin) < most; margin *= 4) {
    const double bound = guess * (1 + margin);
    room.triangularView<Eigen::StrictlyLower>() = -room.transpose();
    room.diagonal() = bound * bound - diagonal.array();
    if (factorise(context, room)) return bound;
  }
  return most;
}

// Dividing by the Cholesky factor of the Gram matrix needs only fast products, and done twice is
// exact unless the columns are nearly dependent. Then the first pass leaves them far from
// orthonormal, and Householder's reflections take over.
Matrix orthonormalise(const Context& context, const Matrix& a) {
  const Matrix identity = Matrix::Identity(a.cols(), a.cols());
  Matrix q = a;
  for (const bool last : {false, true}) {
    Matrix inner = gram(context, transposed(q));
    if ((last && !((inner - identity).norm() < 0.5)) || !factorise(context, inner)) break;
    q = multiply(context, q, transposed(invert_lower(inner)));
    if (last) return q;
  }
  return Eigen::HouseholderQR<Matrix>(a).householderQ() * Matrix::Identity(a.rows(), a.cols());
}

Vector solve_positive(const Matrix& matrix, const Vector& right) {
  return Eigen::LDLT<Matrix>(matrix).solve(right);
}

Matrix invert_positive(const Context& context, const Matrix& matrix) {
  return gram(context, transposed(invert_lower(cholesky(context, matrix))));
}

Matrix cholesky(const Context& context, Matrix matrix) {
  matrix.diagonal() *= 1 + 1e-12;
  if (!factorise(context, matrix)) throw std::runtime_error("a Cholesky factorisation failed");
  matrix.triangularView<Eigen::StrictlyUpper>().setZero();
  return matrix;
}

}  // namespace smoothtucker
