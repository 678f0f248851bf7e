#include "folds.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <random>

namespace smoothtucker {

namespace {

class FoldDrawer {
 public:
  FoldDrawer(const Mask& mask, std::uint64_t seed)
      : mask_(mask), gaps_(describe_gaps(mask)), engine_(seed), folds_(mask.cells.size()) {
    for (Index i = 0; i < count(folds_); ++i) {
      if (mask.cells[i] == Cell::kObserved) observed_.push_back(i);
    }
    for (Index k = 0; k < count(mask.shape); ++k) {
      const double side = gaps_.reach[k] < 1.5 ? 1 : std::ceil(3 * gaps_.reach[k]);
      tile_.push_back(static_cast<Index>(std::min(side, static_cast<double>(mask.shape[k]))));
    }
  }

  std::vector<int> draw(const FoldPlan& plan) {
    const double size = plan.share * static_cast<double>(count(observed_));
    const auto shaped = static_cast<double>(count(gaps_.shaped));
    const double shaped_share =
        shaped / std::max(1.0, shaped + static_cast<double>(gaps_.scattered));
    std::vector<Index> copied;
    for (int fold = 1; fold <= plan.folds; ++fold) {
      copied.push_back(copy_shapes(fold, static_cast<Index>(std::ceil(size * shaped_share))));
    }
    for (int fold = 1; fold <= plan.folds; ++fold) {
      const double rest = copied[fold - 1] > 0 ? size * (1 - shaped_share) : std::max(size, 1.0);
      scatter(fold, std::lround(rest));
    }
    return folds_;
  }

 private:
  using Pieces = std::map<std::uint64_t, std::vector<Index>>;

  // The standard distributions differ between compilers; the engine does not.
  Index below(Index n) { return static_cast<Index>(engine_() % static_cast<std::uint64_t>(n)); }

  Pieces shifted_pieces();
  bool shrink_tiles();
  Index copy_shapes(int fold, Index wanted);
  void scatter(int fold, Index wanted);

  const Mask& mask_;
  GapPattern gaps_;
  std::mt19937_64 engine_;
  std::vector<int> folds_;
  std::vector<Index> observed_;
  Shape tile_;  // a few times the reach of the shapes, so that most of them fit in one
};

// The free cells under the shapes after a random cyclic shift, by tile, in random order.
FoldDrawer::Pieces FoldDrawer::shifted_pieces() {
  const Shape& shape = mask_.shape;
  Shape shift;
  for (const Index extent : shape) shift.push_back(below(extent));
  const std::uint64_t scramble = engine_() | 1U;
  const std::uint64_t offset = engine_();
  Pieces pieces;
  for (Index rest : gaps_.shaped) {
    Index cell = 0;
    Index tile = 0;
    for (Index k = 0, step = 1; k < count(shape); step *= shape[k], rest /= shape[k], ++k) {
      const Index level = (rest % shape[k] + shift[k]) % shape[k];
      cell += step * level;
      tile += step * (level / tile_[k]);
    }
    if (mask_.cells[cell] != Cell::kObserved || folds_[cell] != 0) continue;
    std::uint64_t key = static_cast<std::uint64_t>(tile) * scramble + offset;
    key = (key ^ (key >> 32U)) * scramble;
    pieces[key].push_back(cell);
  }
  return pieces;
}

// Halves the tiles along the modes that the shapes do not span. False if that changes nothing.
bool FoldDrawer::shrink_tiles() {
  const Shape before = tile_;
  for (Index k = 0; k < count(tile_); ++k) {
    if (std::isfinite(gaps_.reach[k])) tile_[k] = ceil_divide(tile_[k], 2);
  }
  return tile_ != before;
}

// Whole tiles are taken, so dense gaps are thinned without losing their shape.
Index FoldDrawer::copy_shapes(int fold, Index wanted) {
  if (wanted == 0) return 0;
  const Index attempts = std::min(8 + 4 * wanted, 8 + 2 * count(folds_) / count(gaps_.shaped));
  const Index fair = count(observed_) / 4;
  Index taken = 0;
  for (Index attempt = 0; attempt < attempts && taken < wanted; ++attempt) {
    for (const auto& [key, cells] : shifted_pieces()) {
      if (count(cells) > std::max(fair, wanted) && shrink_tiles()) break;
      if (2 * (taken + count(cells)) > count(observed_)) continue;
      for (const Index cell : cells) folds_[cell] = fold;
      taken += count(cells);
      if (taken >= wanted) break;
    }
  }
  return taken;
}

void FoldDrawer::scatter(int fold, Index wanted) {
  while (wanted > 0 && !observed_.empty()) {
    std::swap(observed_[below(count(observed_))], observed_.back());
    int& owner = folds_[observed_.back()];
    observed_.pop_back();
    if (owner != 0) continue;
    owner = fold;
    --wanted;
  }
}

}  // namespace

std::vector<int> draw_folds(const Mask& mask, const FoldPlan& plan) {
  return FoldDrawer(mask, plan.seed).draw(plan);
}

}  // namespace smoothtucker
