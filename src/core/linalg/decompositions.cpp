#include "linalg/decompositions.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/QR>
#include <stdexcept>
#include <utility>

namespace smoothtucker {

namespace {

bool factorise(const Context& context, Matrix& matrix) {
  if (context.backend == Backend::kBlas && matrix.rows() > 0) return context.blas.cholesky(matrix);
  return Eigen::LLT<MatrixOut>(matrix).info() == Eigen::Success;
}

Spectrum decompose(const Context& context, Matrix matrix, bool with_vectors) {
  constexpr Index kSmallestForLapack = 24;  // below this, the call costs more than it saves
  if (matrix.rows() == 0) return {};
  Vector values(matrix.rows());
  bool solved = false;
  if (context.backend == Backend::kBlas && matrix.rows() >= kSmallestForLapack) {
    solved = context.blas.eigen(matrix, values, with_vectors);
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
    q = multiply(context, q, transposed(invert_lower(context, inner)));
    if (last) return q;
  }
  if (context.backend != Backend::kBlas)
    return Eigen::HouseholderQR<Matrix>(a).householderQ() * Matrix::Identity(a.rows(), a.cols());
  q = a;
  context.blas.orthonormalise(q);
  return q;
}

Vector solve_positive(const Matrix& matrix, const Vector& right) {
  return Eigen::LDLT<Matrix>(matrix).solve(right);
}

Vector least_squares(const Matrix& matrix, const Vector& right) {
  return Eigen::HouseholderQR<Matrix>(matrix).solve(right);
}

void solve_lower(const Context& context, const Matrix& lower, Matrix& right) {
  if (context.backend == Backend::kBlas) return context.blas.solve_lower(lower, right, false);
  lower.triangularView<Eigen::Lower>().solveInPlace(right);
}

void solve_transposed_lower(const Context& context, const Matrix& lower, Matrix& right) {
  if (context.backend == Backend::kBlas) return context.blas.solve_lower(lower, right, true);
  lower.transpose().triangularView<Eigen::Upper>().solveInPlace(right);
}

Matrix invert_lower(const Context& context, const Matrix& lower) {
  Matrix inverse = Matrix::Identity(lower.rows(), lower.cols());
  if (lower.rows() > 0) solve_lower(context, lower, inverse);
  return inverse;
}

Matrix solve_tridiagonal(Vector diagonal, const Vector& beside, Matrix right) {
  const Index size = diagonal.size();
  for (Index i = 1; i < size; ++i) {
    const double ratio = beside[i - 1] / diagonal[i - 1];
    diagonal[i] -= ratio * beside[i - 1];
    right.col(i) -= ratio * right.col(i - 1);
  }
  for (Index i = size - 1; i >= 0; --i) {
    if (i + 1 < size) right.col(i) -= beside[i] * right.col(i + 1);
    right.col(i) /= diagonal[i];
  }
  return right;
}

Matrix invert_positive(const Context& context, const Matrix& matrix) {
  return gram(context, transposed(invert_lower(context, cholesky(context, matrix))));
}

Matrix cholesky(const Context& context, Matrix matrix) {
  constexpr double kAboveRounding = 1e-12;
  matrix.diagonal() *= 1 + kAboveRounding;
  if (!factorise(context, matrix)) throw std::runtime_error("a Cholesky factorisation failed");
  matrix.triangularView<Eigen::StrictlyUpper>().setZero();
  return matrix;
}

// They are the eigenvalues of its companion matrix.
Eigen::VectorXcd polynomial_roots(const Vector& coefficients) {
  const Index degree = coefficients.size() - 1;
  if (degree == 0) return {};
  Matrix companion = Matrix::Zero(degree, degree);
  companion.bottomLeftCorner(degree - 1, degree - 1).setIdentity();
  companion.col(degree - 1) = -coefficients.head(degree) / coefficients[degree];
  return Eigen::EigenSolver<Matrix>(companion, false).eigenvalues();
}

}  // namespace smoothtucker
