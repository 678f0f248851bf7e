#include "linalg/conjugate_gradients.h"

#include <utility>

namespace smoothtucker {

ConjugateGradients::ConjugateGradients(Hessian hessian, const Vector& diagonal)
    : hessian_(std::move(hessian)),
      diagonal_(diagonal),
      solution_(Vector::Zero(diagonal.size())),
      image_(solution_) {}

void ConjugateGradients::start_from(const Vector& x) {
  solution_ = x;
  image_ = hessian_(x);
}

void ConjugateGradients::set_system(const Vector& right, double shift) {
  const bool same = right_.size() > 0 && shift == shift_ && right == right_;
  shift_ = shift;
  right_ = right;
  residual_ = right - image_ - shift * solution_;
  remaining_ = residual_.dot(preconditioned());
  if (!same) direction_ = preconditioned();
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
  const double before = std::exchange(remaining_, residual_.dot(preconditioned()));
  direction_ = preconditioned() + (remaining_ / before) * direction_;
  return true;
}

void ConjugateGradients::run(Executor& executor, double target, int most_steps) {
  for (int steps = 0; steps < most_steps && remaining_ > target; ++steps) {
    executor.throw_if_stopped();
    if (!step()) break;
  }
}

}  // namespace smoothtucker
