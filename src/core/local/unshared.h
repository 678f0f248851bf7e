#ifndef SMOOTHTUCKER_LOCAL_UNSHARED_H
#define SMOOTHTUCKER_LOCAL_UNSHARED_H

#include "local/process.h"

namespace smoothtucker {

// Noise and a loading that only one level has explain the data equally well, and the likelihood may
// pick either. This is the variance, by observation, that is therefore taken back from the loadings
// as noise. It changes the field at the observations alone.
//
// Along a mode with loadings, let S be the covariance of all that is white in the other modes. A
// level has the noise d and the variance u = 1 / (S^-1)_jj that the other levels cannot predict. Of
// the excess u - d, the share 1 - d / u is taken: nearly none for a loading that many levels share,
// and all for one that none do.
Vector unshared_variance(const Context& context, const Process& process, const Sample& sample);

}  // namespace smoothtucker

#endif
