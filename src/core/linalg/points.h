#ifndef SMOOTHTUCKER_LINALG_POINTS_H
#define SMOOTHTUCKER_LINALG_POINTS_H

#include "linalg/products.h"

namespace smoothtucker {

// Points at which to evaluate a Tucker model. The core's first modes are multiplied by each
// point's own row of a factor. The remaining modes, flattened, number the slices of the core, and
// a point uses just one of those.
struct Points {
  std::vector<MatrixView> factors;  // at least one, each with a row per point
  std::vector<Index> slices;        // neighbours that share a slice share a matrix product
};

// The model's value at each point, in scratch memory that does not grow with their number.
Vector evaluate_points(const Context& context, const VectorIn& core, const Points& points);

// Its adjoint: the sum over the points of `terms` times the outer product of their rows.
void accumulate_points(const Context& context, const VectorIn& terms, const Points& points,
                       VectorOut core);

}  // namespace smoothtucker

#endif
