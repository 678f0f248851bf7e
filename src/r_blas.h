#ifndef SMOOTHTUCKER_R_BLAS_H
#define SMOOTHTUCKER_R_BLAS_H

#include <string>

#include "linalg/context.h"

namespace smoothtucker {

const char* backend_name(Backend backend);

// The BLAS and LAPACK that R is linked to. While one of these exists an optimised BLAS is held to
// a single thread, since the executor already fills the cores.
class RBlas final : public Blas {
 public:
  RBlas();
  ~RBlas() override;
  RBlas(const RBlas&) = delete;
  RBlas& operator=(const RBlas&) = delete;

  // The back end of that name or, if `name` is empty, the fastest.
  Backend backend(const std::string& name) const;

  void multiply(const Operand& a, const Operand& b, MatrixOut out) const override;
  void gram(const Operand& a, MatrixOut out) const override;
  bool eigen(Matrix& matrix, Vector& values, bool with_vectors) const override;
  bool cholesky(Matrix& matrix) const override;
  void solve_lower(const Matrix& lower, Matrix& right, bool transposed) const override;
  void orthonormalise(Matrix& matrix) const override;

 private:
  bool optimised_ = false;  // both fast and safe to call from several threads
  void (*set_threads_)(int) = nullptr;
  int threads_before_ = 1;
};

}  // namespace smoothtucker

#endif
