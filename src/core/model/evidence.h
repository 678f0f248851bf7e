// A ridge fit is the posterior mean of a Gaussian model: coefficients of variance `amplitude`, and
// noise of variance `noise`. The model's marginal likelihood is stationary when the fitted
// coefficients are as large, in every direction, as the model expects them to be. Comparing the two
// therefore says how to change the bases, without holding anything out.
#ifndef SMOOTHTUCKER_MODEL_EVIDENCE_H
#define SMOOTHTUCKER_MODEL_EVIDENCE_H

#include "solver/solver.h"

namespace smoothtucker {

// Along one mode, in units of the amplitude and in the design's rotated coordinates.
struct ModeEvidence {
  Matrix observed;     // the Gram matrix of the fitted coefficients
  Vector expected;     // its expectation, which is diagonal: degrees of freedom by direction
  Vector information;  // Fisher's, about the logarithm of each direction's variance
  std::optional<Matrix> rotation;

  // Diagonals, for the functions of the basis before rotation.
  Vector observed_by_function(const Context& context) const;
  Vector by_function(const Vector& diagonal) const;
};

struct RidgeFit {
  std::shared_ptr<const Estimate> estimate;
  double mu;
  double squares;  // the weighted sum of the squared residuals
};

class Evidence {
 public:
  Evidence(Executor& executor, const Store& data, const DataTerm& term, RidgeFit fit);

  double amplitude() const { return amplitude_; }
  double noise() const { return noise_; }
  double degrees_of_freedom() const { return total_freedom_; }
  // Minus twice the log marginal likelihood per observation, up to a constant.
  double deviance() const { return deviance_; }

  // The likelihood counts every fibre alike. With `by_energy`, strong fibres count for more, as
  // they do in the squared error of a slice that is missing altogether.
  ModeEvidence along(const Context& context, Index mode, bool by_energy) const;

 private:
  std::shared_ptr<const Estimate> estimate_;
  Vector freedom_;  // of each coefficient: the share of it that the data determine
  double total_freedom_;
  double amplitude_;
  double noise_;
  double deviance_;
};

}  // namespace smoothtucker

#endif
