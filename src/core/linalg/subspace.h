#ifndef SMOOTHTUCKER_LINALG_SUBSPACE_H
#define SMOOTHTUCKER_LINALG_SUBSPACE_H

#include "linalg/decompositions.h"

namespace smoothtucker {

// Roughly the first `width` eigenpairs of matrix * matrix'. Past its rank, the vectors are random.
Spectrum leading_directions(const Context& context, const Operand& matrix, Index width);

// Follows the singular vectors above a threshold, on the short side of a wide matrix that changes a
// little at a time. While they are few, refining the last ones replaces the full decomposition: the
// two agree at a fixed point, and the duality gap does not rely on it.
class Subspace {
 public:
  Subspace(const Context& context, Index rows) : context_(context), vectors_(rows, 0) {}

  // The early iterates of a cold start have many singular values that will soon vanish, so the
  // subspace widens by one step an update. After this call it widens at once, as far as needed.
  void widen_at_once() { widens_at_once_ = true; }

  void update(const Operand& matrix, double threshold);

  // The singular values above the threshold, and their vectors.
  const Eigen::ArrayXd& values() const { return values_; }
  auto vectors() const { return vectors_.leftCols(values_.size()); }
  // matrix' * vectors(), for the matrix of the last update.
  Matrix image(const Operand& matrix) const;

  // Whether the last update was a full decomposition.
  bool exact() const { return exact_; }
  // An estimate, which may be too small, of the largest singular value of a matrix that is like
  // the last one with its values capped at the threshold.
  double estimate_norm(const Operand& other) const;

 private:
  void widen(Index width);
  Spectrum refine(const Operand& matrix, double threshold);
  Spectrum leading_spectrum(const Operand& matrix, double threshold);

  const Context& context_;
  Eigen::ArrayXd values_;
  Matrix vectors_;        // with a few to spare
  Matrix image_;          // of those, unless the update was exact
  Matrix move_;           // of the crowded ones, in the last refinement
  double shortfall_ = 1;  // by which the tracked values likely understate that norm
  Index strong_ = 0;      // how many values stand so far out that their vectors converge at once
  bool exact_ = true;
  bool widens_at_once_ = false;
};

}  // namespace smoothtucker

#endif
