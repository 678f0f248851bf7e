// The one pass over the observations of a grid: weighted sums of products of one function per mode.
#ifndef SMOOTHTUCKER_DATA_MOMENTS_H
#define SMOOTHTUCKER_DATA_MOMENTS_H

#include "linalg/mode_product.h"

namespace smoothtucker {

struct GridCells {
  Shape shape;
  const double* values;   // NaN where nothing was observed
  const double* weights;  // null if they are all 1
  double origin;          // from which the values are measured
};

// The count of the observations, and the sum of w y.
Eigen::Vector2d grid_totals(Executor& executor, const GridCells& cells);

// The tensor of w y^power, multiplied along each mode by its map, which is
// a matrix or the identity. It is
// formed a slab at a time, so scratch memory does not grow with the grid.
Vector grid_moments(const Context& context, const GridCells& cells, const Maps& maps, int power);

}  // namespace smoothtucker

#endif
