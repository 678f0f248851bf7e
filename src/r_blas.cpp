#include "r_blas.h"

#define USE_FC_LEN_T
#include <R_ext/BLAS.h>
#include <R_ext/Lapack.h>

#include <array>
#include <stdexcept>

#include "runtime/lanes.h"

#ifndef _WIN32
#include <dlfcn.h>
#endif

namespace smoothtucker {

namespace {

// Looks in the library that provides dgemm, and in those that it loads.
template <typename Function>
Function* blas_function([[maybe_unused]] const char* name) {
  void* symbol = nullptr;
#ifndef _WIN32
  Dl_info provider;
  if (dladdr(reinterpret_cast<void*>(&F77_NAME(dgemm)), &provider) == 0) return nullptr;
  void* library = dlopen(provider.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  if (library == nullptr) return nullptr;
  symbol = dlsym(library, name);
  dlclose(library);
#endif
  return reinterpret_cast<Function*>(symbol);
}

const char* flag(const Operand& a) { return a.transposed ? "T" : "N"; }

// The BLAS counts in 32 bits.
int narrow(Index count) {
  if (count > std::numeric_limits<int>::max())
    throw std::length_error("a matrix is too large for the BLAS");
  return static_cast<int>(count);
}

constexpr double kOne = 1;
constexpr double kZero = 0;
constexpr Index kBlock = 64;  // no less than LAPACK's block size, so that it can work in blocks

}  // namespace

const char* backend_name(Backend backend) {
  if (backend == Backend::kBlas) return "blas";
  return backend == Backend::kKernel ? "kernel" : "eigen";
}

Backend RBlas::backend(const std::string& name) const {
  for (const Backend backend : {Backend::kBlas, Backend::kKernel, Backend::kEigen}) {
    if (backend == Backend::kKernel && !has_avx2()) continue;
    if (name.empty() ? optimised_ || backend != Backend::kBlas : name == backend_name(backend))
      return backend;
  }
  throw std::invalid_argument("this machine has no back end called " + name);
}

RBlas::RBlas() {
  // A build of OpenBLAS without threads of its own has no locks either.
  auto* threaded = blas_function<int()>("openblas_get_parallel");
  if (threaded != nullptr && threaded() != 1) return;
  const std::array<std::array<const char*, 2>, 3> controls = {
      {{"openblas_get_num_threads", "openblas_set_num_threads"},
       {"MKL_Get_Max_Threads", "MKL_Set_Num_Threads"},
       {"flexiblas_get_num_threads", "flexiblas_set_num_threads"}}};
  for (const auto& [getter, setter] : controls) {
    auto* get_threads = blas_function<int()>(getter);
    if (get_threads == nullptr) continue;
    optimised_ = true;
    threads_before_ = get_threads();
    if (threads_before_ > 1) set_threads_ = blas_function<void(int)>(setter);
    if (set_threads_ != nullptr) set_threads_(1);
    return;
  }
}

RBlas::~RBlas() {
  if (set_threads_ != nullptr) set_threads_(threads_before_);
}

void RBlas::multiply(const Operand& a, const Operand& b, MatrixOut out) const {
  const int m = narrow(a.rows);
  const int n = narrow(b.cols);
  const int k = narrow(a.cols);
  const int lda = narrow(a.stride);
  const int ldb = narrow(b.stride);
  const int ldc = narrow(out.outerStride());
  F77_CALL(dgemm)
  (flag(a), flag(b), &m, &n, &k, &kOne, a.data, &lda, b.data, &ldb, &kZero, out.data(),
   &ldc FCONE FCONE);
}

void RBlas::gram(const Operand& a, MatrixOut out) const {
  const int n = narrow(a.rows);
  const int k = narrow(a.cols);
  const int lda = narrow(a.stride);
  const int ldc = narrow(out.outerStride());
  F77_CALL(dsyrk)("L", flag(a), &n, &k, &kOne, a.data, &lda, &kZero, out.data(), &ldc FCONE FCONE);
}

bool RBlas::eigen(Matrix& matrix, Vector& values, bool with_vectors) const {
  const int n = narrow(matrix.rows());
  const int work_size =
      narrow(kBlock * (matrix.rows() + 1) + (with_vectors ? 2 * matrix.size() : 0));
  const int index_size = narrow(5 * matrix.rows() + 3);
  Vector work(work_size);
  std::vector<int> indices(index_size);
  int info = 0;
  F77_CALL(dsyevd)
  (with_vectors ? "V" : "N", "L", &n, matrix.data(), &n, values.data(), work.data(), &work_size,
   indices.data(), &index_size, &info FCONE FCONE);
  return info == 0;
}

void RBlas::solve_lower(const Matrix& lower, Matrix& right, bool transposed) const {
  const int m = narrow(right.rows());
  const int n = narrow(right.cols());
  F77_CALL(dtrsm)
  ("L", "L", transposed ? "T" : "N", "N", &m, &n, &kOne, lower.data(), &m, right.data(),
   &m FCONE FCONE FCONE FCONE);
}

void RBlas::orthonormalise(Matrix& matrix) const {
  const int m = narrow(matrix.rows());
  const int n = narrow(matrix.cols());
  const int work_size = narrow(kBlock * matrix.cols());
  Vector scales(n);
  Vector work(work_size);
  int info = 0;
  F77_CALL(dgeqrf)(&m, &n, matrix.data(), &m, scales.data(), work.data(), &work_size, &info);
  F77_CALL(dorgqr)(&m, &n, &n, matrix.data(), &m, scales.data(), work.data(), &work_size, &info);
}

bool RBlas::cholesky(Matrix& matrix) const {
  const int n = narrow(matrix.rows());
  int info = 0;
  F77_CALL(dpotrf)("L", &n, matrix.data(), &n, &info FCONE);
  return info == 0;
}

}  // namespace smoothtucker
