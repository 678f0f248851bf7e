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
      if (tensor.shape[k] > 1) first_ += cell % shape[k] * stride;
      stride *= tensor.shape[k];
      cell /= shape[k];
    }
  }

  Index position(Index i) const { return first_ + i * step_; }
  double operator[](Index i) const { return values_[position(i)]; }
  bool is_constant() const { return step_ == 0; }
  bool is_unbounded() const { return is_constant() && std::isinf((*this)[0]); }

 private:
  const double* values_;
  Index step_;
  Index first_ = 0;
};

// The number of cells in the leading modes, along all or none of which each tensor is repeated.
Index run_length(std::initializer_list<const Repeated*> tensors, const Shape& shape) {
  Index length = shape[0];
  for (Index k = 1; k < count(shape); ++k) {
    for (const Repeated* tensor : tensors) {
      if ((tensor->shape[k] > 1) != (tensor->shape[0] > 1)) return length;
    }
    length *= shape[k];
  }
  return length;
}

// Calls visit(cell, level, value, weight) for each observed cell.
template <typename Visit>
void for_each_reading(const Readings& readings, const Shape& level_shape, const Visit& visit) {
  const Shape& shape = readings.shape;
  const Repeated levels{nullptr, level_shape};
  const Index run = run_length({&readings.center, &readings.scale, &levels}, shape);
  const Index cells = cell_count(shape);
  for (Index first = 0; first < cells; first += run) {
    const Cursor center(readings.center, shape, first);
    const Cursor scale(readings.scale, shape, first);
    const Cursor level(levels, shape, first);
    for (Index i = 0, cell = first; i < run; ++i, ++cell) {
      if (std::isnan(readings.values[cell])) continue;
      visit(cell, level.position(i), (readings.values[cell] - center[i]) / scale[i],
            readings.weights == nullptr ? 1 : readings.weights[cell]);
    }
  }
}

}  // namespace

// Measuring from each level's first value keeps the digits that a large offset would cost, and
// makes the moments of a constant exact.
Matrix level_moments(const Readings& readings, const Shape& levels) {
  struct Sums {
    double origin, count, weight, first, second;
  };
  std::vector<Sums> sums(cell_count(levels));
  for_each_reading(readings, levels, [&](Index /*cell*/, Index level, double value, double weight) {
    Sums& sum = sums[level];
    if (sum.count == 0) sum.origin = value;
    value -= sum.origin;
    sum.count += 1;
    sum.weight += weight;
    sum.first += weight * value;
    sum.second += weight * value * value;
  });
  Matrix moments(count(sums), 4);
  for (Index level = 0; level < count(sums); ++level) {
    const Sums& sum = sums[level];
    const double shift = sum.first / sum.weight;
    moments.row(level) << sum.count, sum.weight, sum.origin + shift,
        std::max(sum.second / sum.weight - shift * shift, 0.0);
  }
  return moments;
}

void standardise(const Readings& readings, VectorOut values, VectorOut weights) {
  values.setZero();
  weights.setZero();
  for_each_reading(readings, Shape(readings.shape.size(), 1),
                   [&](Index cell, Index /*level*/, double value, double weight) {
                     values[cell] = value;
                     weights[cell] = weight;
                   });
}

void restore_units(Executor& executor, const Units& units, const Shape& shape, VectorOut values) {
  const Index run = run_length({&units.center, &units.scale, &units.lower, &units.upper}, shape);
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
