#include "data/moments.h"

#include <cmath>

#include "runtime/lanes.h"

namespace smoothtucker {

namespace {

constexpr Index kSlabCells = Index{1} << 21;  // 16 MB of scratch

// A piece of the cells, with zeros where they are missing. Selecting in lanes avoids the branch
// that scattered gaps would have mispredicted.
struct Observed {
  using Cells = Eigen::Array<double, Eigen::Dynamic, 1, Eigen::ColMajor, Executor::kPiece, 1>;

  Observed(const GridCells& cells, Piece piece) : weights(piece.length), values(piece.length) {
    weights.setOnes();
    if (cells.weights != nullptr)
      std::copy_n(cells.weights + piece.first, piece.length, weights.data());
    run_in_lanes(piece.length,
                 [w = weights.data(), y = values.data(), given = cells.values + piece.first,
                  origin = cells.origin](Index i) {
                   const double value = given[i] - origin;
                   const double weight = w[i];
                   w[i] = std::isnan(value) ? 0 : weight;
                   y[i] = std::isnan(value) ? 0 : value;
                 });
  }

  Cells weights;
  Cells values;
};

class Pass {
 public:
  Pass(const Context& context, const GridCells& cells, const Maps& maps, int power)
      : context_(context),
        cells_(cells),
        maps_(maps),
        reduced_(output_shape(maps)),
        power_(power) {}

  // Reduces the modes up to `mode` of the block that starts at cell `first`.
  Vector reduce(Index mode, Index first) {  // NOLINT(misc-no-recursion): one level per mode
    const Index slice = cell_count(before(cells_.shape, mode));
    const Index rows = cell_count(before(reduced_, mode));
    const Index run = std::max(Index{1}, kSlabCells / slice);
    const Matrix factor = maps_[mode]->as_number() ? Matrix() : maps_[mode]->matrix();
    Vector sums = Vector::Zero(rows * reduced_[mode]);
    Eigen::Map<Matrix> by_level(sums.data(), rows, reduced_[mode]);
    for (Index level = 0; level < cells_.shape[mode]; level += run) {
      const Index levels = std::min(run, cells_.shape[mode] - level);
      const Index start = first + level * slice;
      const Vector part = slice > kSlabCells ? reduce(mode - 1, start) : slab(mode, start, levels);
      const MatrixView slices(part.data(), rows, levels);
      if (maps_[mode]->as_number()) {
        by_level.middleCols(level, levels) = slices;
      } else {
        by_level += multiply(context_, slices, transposed(factor.middleCols(level, levels)));
      }
    }
    return sums;
  }

 private:
  template <typename Item>
  static std::vector<Item> before(const std::vector<Item>& items, Index mode) {
    return {items.begin(), items.begin() + mode};
  }

  // Reduces the modes before `mode`, for some consecutive levels of it.
  Vector slab(Index mode, Index first, Index levels) {
    const Index cells = cell_count(before(cells_.shape, mode)) * levels;
    if (terms_.size() != cells) {
      Maps maps = before(maps_, mode);
      maps.push_back(scaling_map(levels));
      product_.emplace(context_, maps);
      terms_.resize(cells);
    }
    context_.executor.throw_if_stopped();
    context_.executor.for_pieces(terms_.size(), [&](Index from, Index n) {
      Observed seen(cells_, {first + from, n});
      for (int p = 0; p < power_; ++p) seen.weights *= seen.values;
      terms_.segment(from, n) = seen.weights;
    });
    return product_->applied(terms_);
  }

  const Context& context_;
  const GridCells& cells_;
  const Maps& maps_;
  Shape reduced_;
  int power_;
  std::optional<ModeProduct> product_;
  Vector terms_;
};

}  // namespace

Eigen::Vector2d grid_totals(Executor& executor, const GridCells& cells) {
  const Eigen::Vector2d zero = Eigen::Vector2d::Zero();
  return executor.sum_pieces(cell_count(cells.shape), zero, [&](Index first, Index n) {
    const Observed seen(cells, {first, n});
    const double observed =
        sum_in_lanes(n, [w = seen.weights.data()](Index i) { return w[i] > 0 ? 1.0 : 0.0; });
    return Eigen::Vector2d(observed, (seen.weights * seen.values).sum());
  });
}

Vector grid_moments(const Context& context, const GridCells& cells, const Maps& maps, int power) {
  return Pass(context, cells, maps, power).reduce(count(cells.shape) - 1, 0);
}

}  // namespace smoothtucker
