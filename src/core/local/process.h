#ifndef SMOOTHTUCKER_LOCAL_PROCESS_H
#define SMOOTHTUCKER_LOCAL_PROCESS_H

#include "local/kernel.h"

namespace smoothtucker {

// The covariance of two cells is the product of one kernel for each mode.
using Term = std::vector<Kernel>;

// A Gaussian process on a grid: a sum of independent terms. The first is the noise, whose kernels
// have only their own variances.
struct Process {
  std::vector<Matrix> coords;  // by mode, a row for each level. Along a line they ascend
  std::vector<Term> terms;
};

// Observations of it. The noise variance of each is divided by its weight.
struct Sample {
  Eigen::Map<const Eigen::MatrixXi> levels;  // a row each and a column per mode, counted from 0
  VectorView values;
  VectorView weights;

  Index size() const { return levels.rows(); }
  // The product over the modes of the term's own variances at an observation.
  double own_variance(const Term& term, Index i) const {
    double variance = 1;
    for (Index k = 0; k < count(term); ++k) variance *= term[k].own_at(levels(i, k));
    return variance;
  }
  // What the terms other than the noise have that is white in every mode, and so is noise too.
  double white(const Process& process, Index i) const {
    double variance = 0;
    for (Index t = 1; t < count(process.terms); ++t) variance += own_variance(process.terms[t], i);
    return variance;
  }
  // Exact data would otherwise drive it to where rounding decides the fit. Values are of order 1.
  static constexpr double kLeastNoise = 1e-8;
  double noise(const Process& process, Index i) const {
    return kLeastNoise + own_variance(process.terms[0], i) / weights[i];
  }
};

}  // namespace smoothtucker

#endif
