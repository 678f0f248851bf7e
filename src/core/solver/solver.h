#ifndef SMOOTHTUCKER_SOLVER_SOLVER_H
#define SMOOTHTUCKER_SOLVER_SOLVER_H

#include "linalg/anderson.h"
#include "solver/certificate.h"

namespace smoothtucker {

struct Stopping {
  double tolerance = 1e-4;
  Index max_iterations = 5000;
  // Without a certificate the solver stops on an estimate of the excess, which costs nothing.
  bool certified = true;
};

// The step of the data term, relative to its curvature, when the start is already close.
constexpr double kWarmStep = 0.2;

// ADMM on a sum of blocks, in Douglas-Rachford form, so that warm starts and acceleration see only
// the blocks' states. Successive calls of solve() continue from one another, which makes a
// warm-started path.
class Solver {
 public:
  // If the problem's norm has no weights, every lambda must be 0, and otherwise none.
  Solver(const Context& context, const Problem& problem);

  // Starts from an earlier fit at the same sites, which may have had other bases or observations.
  void start_from(const Estimate& earlier, double data_step);

  Solution solve(const Penalties& penalties, const Stopping& stopping);

  DataTerm& data_term() { return *data_; }
  Design& design() { return data_->design; }

 private:
  // A block, and its place in the history.
  struct Span {
    Block* block;
    Index first;
    Vector earlier_z = {};  // when the steps were last reviewed
    Vector earlier_multiplier = {};
  };

  Index state_size() const { return spans_.back().first + spans_.back().block->size(); }
  void set_penalties(const Penalties& penalties);
  bool balance_step(Span& span);
  void scale_step(Block& block, double factor);
  void review_steps(Index iteration);
  Anderson::Overlaps measure(const Span& span, const Vector& v);
  double evaluate(Index iteration);
  void advance(double residual);
  double penalty_scale();
  bool settled(double residual, double tolerance);
  Solution uncertified(Index iterations);
  Solution take_gradient_steps(Certifier& certifier, Index most);
  Solution iterate(Certifier& certifier, const Stopping& stopping, Index earlier);

  const Context& context_;
  double null_loss_;
  std::unique_ptr<DataTerm> data_;
  std::unique_ptr<Penalty> penalty_;
  std::vector<Span> spans_;  // the data term's, then the nuclear blocks'
  std::optional<Anderson> anderson_;
  // Of the last residual: A v - z, over-relaxed and weighted by the steps.
  Anderson::Overlaps overlaps_;
  double coefficient_norm_ = 1;  // a guess
  double lambda_ = 0;
  double last_residual_ = kInfinity;
  // What the next residual must be for plain steps to go on, or 0 once one was not.
  double brisk_residual_ = kInfinity;
  bool cold_ = true;
  bool bounds_hold_ = false;  // active ones did so at the last certificate
  Index next_review_ = 0;
};

}  // namespace smoothtucker

#endif
