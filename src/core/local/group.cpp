#include "local/group.h"

#include <algorithm>
#include <utility>

namespace smoothtucker {

GroupCovariance::Mode GroupCovariance::mode_of(const Matrix& coords, Shape levels) {
  Mode mode{{levels, {}}, {}, {}};
  Shape& index = mode.levels.index;
  std::sort(index.begin(), index.end());
  index.erase(std::unique(index.begin(), index.end()), index.end());
  mode.levels.coords = Matrix::NullaryExpr(count(index), coords.cols(),
                                           [&](Index i, Index j) { return coords(index[i], j); });
  std::vector<bool> seen(index.size());
  for (Index i = 0; i < count(levels); ++i) {
    levels[i] = std::lower_bound(index.begin(), index.end(), levels[i]) - index.begin();
    if (!seen[levels[i]]) mode.firsts.push_back(i);
    seen[levels[i]] = true;
  }
  levels.resize(in_whole_strips(count(levels)));
  mode.places = std::move(levels);
  return mode;
}

void GroupCovariance::add_factors(Index term) {
  Shape varying;
  for (Index k = 0; k < count(modes_); ++k) {
    if (!process_.terms[term][k].is_constant()) varying.push_back(k);
  }
  for (const Product& product : products_) {
    if (product.last == product.first + 1 && varying == Shape{factors_[product.first].mode}) {
      factors_[product.first].terms.push_back(term);
      return;
    }
  }
  products_.push_back({count(factors_), count(factors_) + count(varying)});
  for (const Index k : varying) factors_.push_back({{term}, k, {}, 0});
}

GroupCovariance::GroupCovariance(const Process& process, const Sample& sample, const Shape& members)
    : process_(process), size_(count(members)) {
  for (Index k = 0; k < count(process.coords); ++k) {
    Shape levels(size_);
    for (Index i = 0; i < size_; ++i) levels[i] = sample.levels(members[i], k);
    modes_.push_back(mode_of(process.coords[k], std::move(levels)));
  }
  for (Index term = 1; term < count(process.terms); ++term) add_factors(term);
  for (Factor& factor : factors_) {
    const Levels& levels = modes_[factor.mode].levels;
    Matrix upper = Matrix::Zero(count(levels.index), count(levels.index));
    for (const Index term : factor.terms)
      add_covariances(process.terms[term][factor.mode], levels, upper);
    factor.table = upper.selfadjointView<Eigen::Upper>();
    factor.first = std::exchange(width_, width_ + upper.cols());
  }
  offsets_ = Eigen::MatrixXi::NullaryExpr(count(factors_), size_, [&](Index f, Index i) {
    return static_cast<int>(kStrip * (factors_[f].first + modes_[factors_[f].mode].places[i]));
  });
}

// Calls visit(factor, level, places) for each level that the lower triangle has in this strip, with
// the places of the strip's members.
template <typename Visit>
void GroupCovariance::for_each_entry(Index row, const Visit& visit) const {
  for (Index f = 0; f < count(factors_); ++f) {
    const Mode& mode = modes_[factors_[f].mode];
    for (const Index member : mode.firsts) {
      if (member >= row + kStrip) break;
      visit(f, mode.places[member], &mode.places[row]);
    }
  }
}

void GroupCovariance::fill_strips(Index row, Matrix& strips) const {
  for_each_entry(row, [&](Index f, Index level, const Index* places) {
    const double* column = &factors_[f].table(0, level);
    double* strip = &strips(0, factors_[f].first + level);
    across_strip([=](Index i) { strip[i] = column[places[i]]; });
  });
}

inline Strip GroupCovariance::multiply(Product product, Index skipped, const Matrix& strips,
                                       Index j) const {
  Strip result;
  across_strip([&](Index i) { result[i] = 1; });
  for (Index f = product.first; f < product.last; ++f) {
    if (f == skipped) continue;
    across_strip([&, by = strips.data() + offsets_(f, j)](Index i) { result[i] *= by[i]; });
  }
  return result;
}

void GroupCovariance::add_values(Index row, const Matrix& strips, Matrix& lower) const {
  in_lanes([&, columns = std::min(row + kStrip, size_)] {
    for (const Product product : products_) {
      for (Index j = 0; j < columns; ++j) {
        const Strip values = multiply(product, product.last, strips, j);
        across_strip([&, out = &lower(row, j)](Index i) { out[i] += values[i]; });
      }
    }
  });
}

Matrix GroupCovariance::lower_triangle() const {
  Matrix lower = Matrix::Zero(in_whole_strips(size_), size_);
  Matrix strips(kStrip, width_);
  for (Index row = 0; row < size_; row += kStrip) {
    fill_strips(row, strips);
    add_values(row, strips, lower);
  }
  return lower.topRows(size_);
}

// The derivative by one factor is the weight times the product's other factors.
void GroupCovariance::add_slopes(Index row, const Matrix& strips, const Matrix& weights,
                                 Matrix& slopes) const {
  in_lanes([&, columns = std::min(row + kStrip, size_)] {
    for (const Product product : products_) {
      for (Index f = product.first; f < product.last; ++f) {
        for (Index j = 0; j < columns; ++j) {
          const Strip others = multiply(product, f, strips, j);
          across_strip([&, out = slopes.data() + offsets_(f, j),
                        weight = &weights(row, j)](Index i) { out[i] += weight[i] * others[i]; });
        }
      }
    }
  });
}

void GroupCovariance::add_gradients(const Matrix& weights, std::vector<Term>& gradient) const {
  Matrix padded = Matrix::Zero(in_whole_strips(size_), size_);
  for (Index j = 0; j < size_; ++j)
    padded.col(j).segment(j, size_ - j) = weights.col(j).tail(size_ - j);
  std::vector<Matrix> by_levels;
  for (const Factor& factor : factors_)
    by_levels.emplace_back(Matrix::Zero(factor.table.rows(), factor.table.cols()));
  Matrix strips(kStrip, width_);
  Matrix slopes = Matrix::Zero(kStrip, width_);
  for (Index row = 0; row < size_; row += kStrip) {
    fill_strips(row, strips);
    add_slopes(row, strips, padded, slopes);
    for_each_entry(row, [&](Index f, Index level, const Index* places) {
      double* column = &by_levels[f](0, level);
      double* strip = &slopes(0, factors_[f].first + level);
      for (Index i = 0; i < kStrip; ++i) column[places[i]] += std::exchange(strip[i], 0);
    });
  }
  for (Index f = 0; f < count(factors_); ++f) {
    const Index mode = factors_[f].mode;
    const Matrix pairs = by_levels[f] + by_levels[f].transpose();
    for (const Index term : factors_[f].terms)
      add_gradient(process_.terms[term][mode], modes_[mode].levels, pairs, gradient[term][mode]);
  }
}

}  // namespace smoothtucker
