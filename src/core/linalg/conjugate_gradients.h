#ifndef SMOOTHTUCKER_LINALG_CONJUGATE_GRADIENTS_H
#define SMOOTHTUCKER_LINALG_CONJUGATE_GRADIENTS_H

#include "runtime/executor.h"

namespace smoothtucker {

// Conjugate gradients for (H + shift) x = b, preconditioned by a diagonal that is close to H.
class ConjugateGradients {
 public:
  using Hessian = std::function<Vector(const Vector&)>;

  // Starts from x = 0. `diagonal` must outlive it.
  ConjugateGradients(Hessian hessian, const Vector& diagonal);

  void start_from(const Vector& x);

  // Sets the system. While that stays the same, the iteration carries on where it was.
  void set_system(const Vector& right, double shift);

  // Takes steps until remaining() is at most `target`.
  void run(Executor& executor, double target, int most_steps);

  const Vector& solution() const { return solution_; }
  // The preconditioned square of the residual: about twice the objective still to be gained.
  double remaining() const { return remaining_; }

 private:
  bool step();
  auto preconditioned() const {
    return (residual_.array() / (diagonal_.array() + shift_)).matrix();
  }

  Hessian hessian_;
  const Vector& diagonal_;
  Vector solution_;
  Vector image_;  // H solution_
  double shift_ = 0;
  Vector right_;
  Vector residual_;
  Vector direction_;
  double remaining_ = 0;
};

}  // namespace smoothtucker

#endif
