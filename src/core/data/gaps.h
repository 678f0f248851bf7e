#ifndef SMOOTHTUCKER_DATA_GAPS_H
#define SMOOTHTUCKER_DATA_GAPS_H

#include <cstdint>
#include <optional>

#include "runtime/types.h"

namespace smoothtucker {

enum class Cell : std::uint8_t { kObserved, kGap, kAbsent };

// Which cells of a grid are which. Neighbouring levels must be neighbours in the array.
struct Mask {
  Shape shape;
  std::vector<Cell> cells;
  std::vector<bool> ordered;  // by mode
};

// One end of the fibres along a mode.
struct End {
  Index mode;
  bool last;  // or else the first
};

// A fibre's cells, counted inwards from one of its ends.
struct InwardFibre {
  InwardFibre(const Shape& shape, const End& end, Index any_cell);

  Index cell(Index depth) const { return outermost + depth * step; }

  Index outermost;
  Index step;
  Index extent;
};

// Gaps of one kind that have a shape.
struct Shapes {
  std::vector<Index> cells;
  // Along each mode: how far they reach, which is infinite where they span it.
  std::vector<double> reach;
  // Set if most of them lie beyond their fibres' last observations, as after a patient drops out.
  std::optional<End> end;
  std::vector<Index> beyond;  // by cell, how many levels beyond, or 0
};

struct GapPattern {
  std::vector<Shapes> kinds;  // each mode's empty slices, and then the fibres, blocks and clouds
  Index scattered = 0;        // the rest, which fall like independent draws
};

GapPattern describe_gaps(Mask mask);

}  // namespace smoothtucker

#endif
