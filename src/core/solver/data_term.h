#ifndef SMOOTHTUCKER_SOLVER_DATA_TERM_H
#define SMOOTHTUCKER_SOLVER_DATA_TERM_H

#include <memory>

#include "linalg/conjugate_gradients.h"
#include "solver/block.h"
#include "solver/design.h"

namespace smoothtucker {

struct Misfit {
  double loss;
  double violation;  // the furthest that a site lies outside its bounds
};

// The data term's part of a dual point r, which the penalty may have to scale down by t <= 1.
struct DualPoint {
  Vector image;                           // Gamma' r
  std::function<double(double t)> value;  // minus the conjugate of the loss at -t r
};

// The loss as a block, with A = sqrt(M) Gamma for the store's metric M. A squared loss can be left
// whole in the linear solve. Its block then has size 0.
class DataTerm : public Block {
 public:
  DataTerm(const Context& context, const Problem& problem, const Metric& metric);

  // Sets `right_side` after a prox.
  virtual void update_right_side() {}
  // Turns the solution w of (step * diagonal + shift) w = b into nearly that of
  // (step * A'A + shift) w = b.
  void refine(double shift, Vector& w);
  // Prepares residual() after a linear solve.
  virtual void update_image(const Vector& /*v*/) {}

  // Whether `diagonal` is A'A itself.
  bool is_diagonal() const { return !system_; }
  // About twice the objective that refine() left to be gained.
  double unrefined() const { return system_ ? step * system_->remaining() : 0; }

  virtual Misfit misfit(const VectorIn& v) = 0;
  virtual DualPoint dual_point(const VectorIn& v) = 0;
  // Another dual point, if the term can find one, whose image is less by about
  // H (H + shift)^-1 `excess`, where H is the Hessian of the squared loss. That lowers its value
  // only by the square of the excess.
  virtual std::optional<DualPoint> dual_point_less(const Vector& /*excess*/, double /*shift*/) {
    return std::nullopt;
  }

  // Takes the state at which the term would rest if `earlier` were the optimum.
  virtual void start_from(const Estimate& earlier);

  // Whether a change `move` of z changes the fit at some site by more than `limit`.
  virtual bool moves_a_site(const Eigen::Ref<const Eigen::VectorXf>& /*move*/,
                            double /*limit*/) const {
    return false;
  }

  Design design;
  Vector diagonal;    // A'A, or an approximation that preconditions it
  Vector right_side;  // A' (2 z - s): the block's part of the linear system, over its step

 protected:
  // Gamma' diag(weights) Gamma v * gain
  Vector weighted_normal(const VectorIn& v, const VectorIn& weights, double gain);
  // H v
  Vector hessian_times(const VectorIn& v) {
    return weighted_normal(v, data_->weights(), 1 / data_->totals().weight);
  }

  const Context& context_;
  SharedStore data_;
  Vector at_sites_;  // scratch

 private:
  std::optional<ConjugateGradients> system_;  // holds the last linear solve, which starts the next
};

// The term that suits the store's metric.
std::unique_ptr<DataTerm> make_data_term(const Context& context, const Problem& problem);

}  // namespace smoothtucker

#endif
