#include "tuning/folds.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <random>

namespace smoothtucker {

namespace {

using Cells = std::vector<Index>;

// A few times the reach of the shapes, so that most of them fit in one tile.
Shape tile_for(const Shapes& shapes, const Shape& grid) {
  constexpr double kLeastReach = 1.5;  // below it, shapes are one cell thick
  constexpr double kReachesPerTile = 3;
  Shape tile;
  for (Index k = 0; k < count(grid); ++k) {
    const double side =
        shapes.reach[k] < kLeastReach ? 1 : std::ceil(kReachesPerTile * shapes.reach[k]);
    tile.push_back(static_cast<Index>(std::min(side, static_cast<double>(grid[k]))));
  }
  return tile;
}

// Halves the tile along the modes that the shapes do not span. False if that changes nothing.
bool shrink_tile(const Shapes& shapes, Shape& tile) {
  const Shape before = tile;
  for (Index k = 0; k < count(tile); ++k) {
    if (std::isfinite(shapes.reach[k])) tile[k] = ceil_divide(tile[k], 2);
  }
  return tile != before;
}

class FoldDrawer {
 public:
  FoldDrawer(const Mask& mask, std::uint64_t seed)
      : mask_(mask), engine_(seed), last_fold_(mask.cells.size(), -1) {
    for (Index i = 0; i < count(mask.cells); ++i) {
      if (mask.cells[i] == Cell::kObserved) unused_.push_back(i);
    }
    observed_ = count(unused_);
  }

  std::vector<Cells> draw(const FoldPlan& plan) {
    const GapPattern gaps = describe_gaps(mask_);
    Index total = gaps.scattered;
    for (const Shapes& kind : gaps.kinds) total += count(kind.cells);
    const double size = plan.share * static_cast<double>(observed_);
    const auto quota = [&](Index cells) {
      return size * static_cast<double>(cells) / static_cast<double>(std::max(total, Index{1}));
    };
    while (count(folds_) < plan.folds) {
      folds_.emplace_back();
      for (const Shapes& kind : gaps.kinds) {
        double wanted = quota(count(kind.cells));
        if (kind.end) wanted = copy_shapes(kind, wanted, true);
        if (wanted > 0) copy_shapes(kind, wanted, false);
      }
      scatter(std::lround(quota(gaps.scattered)));
      if (folds_.back().empty()) scatter(std::lround(std::max(size, 1.0)));
    }
    return folds_;
  }

 private:
  using Pieces = std::map<std::uint64_t, Cells>;

  // The standard distributions differ between compilers; the engine does not.
  Index below(Index n) { return static_cast<Index>(engine_() % static_cast<std::uint64_t>(n)); }
  int fold() const { return static_cast<int>(folds_.size()) - 1; }

  void hide(Index cell) {
    last_fold_[cell] = fold();
    folds_.back().push_back(cell);
  }

  // What a fold may hide of a fibre, by depth from its end: it hides all that lies outside `fresh`
  // without scoring it, and nothing from `kept` inwards.
  struct Tail {
    Index fresh;
    Index kept;
  };

  using Tails = std::map<Index, Tail>;  // by outermost cell

  Tail tail_of(const InwardFibre& fibre) const;
  Cells cut_short(const InwardFibre& fibre, Index beyond, Tails& tails) const;
  Pieces shifted_pieces(const Shapes& shapes, const Shape& tile, bool at_end);
  bool is_welcome(const Cells& piece) const;
  double copy_shapes(const Shapes& shapes, double wanted, bool at_end);
  void scatter(Index wanted);

