#include "gaps.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace smoothtucker {

namespace {

using Flags = std::vector<std::uint8_t>;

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

// Flags the runs of gaps that are at least `shortest` long, and the slices with no observation.
void flag_shapes(const Mask& mask, Index mode, double shortest, Flags& shaped) {
  const Index extent = mask.shape[mode];
  Flags seen(extent);
  for_each_fibre(mask.shape, mode, [&](Index first, Index step) {
    Index run = 0;
    for (Index level = 0; level <= extent; ++level) {
      const Cell cell = level < extent ? mask.cells[first + level * step] : Cell::kAbsent;
      if (cell == Cell::kObserved) seen[level] = 1;
      if (cell == Cell::kGap) {
        ++run;
        continue;
      }
      if (static_cast<double>(run) < shortest) run = 0;
      for (; run > 0; --run) shaped[first + (level - run) * step] = 1;
    }
  });
  if (std::find(seen.begin(), seen.end(), 0) == seen.end()) return;
  for_each_fibre(mask.shape, mode, [&](Index first, Index step) {
    for (Index level = 0; level < extent; ++level) {
      if (seen[level] == 0 && mask.cells[first + level * step] == Cell::kGap) {
        shaped[first + level * step] = 1;
      }
    }
  });
}

// 1 / (1 - correlation between neighbours), which is 1 for independent cells.
double reach_along(const Mask& mask, const Flags& shaped, Index mode) {
  const auto [none, one, both] = count_pairs(mask, shaped, mode);
  if (one == 0) return std::numeric_limits<double>::infinity();
  const double pairs = none + one + both;
  const double share = (both + one / 2) / pairs;
  return 2 * share * (1 - share) * pairs / one;
}

}  // namespace

GapPattern describe_gaps(const Mask& mask) {
  constexpr double kTooUnlikely = 1e-4;
  Flags gaps(mask.cells.size());
  std::transform(mask.cells.begin(), mask.cells.end(), gaps.begin(),
                 [](Cell cell) { return cell == Cell::kGap; });
  const double rate = std::min(scatter_rate(mask, gaps), 1 - 1e-9);
  const double shortest = std::max(2.0, std::log(kTooUnlikely) / std::log(rate));
  Flags shaped(gaps.size());
  for (Index k = 0; k < count(mask.shape); ++k) flag_shapes(mask, k, shortest, shaped);

  GapPattern pattern;
  for (Index i = 0; i < count(gaps); ++i) {
    if (shaped[i] != 0) pattern.shaped.push_back(i);
    pattern.scattered += gaps[i] - shaped[i];
  }
  for (Index k = 0; k < count(mask.shape); ++k)
    pattern.reach.push_back(reach_along(mask, shaped, k));
  return pattern;
}

}  // namespace smoothtucker
