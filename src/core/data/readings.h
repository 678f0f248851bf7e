#ifndef SMOOTHTUCKER_DATA_READINGS_H
#define SMOOTHTUCKER_DATA_READINGS_H

#include "runtime/executor.h"
#include "runtime/types.h"

namespace smoothtucker {

// A tensor that is repeated along each mode where its extent is 1.
struct Repeated {
  const double* values;
  Shape shape;
};

struct Units {
  Repeated center;
  Repeated scale;
  Repeated lower;
  Repeated upper;
};

// Replaces each value by center + scale * value, clamped to the bounds, in one pass over memory.
void restore_units(Executor& executor, const Units& units, const Shape& shape, VectorOut values);

// Values, NaN where missing, each less `center` and then divided by `scale`. There is one for each
// cell of the grid or, if `points` has a column per mode, for each of its rows of levels (from 1).
struct Readings {
  Shape shape;
  Eigen::Map<const Eigen::MatrixXi> points;
  const double* values;
  const double* weights;  // null if they are all 1
  Repeated center;
  Repeated scale;
};

// One row for each cell of a tensor of shape `levels`, which is repeated over the array: the number
// of observations, their weight, their mean, and their mean square about it.
Matrix level_moments(const Readings& readings, const Shape& levels);

// The levels of a mode at which every cell is NaN. Most show a value within their first few cells,
// so little is read.
std::vector<Index> empty_levels(const double* values, const Shape& shape, Index mode);

// Writes every reading's value and weight, with zeros where it is missing.
void standardise(const Readings& readings, VectorOut values, VectorOut weights);

}  // namespace smoothtucker

#endif
