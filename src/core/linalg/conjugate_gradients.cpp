#include "linalg/conjugate_gradients.h"

#include <utility>

namespace smoothtucker {

ConjugateGradients::ConjugateGradients(Hessian hessian, Preconditioner preconditioner, Index size)
    : hessian_(std::move(hessian)),
      preconditioner_(std::move(preconditioner)),
      solution_(Vector::Zero(size)),
      image_(solution_) {}

ConjugateGradients::ConjugateGradients(Hessian hessian, const Vector& diagonal)
    : ConjugateGradients(
          std::move(hessian),
          [&diagonal](const Vector& residual, double shift) -> Vector {
            return residual.array() / (diagonal.array() + shift);
          },
          diagonal.size()) {}

void ConjugateGradients::start_from(const Vector& x) {
  solution_ = x;
  image_ = hessian_(x);
}

void ConjugateGradients::set_system(const Vector& right, double shift) {
  const bool same = right_.size() > 0 && shift == shift_ && right == right_;
  shift_ = shift;
  right_ = right;
  residual_ = right - image_ - shift * solution_;
  Vector steepest = preconditioner_(residual_, shift_);
  remaining_ = residual_.dot(steepest);
  if (!same) direction_ = std::move(steepest);
}

// False if the system has no curvature along the direction.
bool ConjugateGradients::step() {
  const Vector image = hessian_(direction_);
  const double curvature = direction_.dot(image) + shift_ * direction_.squaredNorm();
  if (!(curvature > 0)) return false;
  const double length = remaining_ / curvature;
  solution_ += length * direction_;
  image_ += length * image;
  residual_ -= length * (image + shift_ * direction_);
  const Vector steepest = preconditioner_(residual_, shift_);
  const double before = std::exchange(remaining_, residual_.dot(steepest));
  direction_ = steepest + (remaining_ / before) * direction_;
  return true;
}

void ConjugateGradients::run(Executor& executor, double target, int most_steps) {
  for (int steps = 0; steps < most_steps && remaining_ > target; ++steps) {
    executor.throw_if_stopped();
    if (!step()) break;
  }
}

}  // namespace smoothtucker
