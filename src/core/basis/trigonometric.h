#ifndef SMOOTHTUCKER_BASIS_TRIGONOMETRIC_H
#define SMOOTHTUCKER_BASIS_TRIGONOMETRIC_H

#include "runtime/types.h"

namespace smoothtucker {

// The first n cosines (columns) at the midpoints of n equal cells (rows). They are exactly
// orthogonal there, each with a mean square of 1.
Matrix midpoint_cosines(Index n);

}  // namespace smoothtucker

#endif
