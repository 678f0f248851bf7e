#ifndef SMOOTHTUCKER_CELL_LOSS_H
#define SMOOTHTUCKER_CELL_LOSS_H

#include "data_term.h"

namespace smoothtucker {

// The squared or Huber loss and the bounds, cell by cell, for any weights. A = diag(root) Gamma,
// where root^2 is the outer product of the level weights: that makes A'A diagonal, and stops
// sparsely observed levels from slowing the iteration.
class CellLoss final : public DataTerm {
 public:
  CellLoss(const Context& context, const Observations& data, Factors bases,
           const std::vector<Vector>& level_weights);

  void prox() override;
  void find_pull() override { gamma.adjoint(scratch_, pull); }
  void map(const Vector& v) override { gamma.apply(v, scratch_); }
  void miss(const Vector& v, Piece piece, double gain, float* out) const override;
  void start_from(const VectorIn& fitted) override;

  bool moves_a_cell(const Eigen::Ref<const Eigen::VectorXf>& move, double limit) const override;
  Misfit misfit(const VectorIn& v) override;
  DualPoint dual_point(const VectorIn& v) override;
  std::optional<DualPoint> dual_point_without(const Vector& surplus, double shift) override;

 private:
  DualPoint dual_point_at(Vector slopes);
  void restrain(Piece piece);
  double cell_loss(Index i, double x) const;
  double cell_conjugate(Index i, double slope) const;

  Vector root_;
  Vector stiffness_;  // the loss's curvature in z: w / (n root^2)
  Vector scratch_;    // by cell: root (2 z - s) after prox(), and Gamma v after map()
};

}  // namespace smoothtucker

#endif
