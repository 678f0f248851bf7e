#ifndef SMOOTHTUCKER_SOLVER_CERTIFICATE_H
#define SMOOTHTUCKER_SOLVER_CERTIFICATE_H

#include "solver/penalty.h"

namespace smoothtucker {

enum class Status { kConverged, kIterationLimit, kInfeasible };

struct Solution {
  LowRank coefficients;  // in the rotated coordinates of Gamma
  double objective = kInfinity;
  double gap = kInfinity;  // relative
  double violation = 0;
  Index iterations = 0;
  Status status = Status::kIterationLimit;
};

// Turns the iterates of one solve into solutions with a duality gap, and says when to try.
class Certifier {
 public:
  struct Terms {
    DataTerm& data;
    Penalty& penalty;
    double lambda;
    double null_loss;  // the loss at W = 0, which sets the scale of "negligible"
  };

  Certifier(const Terms& terms, double tolerance)
      : terms_(terms),
        tolerance_(tolerance),
        promising_(kFirstPromise * tolerance * tolerance * terms.null_loss) {}

  // A certificate costs about two iterations, so it is sought only when the squared residual
  // predicts success, and otherwise at growing intervals.
  bool due(Index iteration, double residual) const {
    return iteration >= latest_ || (iteration >= earliest_ && residual <= promising_);
  }

  // The gap of a solution that is converged or `final` is proved. Any other may be too small.
  Solution certify(Index iteration, double residual, bool final);

 private:
  // Until a gap has been seen. These only time the certificates, and change no result.
  static constexpr double kFirstPromise = 0.1;
  static constexpr Index kFirstWait = 8;

  Solution primal() const;
  void judge(Solution& solution, const DualPoint& dual, Proof proof) const;
  DualPoint best_dual_point(Solution& solution) const;
  void prove(Solution& solution, const DualPoint& dual) const;

  Terms terms_;
  double tolerance_;
  Index earliest_ = 1;
  Index latest_ = kFirstWait;
  double promising_;  // the squared residual at which the gap should close
};

}  // namespace smoothtucker

#endif
