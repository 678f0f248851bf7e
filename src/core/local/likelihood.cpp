#include "local/likelihood.h"

#include "linalg/decompositions.h"

namespace smoothtucker {

namespace {

std::vector<Term> zeros_like(std::vector<Term> terms) {
  for (Term& term : terms) {
    for (Kernel& kernel : term) kernel = kernel.zero();
  }
  return terms;
}

}  // namespace

FactoredGroup::FactoredGroup(const Context& context, const Process& process, const Sample& sample,
                             const Conditional& group)
    : context_(context),
      process_(process),
      sample_(sample),
      group_(group),
      covariance_(process, sample, group.members),
      factor_(covariance_.lower_triangle()) {
  const Index n = count(group.members);
  for (Index i = 0; i < n; ++i) factor_(i, i) += sample.noise(process, group.members[i]);
  factor_.diagonal() *= 1 + kAboveRounding;
  factor_ = cholesky(context, std::move(factor_));
  whitening_ = Matrix::Identity(n, n).rightCols(group.targets());
  solve_transposed_lower(context, factor_, whitening_);
}

Vector FactoredGroup::values() const {
  return Vector::NullaryExpr(count(group_.members),
                             [&](Index i) { return sample_.values[group_.members[i]]; });
}

double FactoredGroup::deviance() const {
  return (whitening_.transpose() * values()).squaredNorm() +
         2 * factor_.diagonal().tail(group_.targets()).array().log().sum();
}

// The deviance of all the members has the derivative K^-1 - a a' by their covariance K, where
// a = K^-1 y. Less that of the given ones, with U the whitening, this is U U' - v v' - g v' - v g',
// where v = U U' y and g = a - v.
void FactoredGroup::add_deviance_gradient(std::vector<Term>& gradient) const {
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
  covariance_.add_gradients(weights, gradient);
  for (Index k = 0; k < count(process_.coords); ++k) {
    const Kernel& noise = process_.terms[0][k];
    for (Index i = 0; i < count(members); ++i) {
      const Index level = noise.own.size() > 1 ? sample_.levels(members[i], k) : 0;
      gradient[0][k].own[level] += weights(i, i) *
                                   (sample_.noise(process_, members[i]) - Sample::kLeastNoise) /
                                   noise.own[level];
    }
  }
}

ProcessDeviance deviance(const Context& context, const Process& process, const Sample& sample,
                         const std::vector<Conditional>& groups, bool with_gradient) {
  const ProcessDeviance zero{0, zeros_like(process.terms)};
  std::vector<ProcessDeviance> parts(groups.size(), zero);
  context.executor.for_each(count(groups), [&](Index g) {
    const FactoredGroup group(context, process, sample, groups[g]);
    parts[g].value = group.deviance();
    if (with_gradient) group.add_deviance_gradient(parts[g].gradient);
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
