#ifndef SMOOTHTUCKER_LINALG_CONTEXT_H
#define SMOOTHTUCKER_LINALG_CONTEXT_H

#include "linalg/operand.h"
#include "runtime/executor.h"
#include "runtime/memory.h"

namespace smoothtucker {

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
  virtual void solve_lower(const Matrix& lower, Matrix& right, bool transposed) const = 0;
  // Overwrites a tall matrix with the Q of its Householder QR decomposition.
  virtual void orthonormalise(Matrix& matrix) const = 0;
};

// What multiplies and decomposes matrices. With kKernel, Eigen does the decompositions.
enum class Backend { kBlas, kKernel, kEigen };

// Written by the solvers, for whoever reports on a long run.
struct Progress {
  std::atomic<Index> iterations{0};
  std::atomic<double> gap{0};  // the latest estimate
};

// What every computation needs.
struct Context {
  Executor& executor;
  Backend backend;
  const Blas& blas;
  Progress& progress;
};

}  // namespace smoothtucker

#endif
