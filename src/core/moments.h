// The one pass over the observations of a grid: weighted sums of products of one function per mode.
#ifndef SMOOTHTUCKER_MOMENTS_H
#define SMOOTHTUCKER_MOMENTS_H

#include "tensor.h"

namespace smoothtucker {

struct GridCells {
  Shape shape;
  const double* values;   // NaN where nothing was observed
  const double* weights;  // null if they are all 1
  double origin;          // from which the values are measured
};

// The count of the observations, and the sums of w, w y and w y^2.
Eigen::Vector4d grid_totals(Executor& executor, const GridCells& cells);

// The tensor of w, or with `of_values` of w y, multiplied along each mode by its factor. It is
// formed a slab at a time, so scratch memory does not grow with the grid.
Vector grid_moments(const Context& context, const GridCells& cells, const Factors& factors,
                    bool of_values);

}  // namespace smoothtucker

#endif
