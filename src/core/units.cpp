#include "units.h"

#include <cmath>

namespace smoothtucker {

namespace {

// Reads a repeated tensor from one cell of the full one onwards, for as long as the step is even.
class Cursor {
 public:
  Cursor(const Repeated& tensor, const Shape& shape, Index cell)
      : values_(tensor.values), step_(tensor.shape[0] > 1 ? 1 : 0) {
    Index stride = 1;
    for (Index k = 0; k < count(shape); ++k) {
      if (tensor.shape[k] > 1) values_ += cell % shape[k] * stride;
      stride *= tensor.shape[k];
      cell /= shape[k];
    }
  }

  double operator[](Index i) const { return values_[i * step_]; }
  bool is_constant() const { return step_ == 0; }
  bool is_unbounded() const { return is_constant() && std::isinf(*values_); }

 private:
  const double* values_;
  Index step_;
};

// The number of cells in the leading modes, along all or none of which each tensor is repeated.
Index run_length(const Units& units, const Shape& shape) {
  Index length = shape[0];
  for (Index k = 1; k < count(shape); ++k) {
    for (const Repeated* tensor : {&units.center, &units.scale, &units.lower, &units.upper}) {
      if ((tensor->shape[k] > 1) != (tensor->shape[0] > 1)) return length;
    }
    length *= shape[k];
  }
  return length;
}

}  // namespace

void restore_units(Executor& executor, const Units& units, const Shape& shape, VectorOut values) {
  const Index run = run_length(units, shape);
  executor.for_pieces(values.size(), [&](Index first, Index length) {
    for (Index cell = first; cell < first + length;) {
      const Index n = std::min(first + length - cell, run - cell % run);
      const Cursor center(units.center, shape, cell);
      const Cursor scale(units.scale, shape, cell);
      const Cursor lower(units.lower, shape, cell);
      const Cursor upper(units.upper, shape, cell);
      auto piece = values.segment(cell, n).array();
      if (center.is_constant() && scale.is_constant()) {
        piece = center[0] + scale[0] * piece;
      } else {
        for (Index i = 0; i < n; ++i) piece[i] = center[i] + scale[i] * piece[i];
      }
      if (!lower.is_unbounded() || !upper.is_unbounded()) {
        for (Index i = 0; i < n; ++i) piece[i] = std::min(std::max(piece[i], lower[i]), upper[i]);
      }
      cell += n;
    }
  });
}

}  // namespace smoothtucker
