#ifndef SMOOTHTUCKER_DATA_GAPS_H
#define SMOOTHTUCKER_DATA_GAPS_H

#include <cstdint>

#include "runtime/types.h"

namespace smoothtucker {

enum class Cell : std::uint8_t { kObserved, kGap, kAbsent };

// Which cells of a grid are which. Neighbouring levels must be neighbours in the array.
struct Mask {
  Shape shape;
  std::vector<Cell> cells;
};

// Gaps of one kind that have a shape.
struct Shapes {
  std::vector<Index> cells;
  // Along each mode: how far they reach, which is infinite where they span it.
  std::vector<double> reach;
};

struct GapPattern {
  std::vector<Shapes> kinds;  // each mode's empty slices, and then the fibres, blocks and clouds
  Index scattered = 0;        // the rest, which fall like independent draws
};

GapPattern describe_gaps(Mask mask);

}  // namespace smoothtucker

#endif
