// Matern's correlations between places on a plane. With the stretch a and the shear b of the
// kernel's metric, places that lie (x, y) apart have the distance |(a x + b y, y / a)|. Its
// contours are ellipses of any direction and of constant area. A third coordinate, as places on
// a globe have, adds to the distance as it is.
#ifndef SMOOTHTUCKER_LOCAL_PLANE_H
#define SMOOTHTUCKER_LOCAL_PLANE_H

#include "local/kernel.h"

namespace smoothtucker {

// Adds the Materns to `table`, above its diagonal.
void add_planar_covariances(const Kernel& kernel, const Matrix& coords, Matrix& table);

// `pairs` holds, above its diagonal, the sum of the weights on (i, j) and (j, i).
void add_planar_gradient(const Kernel& kernel, const Matrix& coords, const Matrix& pairs,
                         Kernel& gradient);

// The covariances of all the levels. If `coords` are the cells of an image in their order, 1 apart,
// that is a convolution.
SharedMap planar_map(const Kernel& kernel, const Matrix& coords);

}  // namespace smoothtucker

#endif
