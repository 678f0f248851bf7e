#ifndef SMOOTHTUCKER_LINALG_ANDERSON_H
#define SMOOTHTUCKER_LINALG_ANDERSON_H

#include "runtime/types.h"

namespace smoothtucker {

// Anderson acceleration of the iteration s <- s + g(s): take the combination of the last few steps
// whose residuals g would cancel best. The history holds residuals and differences only, which
// shrink as the iteration converges, so single precision costs no accuracy and halves the memory
// traffic. Callers work through the state piece by piece, each while it is in the cache.
class Anderson {
 public:
  static constexpr Index kMemory = 5;  // steps; each more costs two passes over the state

  // Inner products, which add up over the pieces.
  struct Overlaps {
    using Row = Eigen::Matrix<double, kMemory, 1, Eigen::DontAlign>;
    Row with_change = Row::Zero();    // of the recorded changes of g with the newest
    Row with_residual = Row::Zero();  // and with g
    double squares = 0;               // of g

    Overlaps operator+(const Overlaps& other) const {
      return {with_change + other.with_change, with_residual + other.with_residual,
              squares + other.squares};
    }
  };

  explicit Anderson(Index size);

  // Forgets the history, as is needed whenever g itself changes.
  void restart() { steps_ = 0; }
  bool extrapolated() const { return steps_ > 1; }

  // A step records every piece of g, weighted as its norm should be, then mixes, then moves every
  // piece of s by g / weight and the extrapolation.
  Overlaps record(Piece piece, const float* weighted);
  void mix(const Overlaps& overlaps);
  void move(Piece piece, double weight, double* s);

  // Undoes the last extrapolation, leaving the plain step.
  void retreat(Piece piece, double weight, double* s) const;

  // As last recorded, until mix().
  auto residual(Piece piece) const {
    return residual_changes_.col(steps_ % kMemory).segment(piece.first, piece.length);
  }

 private:
  // In both, the oldest column makes way for the first half of the next difference.
  Eigen::MatrixXf residual_changes_;
  Eigen::MatrixXf image_changes_;  // of s + g
  Matrix inner_;
  Eigen::VectorXf mixture_;
  Index steps_ = 0;
};

}  // namespace smoothtucker

#endif
