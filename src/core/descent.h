#ifndef SMOOTHTUCKER_DESCENT_H
#define SMOOTHTUCKER_DESCENT_H

#include "executor.h"

namespace smoothtucker {

// Conjugate gradients for (H + shift) x = b, preconditioned by a diagonal that is close to H.
class Descent {
 public:
  using Hessian = std::function<Vector(const Vector&)>;

  // Starts from x = 0. `curvature` must outlive it.
  Descent(Hessian hessian, const Vector& curvature);

  void start_from(const Vector& x);

  // Sets the system. While that stays the same, the descent carries on where it was.
  void aim(const Vector& right, double shift);

  // Takes steps until the slack is at most `target`.
  void run(Executor& executor, double target, int most_steps);

  const Vector& solution() const { return solution_; }
  // The preconditioned square of the residual: about twice the objective still to be gained.
  double slack() const { return slack_; }

 private:
  bool step();
  auto preconditioned() const {
    return (residual_.array() / (curvature_.array() + shift_)).matrix();
  }

  Hessian hessian_;
  const Vector& curvature_;
  Vector solution_;
  Vector image_;  // H solution_
  double shift_ = 0;
  Vector right_;
  Vector residual_;
  Vector direction_;
  double slack_ = 0;
};

}  // namespace smoothtucker

#endif
