#ifndef SMOOTHTUCKER_UNITS_H
#define SMOOTHTUCKER_UNITS_H

#include "executor.h"
#include "types.h"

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

}  // namespace smoothtucker

#endif