  const Mask& mask_;
  std::mt19937_64 engine_;
  std::vector<Cells> folds_;
  std::vector<int> last_fold_;  // to hide each cell, or -1
  Cells unused_;
  Index observed_;
};

// The first fold to cut a fibre short may leave it one observation, and later ones leave it half.
// No fold cuts it twice.
FoldDrawer::Tail FoldDrawer::tail_of(const InwardFibre& fibre) const {
  Cells depths;
  for (Index depth = 0; depth < fibre.extent; ++depth) {
    if (mask_.cells[fibre.cell(depth)] == Cell::kObserved) depths.push_back(depth);
  }
  const auto fresh = std::find_if(depths.begin(), depths.end(),
                                  [&](Index depth) { return last_fold_[fibre.cell(depth)] < 0; });
  if (fresh == depths.end() || last_fold_[fibre.cell(depths[0])] == fold()) return {0, 0};
  return {*fresh, fresh == depths.begin() ? depths.back() : depths[depths.size() / 2]};
}

// The cell that stands for a gap so many levels `beyond` the data and, if the fibre is new to
// `tails`, those that earlier folds took from its end.
Cells FoldDrawer::cut_short(const InwardFibre& fibre, Index beyond, Tails& tails) const {
  Cells cells;
  if (beyond == 0) return cells;
  const auto [entry, is_new] = tails.try_emplace(fibre.outermost);
  if (is_new) entry->second = tail_of(fibre);
  const Tail tail = entry->second;
  for (Index depth = 0; is_new && tail.fresh < tail.kept && depth < tail.fresh; ++depth)
    cells.push_back(fibre.cell(depth));
  if (tail.fresh + beyond <= tail.kept) cells.push_back(fibre.cell(tail.fresh + beyond - 1));
  return cells;
}

// The observed cells under the shapes after a random cyclic shift, by tile, in random order. If
// `at_end`, they do not move along their end's mode but inwards, onto the outermost observations.
FoldDrawer::Pieces FoldDrawer::shifted_pieces(const Shapes& shapes, const Shape& tile,
                                              bool at_end) {
  const Shape& grid = mask_.shape;
  const End end = shapes.end.value_or(End{});
  Shape shift;
  for (Index k = 0; k < count(grid); ++k) {
    shift.push_back(std::isfinite(shapes.reach[k]) ? below(grid[k]) : 0);
  }
  const std::uint64_t scramble = engine_() | 1U;
  const std::uint64_t offset = engine_();
  Pieces pieces;
  Tails tails;
  for (Index i = 0; i < count(shapes.cells); ++i) {
    Index cell = 0;
    Index piece = 0;
    for (Index k = 0, step = 1, rest = shapes.cells[i]; k < count(grid);
         step *= grid[k], rest /= grid[k], ++k) {
      const Index level = (rest % grid[k] + shift[k]) % grid[k];
      cell += step * level;
      if (!at_end || k != end.mode) piece += step * (level / tile[k]);
    }
    const std::uint64_t key = static_cast<std::uint64_t>(piece) * scramble + offset;
    for (const Index hidden :
         at_end ? cut_short({grid, end, cell}, shapes.beyond[i], tails) : Cells{cell}) {
      if (mask_.cells[hidden] == Cell::kObserved && last_fold_[hidden] != fold())
        pieces[(key ^ (key >> 32U)) * scramble].push_back(hidden);
    }
  }
  return pieces;
}

// It must leave half of the data to train on, and be more than a repeat of earlier folds.
bool FoldDrawer::is_welcome(const Cells& piece) const {
  const auto is_new = [&](Index cell) { return last_fold_[cell] < 0; };
  return 2 * (count(folds_.back()) + count(piece)) <= observed_ &&
         3 * std::count_if(piece.begin(), piece.end(), is_new) >= count(piece);
}

// Whole tiles are taken, so dense gaps are thinned without losing their shape. The tile that would
// pass the quota is taken by lot, lest a rare kind of gap weigh more in the folds than it should.
// Returns how many cells are still wanted.
double FoldDrawer::copy_shapes(const Shapes& shapes, double wanted, bool at_end) {
  constexpr Index kLeastAttempts = 8;
  constexpr Index kTilesAtLeast = 4;  // no tile holds more than one over this of the observations
  constexpr double kMainKind = 16;    // a quota above one over this is half of a fold or more
  Shape tile = tile_for(shapes, mask_.shape);
  const Index attempts =
      kLeastAttempts + (at_end ? 0 : 2 * count(mask_.cells) / count(shapes.cells));
  for (Index attempt = 0; attempt < attempts; ++attempt) {
    for (const auto& [key, piece] : shifted_pieces(shapes, tile, at_end)) {
      if (!at_end && kTilesAtLeast * count(piece) > observed_ && shrink_tile(shapes, tile)) break;
      if (!is_welcome(piece)) continue;
      const auto size = static_cast<double>(count(piece));
      const bool is_main_kind =
          folds_.back().empty() && kMainKind * wanted > static_cast<double>(observed_);
      if (is_main_kind || static_cast<double>(below(count(piece))) < wanted) {
        for (const Index cell : piece) hide(cell);
      }
      wanted -= size;
      if (wanted <= 0) return 0;
    }
  }
  return wanted;
}

void FoldDrawer::scatter(Index wanted) {
  while (wanted > 0 && !unused_.empty()) {
    std::swap(unused_[below(count(unused_))], unused_.back());
    const Index cell = unused_.back();
    unused_.pop_back();
    if (last_fold_[cell] >= 0) continue;
    hide(cell);
    --wanted;
  }
}

}  // namespace

std::vector<Cells> draw_folds(const Mask& mask, const FoldPlan& plan) {
  return FoldDrawer(mask, plan.seed).draw(plan);
}

}  // namespace smoothtucker
