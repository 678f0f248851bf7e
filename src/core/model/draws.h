#ifndef SMOOTHTUCKER_MODEL_DRAWS_H
#define SMOOTHTUCKER_MODEL_DRAWS_H

#include "solver/design.h"

namespace smoothtucker {

// A ridge fit is the posterior mean of a Gaussian model. With noise of variance 1, its coefficients
// have the posterior covariance (n H)^-1, where H = Gamma' diag(w) Gamma / n + 2 mu is the Hessian.
// This multiplies by a square root of that, so that independent normals become draws of their
// error.
class RidgePosterior {
 public:
  RidgePosterior(const Context& context, const Problem& problem, double mu);

  Index size() const { return scaling_.size(); }
  // The coefficients of the recipes' own functions.
  Vector error(const VectorIn& normals);

 private:
  Vector scaled_hessian_times(const Vector& v);

  const Context& context_;
  SharedStore data_;
  Design design_;
  double ridge_;
  Vector scaling_;  // the inverse root of H's diagonal
};

}  // namespace smoothtucker

#endif
