// Matrix products for an R without an optimised BLAS, where Eigen is held to SSE2. Nearly every
// product here has one small factor and one long one, so this copies the small factor only, streams
// the long one past it, and writes each result once.
#include "linalg/kernel.h"

#include "runtime/lanes.h"

#ifdef SMOOTHTUCKER_AVX2

#include <immintrin.h>

#include <array>
#include <memory>

namespace smoothtucker {

namespace {

// A tile of the result lives in 12 of the 16 vector registers. A block of the small factor, and a
// chunk of the long one, stay in the second level of cache.
constexpr Index kWidth = 4;
constexpr Index kTileRows = 3 * kWidth;
constexpr Index kBlockRows = 12 * kTileRows;
constexpr Index kDepth = 224;
constexpr Index kChunk = 8 * kWidth;

// Part of a result, which may be stored as its transpose.
struct Target {
  double* data;
  Index row_step;
  Index col_step;
  Index rows;
  Index cols;
  bool add;

  Target from(Index row, Index col) const {
    return {
        data + row * row_step + col * col_step, row_step, col_step, rows - row, cols - col, add};
  }
};

// Four columns of the long factor.
struct Columns {
  std::array<const double*, kWidth> starts;
  Index step;
  Index depth;
  const double*
      ahead;  // the next line of memory: there are too many rows for the processor to guess
};

Index padded(Index rows) { return kWidth * ceil_divide(rows, kWidth); }

SMOOTHTUCKER_AVX2 inline __m256i first_lanes(Index n) {
  return _mm256_cmpgt_epi64(_mm256_set1_epi64x(n), _mm256_setr_epi64x(0, 1, 2, 3));
}

SMOOTHTUCKER_AVX2 inline __m256d load(const double* from, Index n) {
  return n >= kWidth ? _mm256_loadu_pd(from) : _mm256_maskload_pd(from, first_lanes(n));
}

SMOOTHTUCKER_AVX2 inline void store(__m256d x, double* to, Index n, bool add) {
  if (add) x += load(to, n);
  if (n >= kWidth) return _mm256_storeu_pd(to, x);
  if (n >= 2) _mm_storeu_pd(to, _mm256_castpd256_pd128(x));
  if (n != 2) to[n - 1] = n == 1 ? x[0] : x[2];
}

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array drops the alignment
SMOOTHTUCKER_AVX2 inline void flip(__m256d (&x)[kWidth]) {
  const __m256d even_top = _mm256_unpacklo_pd(x[0], x[1]);
  const __m256d odd_top = _mm256_unpackhi_pd(x[0], x[1]);
  const __m256d even_bottom = _mm256_unpacklo_pd(x[2], x[3]);
  const __m256d odd_bottom = _mm256_unpackhi_pd(x[2], x[3]);
  x[0] = _mm256_permute2f128_pd(even_top, even_bottom, 0x20);
  x[1] = _mm256_permute2f128_pd(odd_top, odd_bottom, 0x20);
  x[2] = _mm256_permute2f128_pd(even_top, even_bottom, 0x31);
  x[3] = _mm256_permute2f128_pd(odd_top, odd_bottom, 0x31);
}

// Copies `a` so that each column, padded with zeros to whole vectors, follows the last.
SMOOTHTUCKER_AVX2 void pack(const Operand& a, double* panel) {
  const Index height = padded(a.rows);
  if (!a.transposed) {
    for (Index p = 0; p < a.cols; ++p) {
      for (Index i = 0; i < height; i += kWidth) {
        _mm256_storeu_pd(panel + p * height + i, load(a.data + p * a.stride + i, a.rows - i));
      }
    }
    return;
  }
  for (Index i = 0; i < height; i += kWidth) {
    for (Index p = 0; p < a.cols; p += kWidth) {
      __m256d square[kWidth] = {};
#pragma GCC unroll 4
      for (Index j = 0; j < kWidth; ++j) {
        if (i + j < a.rows) square[j] = load(a.data + (i + j) * a.stride + p, a.cols - p);
      }
      flip(square);
#pragma GCC unroll 4
      for (Index j = 0; j < kWidth; ++j) {
        if (p + j < a.cols) _mm256_storeu_pd(panel + (p + j) * height + i, square[j]);
      }
    }
  }
}

SMOOTHTUCKER_AVX2 inline __attribute__((always_inline)) void store_square(__m256d (&square)[kWidth],
                                                                          const Target& out) {
  const bool flipped = out.row_step != 1;
  const Index stride = flipped ? out.row_step : out.col_step;
  if (flipped) flip(square);
  if (out.rows >= kWidth && out.cols >= kWidth && !out.add) {
#pragma GCC unroll 4
    for (Index j = 0; j < kWidth; ++j) _mm256_storeu_pd(out.data + j * stride, square[j]);
    return;
  }
  const Index lines = flipped ? out.rows : out.cols;
  const Index length = flipped ? out.cols : out.rows;
#pragma GCC unroll 4
  for (Index j = 0; j < kWidth; ++j) {
    if (j < lines) store(square[j], out.data + j * stride, length, out.add);
  }
}

template <Index kVectors>
SMOOTHTUCKER_AVX2 inline __attribute__((always_inline)) void multiply_tile(const double* panel,
                                                                           const Columns& b,
                                                                           const Target& out) {
  __m256d sum[kVectors][kWidth] = {};
#pragma GCC unroll 2
  for (Index at = 0; at != b.depth * b.step; at += b.step, panel += kVectors * kWidth) {
    __builtin_prefetch(b.ahead + at);
#pragma GCC unroll 4
    for (Index j = 0; j < kWidth; ++j) {
      const __m256d factor = _mm256_set1_pd(b.starts[j][at]);
#pragma GCC unroll 3
      for (Index v = 0; v < kVectors; ++v) {
        sum[v][j] = _mm256_fmadd_pd(_mm256_loadu_pd(panel + v * kWidth), factor, sum[v][j]);
      }
    }
  }
#pragma GCC unroll 3
  for (Index v = 0; v < kVectors; ++v) store_square(sum[v], out.from(v * kWidth, 0));
}
// NOLINTEND(modernize-avoid-c-arrays)

// Multiplies the packed block by `b`, from its row `first_row` down. Columns past the end of `b`
// repeat its last, and are not stored.
SMOOTHTUCKER_AVX2 void multiply_chunk(const double* block, const Operand& b, const Target& out,
                                      Index first_row) {
  for (Index j = 0; j < b.cols; j += kWidth) {
    Columns columns{{},
                    b.row_step(),
                    b.rows,
                    b.data + (j + (b.transposed ? 2 * kWidth : kWidth)) * b.col_step()};
    for (Index lane = 0; lane < kWidth; ++lane) {
      columns.starts[lane] = b.data + std::min(j + lane, b.cols - 1) * b.col_step();
    }
    const Index skipped = std::max(Index{0}, first_row + j) / kTileRows;
    for (Index i = skipped * kTileRows; i < out.rows; i += kTileRows) {
      const double* panel = block + i * b.rows;
      const Index rows = out.rows - i;
      if (rows > 2 * kWidth) {
        multiply_tile<3>(panel, columns, out.from(i, j));
      } else if (rows > kWidth) {
        multiply_tile<2>(panel, columns, out.from(i, j));
      } else {
        multiply_tile<1>(panel, columns, out.from(i, j));
      }
    }
  }
}

// Rows that lie a multiple of 512 bytes apart share a few sets of the cache, and evict one another.
bool crowds_the_cache(const Operand& b) { return b.transposed && b.stride % 64 == 0 && b.rows > 8; }

SMOOTHTUCKER_AVX2 Operand gather(const Operand& chunk, double* copy) {
  for (Index p = 0; p < chunk.rows; ++p) {
    const double* row = chunk.data + p * chunk.stride;
#pragma GCC unroll 8
    for (Index j = 0; j < kChunk; j += kWidth) {
      _mm256_store_pd(copy + p * kChunk + j, _mm256_loadu_pd(row + j));
    }
  }
  return transposed(Operand(copy, kChunk, chunk.rows));
}

// out (+)= a * b for one block of a, skipping what lies above a diagonal from row `diagonal`.
void multiply_block(const Operand& a, const Operand& b, const Target& out, Index diagonal) {
  Vector scratch((padded(a.rows) + kChunk) * a.cols + kWidth);
  void* start = scratch.data();
  std::size_t space = sizeof(double) * scratch.size();
  auto* block = static_cast<double*>(std::align(sizeof(__m256d), 1, start, space));
  double* copy = block + padded(a.rows) * a.cols;
  for (Index i = 0; i < a.rows; i += kTileRows) {
    pack(a.middle_rows(i, std::min(kTileRows, a.rows - i)), block + i * a.cols);
  }
  for (Index j = 0; j < b.cols && diagonal + j < a.rows; j += kChunk) {
    Operand chunk = b.middle_cols(j, std::min(kChunk, b.cols - j));
    if (crowds_the_cache(b) && chunk.cols == kChunk) chunk = gather(chunk, copy);
    multiply_chunk(block, chunk, out.from(0, j), diagonal + j);
  }
}

void multiply_blocks(const Operand& a, const Operand& b, const Target& out, Triangle wanted) {
  const Index depth = ceil_divide(a.cols, ceil_divide(a.cols, kDepth));
  const Index blocks = ceil_divide(a.rows, kBlockRows * kDepth / depth);
  const Index height = kTileRows * ceil_divide(a.rows, kTileRows * blocks);
  for (Index i = 0; i < a.rows; i += height) {
    Target part = out.from(i, 0);
    part.rows = std::min(height, part.rows);
    for (Index p = 0; p < a.cols; p += depth, part.add = true) {
      const Index n = std::min(depth, a.cols - p);
      multiply_block(a.middle_rows(i, part.rows).middle_cols(p, n), b.middle_rows(p, n), part,
                     wanted == Triangle::kLower ? -i : -b.cols);
    }
  }
}

}  // namespace

void kernel_multiply(const Operand& a, const Operand& b, MatrixOut out, Triangle wanted) {
  if (a.rows <= b.cols) {
    multiply_blocks(a, b, {out.data(), 1, out.outerStride(), a.rows, b.cols, false}, wanted);
  } else {
    multiply_blocks(transposed(b), transposed(a),
                    {out.data(), out.outerStride(), 1, b.cols, a.rows, false}, wanted);
  }
}

}  // namespace smoothtucker

#else

namespace smoothtucker {
void kernel_multiply(const Operand&, const Operand&, MatrixOut, Triangle) {}
}  // namespace smoothtucker

#endif
