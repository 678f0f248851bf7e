#include "moments.h"

#include <cmath>

namespace smoothtucker {

namespace {

constexpr Index kSlabCells = Index{1} << 21;

struct Observation {
  double weight;
  double value;
};

Observation observation(const GridCells& cells, Index i) {
  const double value = cells.values[i] - cells.origin;
  const double weight = cells.weights != nullptr ? cells.weights[i] : 1;
  const bool missing = std::isnan(value);
  return {missing ? 0 : weight, missing ? 0 : value};
}

class Pass {
 public:
  Pass(const Context& context, const GridCells& cells, const Factors& factors, bool of_values)
      : context_(context),
        cells_(cells),
        factors_(factors),
        reduced_(product_shape(cells.shape, factors)),
        of_values_(of_values) {}

  // Reduces the modes up to `mode` of the block that starts at cell `first`.
  Vector reduce(Index mode, Index first) {  // NOLINT(misc-no-recursion): one level per mode
    const Index slice = cell_count(before(cells_.shape, mode));
    const Index rows = cell_count(before(reduced_, mode));
    const Index run = std::max(Index{1}, kSlabCells / slice);
    Vector sums = Vector::Zero(rows * reduced_[mode]);
    Eigen::Map<Matrix> by_level(sums.data(), rows, reduced_[mode]);
    for (Index level = 0; level < cells_.shape[mode]; level += run) {
      const Index levels = std::min(run, cells_.shape[mode] - level);
      const Index start = first + level * slice;
      const Vector part = slice > kSlabCells ? reduce(mode - 1, start) : slab(mode, start, levels);
      const MatrixView slices(part.data(), rows, levels);
      if (const std::optional<Matrix>& factor = factors_[mode]) {
        by_level += multiply(context_, slices, transposed(factor->middleCols(level, levels)));
      } else {
        by_level.middleCols(level, levels) = slices;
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
    Shape shape = before(cells_.shape, mode);
    shape.push_back(levels);
    if (!product_ || product_->input_shape() != shape) {
      Factors factors = before(factors_, mode);
      factors.emplace_back();
      product_.emplace(context_, shape, std::move(factors));
    }
    terms_.resize(cell_count(shape));
    context_.executor.throw_if_stopped();
    context_.executor.for_pieces(terms_.size(), [&](Index from, Index n) {
      for (Index i = from; i < from + n; ++i) {
        const Observation seen = observation(cells_, first + i);
        terms_[i] = seen.weight * (of_values_ ? seen.value : 1);
      }
    });
    return product_->apply(terms_);
  }

  const Context& context_;
  const GridCells& cells_;
  const Factors& factors_;
  Shape reduced_;
  bool of_values_;
  std::optional<ModeProduct> product_;
  Vector terms_;
};

}  // namespace

Eigen::Vector4d grid_totals(Executor& executor, const GridCells& cells) {
  const Eigen::Vector4d zero = Eigen::Vector4d::Zero();
  return executor.sum_pieces(cell_count(cells.shape), zero, [&](Index first, Index n) {
    Eigen::Vector4d sums = zero;
    for (Index i = first; i < first + n; ++i) {
      const auto [weight, value] = observation(cells, i);
      sums += Eigen::Vector4d(weight > 0 ? 1 : 0, weight, weight * value, weight * value * value);
    }
    return sums;
  });
}

Vector grid_moments(const Context& context, const GridCells& cells, const Factors& factors,
                    bool of_values) {
  return Pass(context, cells, factors, of_values).reduce(count(cells.shape) - 1, 0);
}

}  // namespace smoothtucker
