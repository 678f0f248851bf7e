#ifndef SMOOTHTUCKER_DATA_TERM_H
#define SMOOTHTUCKER_DATA_TERM_H

#include <memory>

#include "block.h"
#include "gamma.h"
#include "problem.h"

namespace smoothtucker {

struct Misfit {
  double loss;
  double violation;  // the furthest that a cell lies outside its bounds
};

// The data term's part of a dual point r, which the penalty may have to scale down by t <= 1.
struct DualPoint {
  Vector pull;                            // Gamma' r
  std::function<double(double t)> value;  // minus the conjugate of the loss at -t r
};

// The loss, as a block that owns its evaluation points. A'A must be diagonal. A loss that is itself
// a diagonal quadratic needs no splitting: it has size 0, and the linear solve takes it exactly.
class DataTerm : public Block {
 public:
  DataTerm(const Context& context, const Observations& data, Factors bases,
           const std::vector<Vector>& level_weights, Index size)
      : Block(context.executor, size),
        gamma(context, data.shape, std::move(bases), level_weights),
        curvature(outer_product(gamma.mode_spectra())),
        context_(context),
        data_(data),
        level_weights_(level_weights) {}

  // Sets `pull` after a prox, and prepares miss() after a linear solve.
  virtual void find_pull() {}
  virtual void map(const Vector& /*v*/) {}

  virtual Misfit misfit(const VectorIn& v) = 0;
  virtual DualPoint dual_point(const VectorIn& v) = 0;
  // Another dual point, whose pull is less by about H (H + shift)^-1 `surplus`, if the term can
  // find one. That lowers its value only by the square of the surplus.
  virtual std::optional<DualPoint> dual_point_without(const Vector& /*surplus*/, double /*shift*/) {
    return std::nullopt;
  }
  // Takes the state at which the term would rest if `fitted` were the optimum's cells.
  virtual void start_from(const VectorIn& /*fitted*/) {}

  // Whether a change `move` of z changes some cell by more than `limit`.
  virtual bool moves_a_cell(const Eigen::Ref<const Eigen::VectorXf>& /*move*/,
                            double /*limit*/) const {
    return false;
  }

  // For a term whose `curvature` only approximates its Hessian H. It keeps a solution of its own,
  // turns the solution of (curvature + shift) w = b into nearly that of (H + shift) w = b, and
  // reports about twice the objective that is still to be gained there.
  virtual void correct(double /*shift*/, Vector& /*w*/) {}
  virtual std::optional<double> slack() const { return std::nullopt; }

  // The least-squares coefficients of cells that cover the whole grid.
  Vector coefficients_of(const VectorIn& fitted);

  Gamma gamma;
  Vector curvature;  // the diagonal of A'A
  Vector pull;       // A' (2 z - s)

 protected:
  // H v for the squared loss, through the scratch space `cells`.
  Vector hessian_times(const VectorIn& v, Vector& cells);

  const Context& context_;
  const Observations& data_;

 private:
  std::vector<Vector> level_weights_;
};

// Picks the cheapest term that is exact. `data` must outlive it.
std::unique_ptr<DataTerm> make_data_term(const Context& context, const Observations& data,
                                         Factors bases);

}  // namespace smoothtucker

#endif
