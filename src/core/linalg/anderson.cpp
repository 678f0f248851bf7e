#include "linalg/anderson.h"

#include "linalg/decompositions.h"
#include "runtime/lanes.h"

namespace smoothtucker {

namespace {

double inner_product(const float* a, const float* b, Index n) {
  return sum_in_lanes(n, [=](Index i) { return a[i] * b[i]; });
}

}  // namespace

Anderson::Anderson(Index size)
    : residual_changes_(allocate<Eigen::MatrixXf>(size, kMemory)),
      image_changes_(allocate<Eigen::MatrixXf>(size, kMemory)),
      inner_(kMemory, kMemory) {}

Anderson::Overlaps Anderson::record(Piece piece, const float* weighted) {
  const auto column = [&](Index j) { return &residual_changes_(piece.first, j % kMemory); };
  const Index n = piece.length;
  Overlaps overlaps;
  overlaps.squares = inner_product(weighted, weighted, n);
  if (steps_ > 0) {
    float* change = column(steps_ - 1);
    run_in_lanes(n, [=](Index i) { change[i] = weighted[i] - change[i]; });
    for (Index j = 0; j < std::min(steps_, kMemory); ++j) {
      overlaps.with_change[j] = inner_product(column(j), change, n);
      overlaps.with_residual[j] = inner_product(column(j), weighted, n);
    }
  }
  std::copy_n(weighted, n, column(steps_));
  return overlaps;
}

// Fits the residual by the recorded changes.
void Anderson::mix(const Overlaps& overlaps) {
  const Index used = std::min(steps_, kMemory);
  mixture_.resize(used);
  if (used > 0) {
    const Index newest = (steps_ - 1) % kMemory;
    inner_.col(newest) = overlaps.with_change;
    inner_.row(newest) = overlaps.with_change.transpose();
    Matrix system = inner_.topLeftCorner(used, used);
    // A ridge a little above the rounding of single precision, and one for a history of zeros.
    constexpr double kRelativeRidge = 1e-5;
    constexpr double kLeastRidge = 1e-30;
    system.diagonal() = system.diagonal().array() * (1 + kRelativeRidge) + kLeastRidge;
    mixture_ = solve_positive(system, overlaps.with_residual.head(used)).cast<float>();
  }
  ++steps_;
}

// The image s + g changed by the new g plus the last extrapolation.
void Anderson::move(Piece piece, double weight, double* s) {
  const auto column = [&](Index j) { return &image_changes_(piece.first, j % kMemory); };
  const Index n = piece.length;
  const Index now = steps_ - 1;
  const float* g = &residual_changes_(piece.first, now % kMemory);
  if (now > 0) run_in_lanes(n, [=, change = column(now - 1)](Index i) { change[i] += g[i]; });
  float* extrapolation = column(now);
  if (now < kMemory) {
    std::fill_n(extrapolation, n, 0.0F);
  } else {
    run_in_lanes(n, [=, share = mixture_[now % kMemory]](Index i) { extrapolation[i] *= -share; });
  }
  for (Index j = 0; j < mixture_.size(); ++j) {
    if (j == now % kMemory) continue;
    run_in_lanes(n, [=, share = mixture_[j], change = column(j)](Index i) {
      extrapolation[i] -= share * change[i];
    });
  }
  run_in_lanes(n, [=, unit = 1 / weight](Index i) { s[i] += unit * (g[i] + extrapolation[i]); });
}

void Anderson::retreat(Piece piece, double weight, double* s) const {
  const float* extrapolation = &image_changes_(piece.first, (steps_ - 1) % kMemory);
  for (Index i = 0; i < piece.length; ++i) s[i] -= extrapolation[i] / weight;
}

}  // namespace smoothtucker
