#ifndef SMOOTHTUCKER_LINALG_CONJUGATE_GRADIENTS_H
#define SMOOTHTUCKER_LINALG_CONJUGATE_GRADIENTS_H

#include "runtime/executor.h"

namespace smoothtucker {

// Conjugate gradients for (H + shift) x = b, where H is positive semi-definite.
class ConjugateGradients {
 public:
  using Hessian = std::function<Vector(const Vector&)>;

  // About (H + shift)^-1 residual.
  using Preconditioner = std::function<Vector(const Vector& residual, double shift)>;

  // Both start from x = 0. `diagonal`, which is close to H, must outlive it.
  ConjugateGradients(Hessian hessian, Preconditioner preconditioner, Index size);
  ConjugateGradients(Hessian hessian, const Vector& diagonal);

  void start_from(const Vector& x);

  // Sets the system. While that stays the same, the iteration carries on where it was.
  void set_system(const Vector& right, double shift);

  // Takes steps until remaining() is at most `target`.
  void run(Executor& executor, double target, int most_steps);

  const Vector& solution() const { return solution_; }
  const Vector& residual() const { return residual_; }
  // The preconditioned square of the residual: about twice the objective still to be gained.
  double remaining() const { return remaining_; }

 private:
  bool step();

  Hessian hessian_;
  Preconditioner preconditioner_;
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
