#ifndef SMOOTHTUCKER_SOLVER_SPLIT_TERM_H
#define SMOOTHTUCKER_SOLVER_SPLIT_TERM_H

#include "solver/data_term.h"

namespace smoothtucker {

// Any loss, weights and bounds, split off site by site: z = root * Gamma v, where root^2 is the
// store's metric.
class SplitTerm final : public DataTerm {
 public:
  SplitTerm(const Context& context, const Problem& problem, const Metric& metric);

  void prox() override;
  void update_right_side() override { design.map().adjoint(at_sites_, right_side); }
  void update_image(const Vector& v) override { design.map().apply(v, at_sites_); }
  void residual(const Vector& v, Piece piece, double gain, float* out) const override;
  void start_from(const Estimate& earlier) override;

  bool moves_a_site(const Eigen::Ref<const Eigen::VectorXf>& move, double limit) const override;
  Misfit misfit(const VectorIn& v) override;
  DualPoint dual_point(const VectorIn& v) override;
  std::optional<DualPoint> dual_point_less(const Vector& excess, double shift) override;

 private:
  // `fitted` plus `sign` times the offset.
  Vector with_offset(Piece piece, Vector fitted, double sign = 1) const;
  DualPoint dual_point_at(Vector slopes);
  Vector losses(Piece piece, const VectorIn& fitted) const;
  double conjugate(Piece piece, const Vector& slopes) const;

  // `at_sites_` holds root * (2 z - s) after prox(), and Gamma v after update_image().
  std::unique_ptr<Loss> loss_;
  Bounds bounds_;
  VectorView offset_;
  Vector root_;
  Vector stiffness_;  // the loss's weight in z: w / (n root^2)
};

}  // namespace smoothtucker

#endif
