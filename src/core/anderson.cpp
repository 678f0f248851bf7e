#include "anderson.h"

#include "linalg.h"

namespace smoothtucker {

Anderson::Anderson(Executor& executor, Index size)
    : executor_(executor),
      residual_changes_(allocate<Eigen::MatrixXf>(size, kMemory)),
      image_changes_(allocate<Eigen::MatrixXf>(size, kMemory)),
      last_residual_(allocate<Eigen::VectorXf>(size)),
      correction_(allocate<Eigen::VectorXf>(size)),
      inner_(kMemory, kMemory) {}

// Records the newest change of the residual, and fits the residual by the recorded changes.
Eigen::VectorXf Anderson::mixture(const Eigen::VectorXf& weighted) {
  const Index used = std::min(steps_, kMemory);
  const Index slot = (steps_ - 1) % kMemory;
  const Matrix zero = Matrix::Zero(used, 2);
  const Matrix overlaps = executor_.sum_pieces(weighted.size(), zero, [&](Index i, Index n) {
    auto change = residual_changes_.col(slot).segment(i, n);
    change = weighted.segment(i, n) - last_residual_.segment(i, n);
    last_residual_.segment(i, n) = weighted.segment(i, n);
    Matrix part(used, 2);
    for (Index j = 0; j < used; ++j) {
      part(j, 0) = residual_changes_.col(j).segment(i, n).dot(change);
      part(j, 1) = residual_changes_.col(j).segment(i, n).dot(weighted.segment(i, n));
    }
    return part;
  });
  inner_.col(slot).head(used) = overlaps.col(0);
  inner_.row(slot).head(used) = overlaps.col(0).transpose();
  Matrix system = inner_.topLeftCorner(used, used);
  system.diagonal() = system.diagonal().array() * (1 + 1e-5) + 1e-30;
  return solve_positive(system, overlaps.col(1)).cast<float>();
}

void Anderson::advance(Vector& s, const Vector& g, const Eigen::VectorXf& weighted) {
  if (steps_ == 0) {
    last_residual_ = weighted;
    correction_.setZero();
    s += g;
  } else {
    const Eigen::VectorXf weights = mixture(weighted);
    const Index slot = (steps_ - 1) % kMemory;
    executor_.for_pieces(s.size(), [&](Index i, Index n) {
      auto correction = correction_.segment(i, n);
      image_changes_.col(slot).segment(i, n) = g.segment(i, n).cast<float>() - correction;
      correction.noalias() = image_changes_.block(i, 0, n, weights.size()) * weights;
      s.segment(i, n) += g.segment(i, n) - correction.cast<double>();
    });
  }
  ++steps_;
}

void Anderson::retreat(Vector& s) {
  s += correction_.cast<double>();
  restart();
}

}  // namespace smoothtucker
