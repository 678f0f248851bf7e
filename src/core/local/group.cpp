#include "local/group.h"

#include <algorithm>

namespace smoothtucker {

namespace {

void multiply_by(const double* column, const int* places, Index n, double* product) {
  for (Index i = 0; i < n; ++i) product[i] *= column[places[i]];
}

}  // namespace

// A constant kernel must be 1, and gets no table.
GroupCovariance::GroupCovariance(const Process& process, const Sample& sample, const Shape& members)
    : process_(process),
      levels_(process.coords.size()),
      places_(levels_.size()),
      tables_(process.terms.size()) {
  for (Index k = 0; k < count(levels_); ++k) {
    Shape& index = levels_[k].index;
    for (const Index member : members) index.push_back(sample.levels(member, k));
    std::sort(index.begin(), index.end());
    index.erase(std::unique(index.begin(), index.end()), index.end());
    levels_[k].coords =
        Matrix::NullaryExpr(count(index), process.coords[k].cols(),
                            [&](Index i, Index j) { return process.coords[k](index[i], j); });
    for (const Index member : members) {
      places_[k].push_back(static_cast<int>(
          std::lower_bound(index.begin(), index.end(), sample.levels(member, k)) - index.begin()));
    }
    for (Index term = 1; term < count(tables_); ++term) {
      const Kernel& kernel = process.terms[term][k];
      tables_[term].push_back(kernel.is_constant() ? Matrix() : covariances(kernel, levels_[k]));
    }
  }
}

Matrix GroupCovariance::lower_triangle() const {
  Matrix lower = Matrix::Zero(count(places_[0]), count(places_[0]));
  Vector product(lower.rows());
  for (Index term = 1; term < count(tables_); ++term) {
    for (Index j = 0; j < lower.cols(); ++j) {
      const Index n = lower.rows() - j;
      product.head(n).setOnes();
      for (Index k = 0; k < count(levels_); ++k) {
        if (tables_[term][k].size() > 0)
          multiply_by(column(term, k, j), &places_[k][j], n, product.data());
      }
      lower.col(j).tail(n) += product.head(n);
    }
  }
  return lower;
}

void GroupCovariance::add_term_gradient(Index term, const Matrix& weights, Term& gradient) const {
  const std::vector<Matrix>& tables = tables_[term];
  Vector product(weights.rows());
  for (Index k = 0; k < count(tables); ++k) {
    if (tables[k].size() == 0) continue;
    Matrix by_levels = Matrix::Zero(tables[k].rows(), tables[k].cols());
    for (Index j = 0; j < weights.cols(); ++j) {
      const Index n = weights.rows() - j;
      product.head(n) = weights.col(j).tail(n);
      for (Index other = 0; other < count(tables); ++other) {
        if (other != k && tables[other].size() > 0)
          multiply_by(column(term, other, j), &places_[other][j], n, product.data());
      }
      double* sums = &by_levels(0, places_[k][j]);
      const int* places = &places_[k][j];
      for (Index i = 0; i < n; ++i) sums[places[i]] += product[i];
    }
    add_gradient(process_.terms[term][k], levels_[k], by_levels, gradient[k]);
  }
}

}  // namespace smoothtucker
