#include "local/group.h"

#include <algorithm>
#include <utility>

#include "runtime/lanes.h"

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

GroupCovariance::GroupCovariance(const Process& process, const Sample& sample, const Shape& members)
    : process_(process), size_(count(members)), term_starts_{0, 0} {
  for (Index k = 0; k < count(process.coords); ++k) {
    Shape levels(size_);
    for (Index i = 0; i < size_; ++i) levels[i] = sample.levels(members[i], k);
    modes_.push_back(mode_of(process.coords[k], std::move(levels)));
  }
  for (Index term = 1; term < count(process.terms); ++term) {
    for (Index k = 0; k < count(modes_); ++k) {
      const Kernel& kernel = process.terms[term][k];
      if (kernel.is_constant()) continue;
      factors_.push_back({term, k, covariances(kernel, modes_[k].levels), width_});
      width_ += factors_.back().table.cols();
    }
    term_starts_.push_back(count(factors_));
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

void GroupCovariance::add_term(Index term, Index row, const Matrix& strips, Matrix& lower) const {
  in_lanes([&, first = term_starts_[term], last = term_starts_[term + 1]] {
    for (Index j = 0; j < std::min(row + kStrip, size_); ++j) {
      Strip product;
      across_strip([&](Index i) { product[i] = 1; });
      for (Index f = first; f < last; ++f)
        across_strip([&, by = strips.data() + offsets_(f, j)](Index i) { product[i] *= by[i]; });
      across_strip([&, out = &lower(row, j)](Index i) { out[i] += product[i]; });
    }
  });
}

Matrix GroupCovariance::lower_triangle() const {
  Matrix lower = Matrix::Zero(in_whole_strips(size_), size_);
  Matrix strips(kStrip, width_);
  for (Index row = 0; row < size_; row += kStrip) {
    fill_strips(row, strips);
    for (Index term = 1; term < count(process_.terms); ++term) add_term(term, row, strips, lower);
  }
  return lower.topRows(size_);
}

// The derivative by one factor is the weight times the term's other factors.
void GroupCovariance::add_slopes(Index factor, Index row, const Matrix& strips,
                                 const Matrix& weights, Matrix& slopes) const {
  const Index term = factors_[factor].term;
  in_lanes([&, factor, first = term_starts_[term], last = term_starts_[term + 1]] {
    for (Index j = 0; j < std::min(row + kStrip, size_); ++j) {
      Strip product;
      across_strip([&](Index i) { product[i] = 1; });
      for (Index f = first; f < last; ++f) {
        if (f == factor) continue;
        across_strip([&, by = strips.data() + offsets_(f, j)](Index i) { product[i] *= by[i]; });
      }
      double* out = slopes.data() + offsets_(factor, j);
      across_strip([&, weight = &weights(row, j)](Index i) { out[i] += weight[i] * product[i]; });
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
    for (Index f = 0; f < count(factors_); ++f) add_slopes(f, row, strips, padded, slopes);
    for_each_entry(row, [&](Index f, Index level, const Index* places) {
      double* column = &by_levels[f](0, level);
      double* strip = &slopes(0, factors_[f].first + level);
      for (Index i = 0; i < kStrip; ++i) column[places[i]] += std::exchange(strip[i], 0);
    });
  }
  for (Index f = 0; f < count(factors_); ++f) {
    const Factor& factor = factors_[f];
    add_gradient(process_.terms[factor.term][factor.mode], modes_[factor.mode].levels, by_levels[f],
                 gradient[factor.term][factor.mode]);
  }
}

}  // namespace smoothtucker
