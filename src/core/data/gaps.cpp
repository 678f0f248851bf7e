#include "data/gaps.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace smoothtucker {

namespace {

using Flags = std::vector<std::uint8_t>;

// Calls visit(first, step) for each fibre along `mode`: its cells are first, first + step, ...
template <typename Visit>
void for_each_fibre(const Shape& shape, Index mode, const Visit& visit) {
  const Index step = cell_count(Shape(shape.begin(), shape.begin() + mode));
  const Index cells = cell_count(shape);
  for (Index block = 0; block < cells; block += step * shape[mode]) {
    for (Index first = block; first < block + step; ++first) visit(first, step);
  }
}

// Among neighbours along one mode that both exist, the number of pairs with 0, 1 and 2 flags.
std::array<double, 3> count_pairs(const Mask& mask, const Flags& flags, Index mode) {
  std::array<Index, 3> pairs{};
  for_each_fibre(mask.shape, mode, [&](Index first, Index step) {
    for (Index i = first; i < first + (mask.shape[mode] - 1) * step; i += step) {
      if (mask.cells[i] == Cell::kAbsent || mask.cells[i + step] == Cell::kAbsent) continue;
      ++pairs[flags[i] + flags[i + step]];
    }
  });
  return {static_cast<double>(pairs[0]), static_cast<double>(pairs[1]),
          static_cast<double>(pairs[2])};
}

// The chance that an observed cell's neighbour is a gap. Shapes add little to it along the mode in
// which they are longest.
double scatter_rate(const Mask& mask, const Flags& gaps) {
  double rate = 1;
  for (Index k = 0; k < count(mask.shape); ++k) {
    const auto [none, one, both] = count_pairs(mask, gaps, k);
    if (none + one > 0) rate = std::min(rate, one / (one + 2 * none));
  }
  return rate;
}

void flag_runs(const Mask& mask, Index mode, double shortest, Flags& flags) {
  const Index extent = mask.shape[mode];
  for_each_fibre(mask.shape, mode, [&](Index first, Index step) {
    Index run = 0;
    for (Index level = 0; level <= extent; ++level) {
      if (level < extent && mask.cells[first + level * step] == Cell::kGap) {
        ++run;
        continue;
      }
      if (static_cast<double>(run) < shortest) run = 0;
      for (; run > 0; --run) flags[first + (level - run) * step] = 1;
    }
  });
}

Flags flag_empty_slices(const Mask& mask, Index mode) {
  Flags seen(mask.shape[mode]);
  for_each_fibre(mask.shape, mode, [&](Index first, Index step) {
    for (Index level = 0; level < count(seen); ++level) {
      if (mask.cells[first + level * step] == Cell::kObserved) seen[level] = 1;
    }
  });
  Flags flags(mask.cells.size());
  for (Index level = 0; level < count(seen); ++level) {
    if (seen[level] != 0) continue;
    for_each_fibre(mask.shape, mode, [&](Index first, Index step) {
      flags[first + level * step] = mask.cells[first + level * step] == Cell::kGap ? 1 : 0;
    });
  }
  return flags;
}

// 1 / (1 - correlation between neighbours), which is 1 for independent cells.
double reach_along(const Mask& mask, const Flags& shaped, Index mode) {
  const auto [none, one, both] = count_pairs(mask, shaped, mode);
  if (one == 0) return std::numeric_limits<double>::infinity();
  const double pairs = none + one + both;
  const double share = (both + one / 2) / pairs;
  return 2 * share * (1 - share) * pairs / one;
}

// By cell of the grid, how far a flagged one lies beyond its fibre's last observation, if the run
// that it is in has at least `shortest` levels.
std::vector<Index> levels_beyond(const Mask& mask, const Flags& flags, const End& end,
                                 double shortest) {
  std::vector<Index> beyond(flags.size());
  for_each_fibre(mask.shape, end.mode, [&](Index first, Index /*step*/) {
    const InwardFibre fibre(mask.shape, end, first);
    Index run = 0;
    while (run < fibre.extent && mask.cells[fibre.cell(run)] != Cell::kObserved) ++run;
    if (run == fibre.extent || static_cast<double>(run) < shortest) return;
    for (Index depth = 0; depth < run; ++depth)
      beyond[fibre.cell(depth)] = flags[fibre.cell(depth)] != 0 ? run - depth : 0;
  });
  return beyond;
}

void find_end(const Mask& mask, const Flags& flags, double shortest, Shapes& shapes) {
  Index most = (count(shapes.cells) - 1) / 2;
  for (Index k = 0; k < count(mask.shape); ++k) {
    for (const bool last : {true, false}) {
      if (!mask.ordered[k]) continue;
      const std::vector<Index> beyond = levels_beyond(mask, flags, {k, last}, shortest);
      const Index cells = count(beyond) - std::count(beyond.begin(), beyond.end(), 0);
      if (cells <= most) continue;
      most = cells;
      shapes.end = {k, last};
      shapes.beyond.clear();
      for (const Index cell : shapes.cells) shapes.beyond.push_back(beyond[cell]);
    }
  }
}

Shapes shapes_of(const Mask& mask, const Flags& flags, double shortest) {
  Shapes shapes;
  for (Index i = 0; i < count(flags); ++i) {
    if (flags[i] != 0) shapes.cells.push_back(i);
  }
  if (shapes.cells.empty()) return shapes;
  for (Index k = 0; k < count(mask.shape); ++k) shapes.reach.push_back(reach_along(mask, flags, k));
  find_end(mask, flags, shortest, shapes);
  return shapes;
}

}  // namespace

InwardFibre::InwardFibre(const Shape& shape, const End& end, Index any_cell)
    : step(cell_count(Shape(shape.begin(), shape.begin() + end.mode))), extent(shape[end.mode]) {
  outermost = any_cell + ((end.last ? extent - 1 : 0) - any_cell / step % extent) * step;
  if (end.last) step = -step;
}

// Past the empty slices, a gap has a shape if it lies in a run too long to be chance.
GapPattern describe_gaps(Mask mask) {
  constexpr double kTooUnlikely = 1e-4;      // so that chance gives a shape to one gap in thousands
  constexpr double kHighestRate = 1 - 1e-9;  // keeps its logarithm from being zero
  GapPattern pattern;
  for (Index k = 0; k < count(mask.shape); ++k) {
    pattern.kinds.push_back(shapes_of(mask, flag_empty_slices(mask, k), 1));
  }
  for (const Shapes& slices : pattern.kinds) {
    for (const Index cell : slices.cells) mask.cells[cell] = Cell::kAbsent;
  }
  Flags gaps(mask.cells.size());
  std::transform(mask.cells.begin(), mask.cells.end(), gaps.begin(),
                 [](Cell cell) { return cell == Cell::kGap; });
  const double rate = std::min(scatter_rate(mask, gaps), kHighestRate);
  const double shortest = std::max(2.0, std::log(kTooUnlikely) / std::log(rate));
  Flags runs(gaps.size());
  for (Index k = 0; k < count(mask.shape); ++k) flag_runs(mask, k, shortest, runs);
  pattern.kinds.push_back(shapes_of(mask, runs, shortest));
  pattern.scattered = std::count(gaps.begin(), gaps.end(), 1) - count(pattern.kinds.back().cells);
  return pattern;
}

}  // namespace smoothtucker
