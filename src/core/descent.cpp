#include "descent.h"

#include <utility>

namespace smoothtucker {

Descent::Descent(Hessian hessian, const Vector& curvature)
    : hessian_(std::move(hessian)),
      curvature_(curvature),
      solution_(Vector::Zero(curvature.size())),
      image_(solution_) {}

void Descent::start_from(const Vector& x) {
  solution_ = x;
  image_ = hessian_(x);
}

void Descent::aim(const Vector& right, double shift) {
  const bool same = right_.size() > 0 && shift == shift_ && right == right_;
  shift_ = shift;
  right_ = right;
  residual_ = right - image_ - shift * solution_;
  slack_ = residual_.dot(preconditioned());
  if (!same) direction_ = preconditioned();
}

// False if the system has no curvature left to go by.
bool Descent::step() {
  const Vector turned = hessian_(direction_);
  const double stiffness = direction_.dot(turned) + shift_ * direction_.squaredNorm();
  if (!(stiffness > 0)) return false;
  const double length = slack_ / stiffness;
  solution_ += length * direction_;
  image_ += length * turned;
  residual_ -= length * (turned + shift_ * direction_);
  const double before = std::exchange(slack_, residual_.dot(preconditioned()));
  direction_ = preconditioned() + (slack_ / before) * direction_;
  return true;
}

void Descent::run(Executor& executor, double target, int most_steps) {
  for (int steps = 0; steps < most_steps && slack_ > target; ++steps) {
    executor.throw_if_stopped();
    if (!step()) break;
  }
}

}  // namespace smoothtucker
