#ifndef SMOOTHTUCKER_BLOCK_H
#define SMOOTHTUCKER_BLOCK_H

#include "types.h"

namespace smoothtucker {

// One term f(A v) of the objective, split off by ADMM under the constraint z = A v.
class Block {
 public:
  virtual ~Block() = default;

  // The length of z.
  virtual Index size() const = 0;
  // Whether A is the identity, so that apply() and adjoint() would only copy.
  virtual bool is_identity() const { return false; }
  virtual void apply(const VectorIn& v, VectorOut out) = 0;
  virtual void adjoint(const VectorIn& in, VectorOut v) = 0;
  // z = argmin f(z) + step / 2 |z - s|^2
  virtual void prox(const VectorIn& s, VectorOut z) = 0;

  double step = 1;
  // A' (2 z - s): where this block pulls v in the next linear solve.
  Vector pull;
};

}  // namespace smoothtucker

#endif
