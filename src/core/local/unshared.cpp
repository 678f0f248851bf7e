#include "local/unshared.h"

#include <algorithm>
#include <map>

#include "linalg/decompositions.h"

namespace smoothtucker {

namespace {

// By term, the product of the other modes' own variances at an observation.
std::vector<double> white_across(const Process& process, const Sample& sample, Index mode,
                                 Index i) {
  std::vector<double> variances;
  for (const Term& term : process.terms) {
    double variance = 1;
    for (Index k = 0; k < count(term); ++k) {
      if (k != mode) variance *= term[k].own_at(sample.levels(i, k));
    }
    variances.push_back(variance);
  }
  return variances;
}

Vector by_level(const Context& context, const Process& process, Index mode,
                const std::vector<double>& across) {
  const Index extent = process.coords[mode].rows();
  Matrix covariance = Matrix::Zero(extent, extent);
  Vector noise = Vector::Constant(extent, Sample::kLeastNoise);
  for (Index t = 0; t < count(across); ++t) {
    const Kernel& kernel = process.terms[t][mode];
    covariance.array() += across[t] * kernel.constant;
    if (kernel.loadings.cols() > 0) covariance += across[t] * gram(context, kernel.loadings);
    for (Index j = 0; j < extent; ++j) noise[j] += across[t] * kernel.own_at(j);
  }
  covariance.diagonal() += noise;
  const Vector unique = invert_positive(context, covariance).diagonal().cwiseInverse();
  return (unique - noise).cwiseAbs2().cwiseQuotient(unique);
}

}  // namespace

Vector unshared_variance(const Context& context, const Process& process, const Sample& sample) {
  Vector taken = Vector::Zero(sample.size());
  for (Index mode = 0; mode < count(process.coords); ++mode) {
    const auto has_loadings = [mode](const Term& term) { return term[mode].loadings.cols() > 0; };
    if (std::none_of(process.terms.begin(), process.terms.end(), has_loadings)) continue;
    std::map<std::vector<double>, Vector> known;
    for (Index i = 0; i < sample.size(); ++i) {
      const auto [entry, is_new] = known.try_emplace(white_across(process, sample, mode, i));
      if (is_new) entry->second = by_level(context, process, mode, entry->first);
      taken[i] = std::max(taken[i], entry->second[sample.levels(i, mode)]);
    }
  }
  return taken;
}

}  // namespace smoothtucker
