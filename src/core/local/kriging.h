#ifndef SMOOTHTUCKER_LOCAL_KRIGING_H
#define SMOOTHTUCKER_LOCAL_KRIGING_H

#include "local/likelihood.h"

namespace smoothtucker {

struct Kriging {
  Vector field;  // the posterior mean on the whole grid, without whatever is white in every mode
  Vector dual;   // alpha, by observation
  double gap;    // relative
  Index iterations;
};

struct KrigingAccuracy {
  double tolerance;
  Index max_iterations;
  // Otherwise it stops on an estimate of the dual's excess, which bounds the error in the gaps.
  bool certified;
};

// With K the covariance of the signal and D that of the noise, the posterior mean f minimises
// (y - f)' D^-1 (y - f) + f' K^-1 f. It is K alpha, where (K + D) alpha = y. For any alpha with the
// residual r in that system, the duality gap is r' D^-1 r. Conjugate gradients find alpha, and the
// conditionals precondition them.
Kriging krige(const Context& context, const Process& process, const Sample& sample,
              const std::vector<Conditional>& groups, const KrigingAccuracy& accuracy);

// K alpha at every row of the sample. With alpha 0 at some rows, that is the posterior mean there.
Vector signal_times(const Context& context, const Process& process, const Sample& sample,
                    const Vector& alpha);

}  // namespace smoothtucker

#endif
