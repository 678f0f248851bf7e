#ifndef SMOOTHTUCKER_SOLVER_BLOCK_H
#define SMOOTHTUCKER_SOLVER_BLOCK_H

#include "runtime/lanes.h"
#include "runtime/memory.h"

namespace smoothtucker {

// One term f(A v) of the objective, split off by ADMM under the constraint z = A v. Its variable z
// and its multiplier step * (s - z) both follow from its state s. The next linear solve fits A v to
// the reflection 2 z - s, with weight `step`.
class Block {
 public:
  Block(Executor& executor, Index size)
      : s(evaluate_large(executor, Vector::Zero(size))), z(allocate(size)) {}
  virtual ~Block() = default;
  Block(Block&&) = default;

  Index size() const { return s.size(); }
  auto multiplier() const { return step * (s - z); }

  // z = argmin f(z) + step / 2 |z - s|^2
  virtual void prox() = 0;

  // Writes a piece of gain * (A v - z). A is the identity unless a block says otherwise.
  virtual void residual(const Vector& v, Piece piece, double gain, float* out) const {
    run_in_lanes(piece.length, [=, image = &v[piece.first], to = &z[piece.first]](Index i) {
      out[i] = static_cast<float>(gain * (image[i] - to[i]));
    });
  }

  double step = 1;
  Vector s;
  Vector z;
};

}  // namespace smoothtucker

#endif
