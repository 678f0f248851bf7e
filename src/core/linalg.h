// The one linear-algebra layer. Each product or decomposition goes to whichever is fastest for it
// of an optimised BLAS, an AVX2 kernel and Eigen.
#ifndef SMOOTHTUCKER_LINALG_H
#define SMOOTHTUCKER_LINALG_H

#include "executor.h"
#include "pages.h"

namespace smoothtucker {

// A column-major matrix that someone else owns, or its transpose.
struct Operand {
  const double* data;
  Index rows;
  Index cols;
  Index stride;
  bool transposed = false;

  Operand(const double* values, Index row_count, Index col_count)
      : data(values), rows(row_count), cols(col_count), stride(row_count) {}

  template <typename Dense>
  Operand(const Dense& matrix)  // NOLINT(google-explicit-constructor): any stored matrix is one
      : data(matrix.data()),
        rows(matrix.rows()),
        cols(matrix.cols()),
        stride(matrix.outerStride()) {
    static_assert(!Dense::IsRowMajor, "use transposed()");
  }

  Index row_step() const { return transposed ? stride : 1; }
  Index col_step() const { return transposed ? 1 : stride; }
  Operand middle_rows(Index first, Index n) const;
  Operand middle_cols(Index first, Index n) const;
};

Operand transposed(Operand matrix);

// What reading or writing a number costs beside the arithmetic of a product.
constexpr Index kMultiplicationsPerMove = 12;

struct Spectrum {
  Vector values;  // largest first
  Matrix vectors;
};

class Blas {
 public:
  virtual ~Blas() = default;
  virtual void multiply(const Operand& a, const Operand& b, MatrixOut out) const = 0;
  // The lower triangle of a * a'.
  virtual void gram(const Operand& a, MatrixOut out) const = 0;
  // Ascending eigenvalues, and if wanted the eigenvectors in place of `matrix`. False on failure.
  virtual bool eigen(Matrix& matrix, Vector& values, bool with_vectors) const = 0;
  // Overwrites the lower triangle with its Cholesky factor. False unless positive definite.
  virtual bool cholesky(Matrix& matrix) const = 0;
};

// Written by the solvers, for whoever reports on a long run.
struct Progress {
  std::atomic<Index> iterations{0};
  std::atomic<double> gap{0};  // the latest estimate
};

// What every computation needs. `blas` is null unless R's is an optimised one.
struct Context {
  Executor& executor;
  const Blas* blas;
  Progress& progress;
};

void multiply(const Context& context, const Operand& a, const Operand& b, MatrixOut out);
Matrix multiply(const Context& context, const Operand& a, const Operand& b);

// a * a'
Matrix gram(const Context& context, const Operand& a);

// Writes the transpose of `in` to `out`.
void transpose(const Context& context, const MatrixView& in, Eigen::Map<Matrix> out);

Spectrum symmetric_eigen(const Context& context, Matrix matrix);
Vector symmetric_eigenvalues(const Context& context, Matrix matrix);

// Whichever of a and a' has the fewer rows, and so the smaller Gram matrix.
inline Operand wide(const Operand& a) { return a.rows <= a.cols ? a : transposed(a); }

Vector singular_values(const Context& context, const Operand& a);

// No less than the largest singular value: the first of guess * (1 + margin * 4^k) that a Cholesky
// factorisation proves to be so, which is far cheaper than finding the value.
double spectral_norm_bound(const Context& context, const Operand& a, double guess, double margin);

// An orthonormal basis, with as many columns, that spans those of `a`.
Matrix orthonormalise(const Context& context, const Matrix& a);

// The solution x of matrix * x = right, for a positive definite matrix.
Vector solve_positive(const Matrix& matrix, const Vector& right);

Matrix invert_positive(const Context& context, const Matrix& matrix);

// The lower triangular L with L * L' = matrix, whose diagonal is raised just enough to outweigh
// rounding.
Matrix cholesky(const Context& context, Matrix matrix);

}  // namespace smoothtucker

#endif
