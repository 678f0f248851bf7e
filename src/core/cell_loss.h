#ifndef SMOOTHTUCKER_CELL_LOSS_H
#define SMOOTHTUCKER_CELL_LOSS_H

#include "data_term.h"

namespace smoothtucker {

// The squared or Huber loss and the bounds, cell by cell, for any weights. A = diag(root) Gamma,
// where root^2 is the outer product of the level weights: that makes A'A diagonal, and stops
// sparsely observed levels from slowing the iteration.
class CellLoss final : public DataTerm {
 public:
  CellLoss(const Context& context, const Observations& data, const Factors& bases,
           const std::vector<Vector>& level_weights);

  Index size() const override { return root_.size(); }
  void apply(const VectorIn& v, VectorOut out) override;
  void adjoint(const VectorIn& in, VectorOut v) override;
  void prox(const VectorIn& s, VectorOut z) override;
  void resting_state(const VectorIn& fitted, VectorOut s) const override;

  double largest_cell(const VectorIn& move) const override;
  Misfit misfit(const VectorIn& v) override;
  DualPoint dual_point(const VectorIn& multiplier, const VectorIn& v) override;

 private:
  double cell_loss(Index i, double x) const;
  double cell_conjugate(Index i, double slope) const;

  const Context& context_;
  const Observations& data_;
  Vector root_;
  Vector stiffness_;  // the loss's curvature in z: w / (n root^2)
  Vector scratch_;
};

}  // namespace smoothtucker

#endif
