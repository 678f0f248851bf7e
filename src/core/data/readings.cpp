#include "data/readings.h"

#include <array>
#include <cmath>

namespace smoothtucker {

namespace {

// A cell of the full tensor, by its level along each mode.
class Place {
 public:
  Place(const Shape& shape, Index cell) : levels(shape.size(), 0), shape_(shape) { advance(cell); }

  // Divides only when a step passes more than the end of a mode, as most do not.
  void advance(Index cells) {
    for (Index k = 0; cells > 0 && k < count(shape_); ++k) {
      levels[k] += cells;
      cells = levels[k] < shape_[k] ? 0 : levels[k] == shape_[k] ? 1 : levels[k] / shape_[k];
      levels[k] -= cells * shape_[k];
    }
  }

  Shape levels;

 private:
  const Shape& shape_;
};

// Reads a repeated tensor from one cell of the full one onwards, for as long as the step is even.
class Cursor {
 public:
  Cursor(const Repeated& tensor, const Place& place)
      : values_(tensor.values), step_(tensor.shape[0] > 1 ? 1 : 0) {
    Index stride = 1;
    for (Index k = 0; k < count(place.levels); ++k) {
      if (tensor.shape[k] > 1) first_ += place.levels[k] * stride;
      stride *= tensor.shape[k];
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

// Calls visit(first, run, place) for each run of consecutive readings over which a Cursor on any
// of the tensors holds. Each point is a run of its own.
template <typename Visit>
void for_each_run(const Readings& readings, const Repeated& levels, const Visit& visit) {
  Place place(readings.shape, 0);
  for (Index point = 0; point < readings.points.rows(); ++point) {
    for (Index k = 0; k < count(place.levels); ++k) place.levels[k] = readings.points(point, k) - 1;
    visit(point, 1, place);
  }
  if (readings.points.cols() > 0) return;
  const Index run = run_length({&readings.center, &readings.scale, &levels}, readings.shape);
  const Index cells = cell_count(readings.shape);
  for (Index first = 0; first < cells; first += run, place.advance(run)) visit(first, run, place);
}

// Calls visit(reading, level, value, weight) for each observed one. They are listed first, without
// a branch, since scattered gaps would have every other one mispredicted.
template <typename Visit>
void for_each_reading(const Readings& readings, const Shape& level_shape, const Visit& visit) {
  const Repeated levels{nullptr, level_shape};
  std::array<Index, Executor::kPiece / 8> seen;
  for_each_run(readings, levels, [&](Index first, Index run, const Place& place) {
    const Cursor center(readings.center, place);
    const Cursor scale(readings.scale, place);
    const Cursor level(levels, place);
    for (Index next = 0; next < run;) {
      Index found = 0;
      for (const Index end = std::min(run, next + count(seen)); next < end; ++next) {
        seen[found] = next;
        found += static_cast<Index>(!std::isnan(readings.values[first + next]));
      }
      std::for_each(seen.begin(), seen.begin() + found, [&](Index i) {
        visit(first + i, level.position(i), (readings.values[first + i] - center[i]) / scale[i],
              readings.weights == nullptr ? 1 : readings.weights[first + i]);
      });
    }
  });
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

std::vector<Index> empty_levels(const double* values, const Shape& shape, Index mode) {
  const Index before = cell_count({shape.begin(), shape.begin() + mode});
  const double* end = values + cell_count(shape);
  std::vector<Index> empty(shape[mode]);
  std::iota(empty.begin(), empty.end(), 0);
  for (; values != end && !empty.empty(); values += before * shape[mode]) {
    const auto is_seen = [&](Index level) {
      const double* run = values + level * before;
      return !std::all_of(run, run + before, [](double x) { return std::isnan(x); });
    };
    empty.erase(std::remove_if(empty.begin(), empty.end(), is_seen), empty.end());
  }
  return empty;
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
    Place place(shape, first);
    for (Index cell = first; cell < first + length;) {
      const Index n = std::min(first + length - cell, run - cell % run);
      const Cursor center(units.center, place);
      const Cursor scale(units.scale, place);
      const Cursor lower(units.lower, place);
      const Cursor upper(units.upper, place);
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
      place.advance(n);
    }
  });
}

}  // namespace smoothtucker
