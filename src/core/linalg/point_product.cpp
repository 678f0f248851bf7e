#include "linalg/point_product.h"

#include <utility>

#include "linalg/tensor.h"

namespace smoothtucker {

namespace {

Maps leaving_free_modes(Maps maps, const PointLayout& layout) {
  for (const Index k : layout.free_modes) maps[k] = scaling_map(maps[k]->cols());
  return maps;
}

Matrix rows_at(const Matrix& matrix, const Shape& levels, const Shape& points) {
  Matrix rows(count(points), matrix.cols());
  for (Index j = 0; j < rows.cols(); ++j) {
    for (Index i = 0; i < rows.rows(); ++i) rows(i, j) = matrix(levels[points[i]], j);
  }
  return rows;
}

}  // namespace

PointLayout::PointLayout(const Shape& grid, std::vector<Shape> point_levels,
                         const std::vector<bool>& tabulated)
    : levels(std::move(point_levels)), by_slice(levels[0].size()) {
  Shape slice(by_slice.size(), 0);
  for (Index k = 0, stride = 1; k < count(grid); ++k) {
    (tabulated[k] ? tabulated_modes : free_modes).push_back(k);
    if (!tabulated[k]) continue;
    for (Index i = 0; i < count(slice); ++i) slice[i] += stride * levels[k][i];
    stride *= grid[k];
  }
  std::iota(by_slice.begin(), by_slice.end(), 0);
  std::stable_sort(by_slice.begin(), by_slice.end(),
                   [&](Index a, Index b) { return slice[a] < slice[b]; });
  for (const Index point : by_slice) slices.push_back(slice[point]);
}

PointProduct::PointProduct(const Context& context, const Maps& maps,
                           std::shared_ptr<const PointLayout> layout)
    : context_(context),
      layout_(std::move(layout)),
      tabulating_(leaving_free_modes(maps, *layout_)),
      tabulation_(context, tabulating_),
      order_(layout_->free_modes),
      table_(allocate(tabulation_.output_size())),
      arranged_(allocate(table_.size())) {
  for (const Index k : order_) {
    rows_.push_back(rows_at(maps[k]->matrix(), layout_->levels[k], layout_->by_slice));
  }
  if (rows_.empty()) rows_.emplace_back(Matrix::Ones(count(layout_->slices), 1));
  order_.insert(order_.end(), layout_->tabulated_modes.begin(), layout_->tabulated_modes.end());
  if (by_inner_products()) {
    rows_[0].transposeInPlace();
    return;
  }
  points_.slices = layout_->slices;
  for (const Matrix& rows : rows_)
    points_.factors.emplace_back(rows.data(), rows.rows(), rows.cols());
}

void PointProduct::apply(const VectorIn& in, VectorOut out) {
  tabulation_.apply(in, table_);
  permute_modes(table_, output_shape(tabulating_), order_, arranged_);
  if (by_inner_products()) {
    for (Index i = 0; i < out.size(); ++i)
      out[layout_->by_slice[i]] = rows_[0].col(i).dot(slice_of(i));
    return;
  }
  const Vector sorted = evaluate_points(context_, arranged_, points_);
  for (Index i = 0; i < out.size(); ++i) out[layout_->by_slice[i]] = sorted[i];
}

void PointProduct::adjoint(const VectorIn& in, VectorOut out) {
  Vector sorted(in.size());
  for (Index i = 0; i < in.size(); ++i) sorted[i] = in[layout_->by_slice[i]];
  arranged_.setZero();
  if (by_inner_products()) {
    for (Index i = 0; i < in.size(); ++i) slice_of(i) += sorted[i] * rows_[0].col(i);
  } else {
    accumulate_points(context_, sorted, points_, arranged_);
  }
  Shape arranged_shape;
  Shape back(order_.size());
  for (Index k = 0; k < count(order_); ++k) {
    arranged_shape.push_back(tabulating_[order_[k]]->rows());
    back[order_[k]] = k;
  }
  permute_modes(arranged_, arranged_shape, back, table_);
  tabulation_.adjoint(table_, out);
}

}  // namespace smoothtucker
