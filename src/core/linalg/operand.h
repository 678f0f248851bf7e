#ifndef SMOOTHTUCKER_LINALG_OPERAND_H
#define SMOOTHTUCKER_LINALG_OPERAND_H

#include <utility>

#include "runtime/types.h"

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

  Operand middle_rows(Index first, Index n) const {
    Operand part = *this;
    part.data += first * row_step();
    part.rows = n;
    return part;
  }

  Operand middle_cols(Index first, Index n) const {
    Operand part = *this;
    part.data += first * col_step();
    part.cols = n;
    return part;
  }
};

inline Operand transposed(Operand matrix) {
  std::swap(matrix.rows, matrix.cols);
  matrix.transposed = !matrix.transposed;
  return matrix;
}

// Whichever of a and a' has the fewer rows, and so the smaller Gram matrix.
inline Operand wide(const Operand& a) { return a.rows <= a.cols ? a : transposed(a); }

// Room for a result: `data` receives it, or its transpose, column by column.
struct Destination {
  double* data;
  bool transposed;
};

}  // namespace smoothtucker

#endif
