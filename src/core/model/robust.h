#ifndef SMOOTHTUCKER_MODEL_ROBUST_H
#define SMOOTHTUCKER_MODEL_ROBUST_H

#include "solver/solver.h"

namespace smoothtucker {

// A standard deviation about zero, from absolute values, that outliers cannot inflate.
double robust_deviation(Vector sizes);

// Huber's threshold for the residuals of a fit at the store's sites.
double huber_threshold(const Store& data, const Vector& fitted);

// The threshold that agrees with the residuals of the problem's own solution. Outliers inflate
// those of the squared loss, so it is lowered through a few rough fits.
double settle_huber_threshold(const Context& context, Problem problem, const Penalties& penalties);

}  // namespace smoothtucker

#endif
