#include "kernel.h"

// GCC on Windows does not align the stack for AVX.
#if defined(__x86_64__) && defined(__GNUC__) && !defined(_WIN32)

#include <immintrin.h>

#include <array>

namespace smoothtucker {

namespace {

// A tile of the result lives in 12 of the 16 vector registers; a panel of `a` stays in the first
// cache level and a block of `b` in the second.
constexpr Index kRows = 8;
constexpr Index kCols = 6;
constexpr Index kDepth = 256;
constexpr Index kBlockCells = 32768;

// Copies up to kWidth rows of `a`, padded with zeros, so that each column follows the last.
template <Index kWidth>
__attribute__((target("avx2"))) void pack(const Operand& a, double* panel) {
  if (a.rows < kWidth) std::fill_n(panel, kWidth * a.cols, 0.0);
  if (a.rows == kWidth && !a.transposed) {
    for (Index p = 0; p < a.cols; ++p) {
      __builtin_memcpy(panel + p * kWidth, a.data + p * a.stride, kWidth * sizeof(double));
    }
    return;
  }
  const Index col_step = a.col_step();
  for (Index i = 0; i < a.rows; ++i) {
    const double* row = a.data + i * a.row_step();
    for (Index p = 0; p < a.cols; ++p) panel[p * kWidth + i] = row[p * col_step];
  }
}

struct Tile {
  double* data;
  Index stride;
  Index rows;
  Index cols;
  bool add;
};

__attribute__((target("avx2,fma"))) void multiply_tile(const double* a, const double* b,
                                                       Index depth, const Tile& out) {
  __m256d sum[kCols][2] = {};  // NOLINT(modernize-avoid-c-arrays): std::array drops the alignment
  for (Index p = 0; p < depth; ++p, a += kRows, b += kCols) {
    const __m256d top = _mm256_loadu_pd(a);
    const __m256d bottom = _mm256_loadu_pd(a + 4);
#pragma GCC unroll 6
    for (Index j = 0; j < kCols; ++j) {
      const __m256d factor = _mm256_set1_pd(b[j]);
      sum[j][0] = _mm256_fmadd_pd(top, factor, sum[j][0]);
      sum[j][1] = _mm256_fmadd_pd(bottom, factor, sum[j][1]);
    }
  }
  const __m256i rows = _mm256_set1_epi64x(out.rows);
#pragma GCC unroll 6
  for (Index j = 0; j < kCols; ++j) {
#pragma GCC unroll 2
    for (Index half = 0; half < 2; ++half) {
      const Index i = 4 * half;
      if (j >= out.cols || i >= out.rows) continue;
      double* to = out.data + j * out.stride + i;
      if (i + 4 <= out.rows) {
        _mm256_storeu_pd(to, out.add ? sum[j][half] + _mm256_loadu_pd(to) : sum[j][half]);
      } else {
        const __m256i mask = _mm256_cmpgt_epi64(rows, _mm256_setr_epi64x(i, i + 1, i + 2, i + 3));
        _mm256_maskstore_pd(to, mask,
                            out.add ? sum[j][half] + _mm256_maskload_pd(to, mask) : sum[j][half]);
      }
    }
  }
}

// out (+)= a * b for one block of b, skipping tiles above the diagonal that starts at row
// `diagonal`.
void multiply_block(const Operand& a, const Operand& b, const Tile& out, Index diagonal) {
  const Index depth = a.cols;
  Vector block(ceil_divide(b.cols, kCols) * kCols * depth);
  for (Index j = 0; j < b.cols; j += kCols) {
    pack<kCols>(transposed(b.middle_cols(j, std::min(kCols, b.cols - j))), &block[j * depth]);
  }
  alignas(32) std::array<double, kRows * kDepth> panel;
  for (Index i = 0; i < a.rows; i += kRows) {
    const Index rows = std::min(kRows, a.rows - i);
    const Index cols = std::min(b.cols, i + rows - diagonal);
    if (cols > 0) pack<kRows>(a.middle_rows(i, rows), panel.data());
    for (Index j = 0; j < cols; j += kCols) {
      multiply_tile(
          panel.data(), &block[j * depth], depth,
          {out.data + i + j * out.stride, out.stride, rows, std::min(kCols, b.cols - j), out.add});
    }
  }
}

}  // namespace

bool kernel_multiply(const Operand& a, const Operand& b, MatrixOut out, Triangle wanted) {
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return false;
  const Index depth = ceil_divide(a.cols, ceil_divide(a.cols, kDepth));
  const Index width = kCols * std::min(Index{32}, kBlockCells / (kCols * depth));
  for (Index j = 0; j < b.cols; j += width) {
    const Operand strip = b.middle_cols(j, std::min(width, b.cols - j));
    for (Index p = 0; p < a.cols; p += depth) {
      const Index n = std::min(depth, a.cols - p);
      multiply_block(a.middle_cols(p, n), strip.middle_rows(p, n),
                     {&out(0, j), out.outerStride(), a.rows, strip.cols, p > 0},
                     wanted == Triangle::kLower ? j : -b.cols);
    }
  }
  return true;
}

}  // namespace smoothtucker

#else

namespace smoothtucker {
bool kernel_multiply(const Operand&, const Operand&, MatrixOut, Triangle) { return false; }
}  // namespace smoothtucker

#endif
