#ifndef SMOOTHTUCKER_ANDERSON_H
#define SMOOTHTUCKER_ANDERSON_H

#include "executor.h"

namespace smoothtucker {

// Anderson acceleration of the iteration s <- s + g(s): take the combination of the last few steps
// whose residuals g would cancel best. The history holds differences only, which shrink as the
// iteration converges, so single precision costs no accuracy and halves the memory traffic.
class Anderson {
 public:
  Anderson(Executor& executor, Index size);

  // Forgets the history, as is needed whenever g itself changes.
  void restart() { steps_ = 0; }

  // Moves `s` on, given the residual g(s) and its norm-defining copy `weighted`.
  void advance(Vector& s, const Vector& g, const Eigen::VectorXf& weighted);

  // Undoes the last extrapolation, leaving the plain step, and restarts.
  void retreat(Vector& s);

  bool extrapolated() const { return steps_ > 1; }

  static constexpr Index kMemory = 5;

 private:
  Eigen::VectorXf mixture(const Eigen::VectorXf& weighted);

  Executor& executor_;
  Eigen::MatrixXf residual_changes_;
  Eigen::MatrixXf image_changes_;  // of s + g
  Eigen::VectorXf last_residual_;
  Eigen::VectorXf correction_;  // what the last step subtracted from s + g
  Matrix inner_;
  Index steps_ = 0;
};

}  // namespace smoothtucker

#endif
