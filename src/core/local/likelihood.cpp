#include "local/likelihood.h"

#include "linalg/decompositions.h"
#include "runtime/lanes.h"

namespace smoothtucker {

namespace {

std::vector<Term> zeros_like(std::vector<Term> terms) {
  for (Term& term : terms) {
    for (Kernel& kernel : term) kernel = kernel.zero();
  }
  return terms;
}

void multiply_by(const double* column, const int* places, Index n, double* product) {
  for (Index i = 0; i < n; ++i) product[i] *= column[places[i]];
}

}  // namespace

FactoredGroup::FactoredGroup(const Context& context, const Process& process, const Sample& sample,
                             const Conditional& group)
    : context_(context),
      process_(process),
      sample_(sample),
      group_(group),
      levels_(process.coords.size()),
      places_(levels_.size()),
      tables_(process.terms.size()) {
  const Index n = count(group.members);
  for (Index k = 0; k < count(levels_); ++k) {
    Shape& index = levels_[k].index;
    for (const Index member : group.members) index.push_back(sample.levels(member, k));
    std::sort(index.begin(), index.end());
    index.erase(std::unique(index.begin(), index.end()), index.end());
    levels_[k].coords =
        Vector::NullaryExpr(count(index), [&](Index i) { return process.coords[k][index[i]]; });
    for (const Index member : group.members) {
      places_[k].push_back(static_cast<int>(
          std::lower_bound(index.begin(), index.end(), sample.levels(member, k)) - index.begin()));
    }
  }
  factor_.setZero(n, n);
  for (Index i = 0; i < n; ++i) factor_(i, i) = sample.noise(process, group.members[i]);
  for (Index term = 1; term < count(process.terms); ++term) add_term(term);
  constexpr double kAboveRounding = 1e-10;  // of the sums that make up the covariances
  factor_.diagonal() *= 1 + kAboveRounding;
  factor_ = cholesky(context, std::move(factor_));
  whitening_ = Matrix::Identity(n, n).rightCols(group.targets());
  solve_transposed_lower(context, factor_, whitening_);
}

// A constant kernel must be 1, and gets no table. Only the lower triangle is formed.
void FactoredGroup::add_term(Index term) {
  const Term& kernels = process_.terms[term];
  for (Index k = 0; k < count(kernels); ++k) {
    tables_[term].push_back(kernels[k].is_constant() ? Matrix()
                                                     : covariances(kernels[k], levels_[k]));
  }
  Vector product(factor_.rows());
  for (Index j = 0; j < factor_.cols(); ++j) {
    const Index n = factor_.rows() - j;
    product.head(n).setOnes();
    for (Index k = 0; k < count(kernels); ++k) {
      if (tables_[term][k].size() > 0)
        multiply_by(column(term, k, j), &places_[k][j], n, product.data());
    }
    factor_.col(j).tail(n) += product.head(n);
  }
}

void FactoredGroup::add_term_gradient(Index term, const Matrix& weights, Term& gradient) const {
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

Vector FactoredGroup::values() const {
  return Vector::NullaryExpr(count(group_.members),
                             [&](Index i) { return sample_.values[group_.members[i]]; });
}

Vector FactoredGroup::misses() const {
  return factor_.bottomRightCorner(group_.targets(), group_.targets()) *
         (whitening_.transpose() * values());
}

// The deviance of all the members has the derivative K^-1 - a a' by their covariance K, where
// a = K^-1 y. Less that of the given ones, with U the whitening, this is U U' - v v' - g v' - v g',
// where v = U U' y and g = a - v.
double FactoredGroup::deviance(std::vector<Term>& gradient) const {
  const Shape& members = group_.members;
  const Vector y = values();
  const Vector innovations = whitening_.transpose() * y;
  const Vector v = whitening_ * innovations;
  const auto lower = factor_.triangularView<Eigen::Lower>();
  const Vector a = lower.transpose().solve(lower.solve(y));
  // Each pair is visited once, from the lower triangle.
  Matrix weights = gram_triangle(context_, whitening_);
  for (Index j = 0; j < weights.cols(); ++j) {
    const Index n = weights.rows() - j;
    auto pairs = weights.col(j).tail(n);
    pairs = 2 * (pairs - v[j] * a.tail(n) - (a[j] - v[j]) * v.tail(n));
    pairs[0] /= 2;
  }
  for (Index term = 1; term < count(process_.terms); ++term)
    add_term_gradient(term, weights, gradient[term]);
  for (Index k = 0; k < count(levels_); ++k) {
    const Kernel& noise = process_.terms[0][k];
    for (Index i = 0; i < count(members); ++i) {
      const Index level = noise.own.size() > 1 ? sample_.levels(members[i], k) : 0;
      gradient[0][k].own[level] += weights(i, i) *
                                   (sample_.noise(process_, members[i]) - Sample::kLeastNoise) /
                                   noise.own[level];
    }
  }
  return innovations.squaredNorm() +
         2 * factor_.diagonal().tail(group_.targets()).array().log().sum();
}

Vector conditional_misses(const Context& context, const Process& process, const Sample& sample,
                          const std::vector<Conditional>& groups) {
  Vector misses = Vector::Constant(sample.size(), std::numeric_limits<double>::quiet_NaN());
  context.executor.for_each(count(groups), [&](Index g) {
    const Conditional& group = groups[g];
    const Vector own = FactoredGroup(context, process, sample, group).misses();
    for (Index i = 0; i < own.size(); ++i) misses[group.members[group.given + i]] = own[i];
  });
  return misses;
}

ProcessDeviance deviance(const Context& context, const Process& process, const Sample& sample,
                         const std::vector<Conditional>& groups) {
  const ProcessDeviance zero{0, zeros_like(process.terms)};
  std::vector<ProcessDeviance> parts(groups.size(), zero);
  context.executor.for_each(count(groups), [&](Index g) {
    parts[g].value = FactoredGroup(context, process, sample, groups[g]).deviance(parts[g].gradient);
  });
  ProcessDeviance total = zero;
  for (const ProcessDeviance& part : parts) {
    total.value += part.value;
    for (Index t = 0; t < count(total.gradient); ++t) {
      for (Index k = 0; k < count(total.gradient[t]); ++k)
        total.gradient[t][k] += part.gradient[t][k];
    }
  }
  return total;
}

}  // namespace smoothtucker
