#include "local/unshared.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "linalg/decompositions.h"
#include "local/group.h"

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

// S is D + F F' for a few columns F, so that D (S^-1)_jj = 1 - |row j of Q|^2, where Q is an
// orthonormal basis of D^-1/2 F stacked on an identity.
Vector by_level(const Context& context, const Process& process, Index mode,
                const std::vector<double>& across) {
  const Index extent = process.coords[mode].rows();
  Matrix root(extent, 0);
  Vector noise = Vector::Constant(extent, Sample::kLeastNoise);
  for (Index t = 0; t < count(across); ++t) {
    const Kernel& kernel = process.terms[t][mode];
    const Index added = 1 + kernel.loadings.cols();
    root.conservativeResize(extent, root.cols() + added);
    root.col(root.cols() - added).setConstant(std::sqrt(across[t] * kernel.constant));
    root.rightCols(added - 1) = std::sqrt(across[t]) * kernel.loadings;
    for (Index j = 0; j < extent; ++j) noise[j] += across[t] * kernel.own_at(j);
  }
  Matrix stacked = Matrix::Zero(extent + root.cols(), root.cols());
  stacked.topRows(extent) = noise.cwiseSqrt().cwiseInverse().asDiagonal() * root;
  stacked.bottomRows(root.cols()).setIdentity();
  const Eigen::ArrayXd leverage =
      orthonormalise(context, stacked).topRows(extent).rowwise().squaredNorm();
  return noise.array() * leverage.square() / (1 - leverage).max(kAboveRounding);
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
