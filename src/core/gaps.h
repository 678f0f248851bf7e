#ifndef SMOOTHTUCKER_GAPS_H
#define SMOOTHTUCKER_GAPS_H

#include <cstdint>

#include "types.h"

namespace smoothtucker {

enum class Cell : std::uint8_t { kObserved, kGap, kAbsent };

// Which cells of a grid are which. Neighbouring levels must be neighbours in the array.
struct Mask {
  Shape shape;
  std::vector<Cell> cells;
};

// The gaps, split into those that fall like independent draws and those that have a shape.
struct GapPattern {
  Index scattered = 0;
  std::vector<Index> shaped;
  // Along each mode: how far the shapes reach, which is infinite where they span it.
  std::vector<double> reach;
};

GapPattern describe_gaps(const Mask& mask);

// Calls visit(first, step) for each fibre along `mode`: its cells are first, first + step, ...
template <typename Visit>
void for_each_fibre(const Shape& shape, Index mode, const Visit& visit) {
  const Index step = cell_count(Shape(shape.begin(), shape.begin() + mode));
  const Index cells = cell_count(shape);
  for (Index block = 0; block < cells; block += step * shape[mode]) {
    for (Index first = block; first < block + step; ++first) visit(first, step);
  }
}

}  // namespace smoothtucker

#endif
