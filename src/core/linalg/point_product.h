#ifndef SMOOTHTUCKER_LINALG_POINT_PRODUCT_H
#define SMOOTHTUCKER_LINALG_POINT_PRODUCT_H

#include "linalg/mode_product.h"
#include "linalg/points.h"

namespace smoothtucker {

// Points among the cells of a grid.
struct PointLayout {
  // `tabulated` marks the modes to multiply out on all their levels, which pays while points share
  // them. Along the other, free, modes each point is multiplied by its own row.
  PointLayout(const Shape& grid, std::vector<Shape> point_levels,
              const std::vector<bool>& tabulated);

  std::vector<Shape> levels;  // by mode, the level of each point
  Shape free_modes;
  Shape tabulated_modes;
  Shape by_slice;  // the points, sorted by their levels of the tabulated modes
  Shape slices;    // in that order, the slice that those levels pick
};

// The mode product at those points only, at a cost that follows their number and not the grid's.
class PointProduct final : public TensorMap {
 public:
  PointProduct(const Context& context, const Maps& maps, std::shared_ptr<const PointLayout> layout);

  Index input_size() const override { return tabulation_.input_size(); }
  Index output_size() const override { return count(layout_->slices); }
  void apply(const VectorIn& in, VectorOut out) override;
  void adjoint(const VectorIn& in, VectorOut out) override;

 private:
  // With one free mode a point is an inner product, too small to be worth a matrix product.
  bool by_inner_products() const { return count(rows_) == 1; }
  auto slice_of(Index i) {
    return arranged_.segment(layout_->slices[i] * rows_[0].rows(), rows_[0].rows());
  }

  const Context& context_;
  std::shared_ptr<const PointLayout> layout_;
  Maps tabulating_;
  ModeProduct tabulation_;
  Shape order_;               // of the modes in `arranged_`: the free ones first
  std::vector<Matrix> rows_;  // by free mode, a row per point; transposed for inner products
  Points points_;
  Vector table_;     // the input, with the tabulated modes multiplied out
  Vector arranged_;  // the same, with its modes in `order_`
};

}  // namespace smoothtucker

#endif
