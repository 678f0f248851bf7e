#include "solver.h"

#include <cmath>

namespace smoothtucker {

namespace {

constexpr double kRelaxation = 1.5;
constexpr Index kReviewEvery = 5;
// While plain steps shrink the squared residual this fast, a history costs more than it gains.
constexpr double kBriskPace = 0.4;

// A certificate costs about two iterations, so it is sought only when the residual predicts
// success, and otherwise at growing intervals. The gap falls roughly as the residual^(3/4).
class CheckSchedule {
 public:
  bool due(Index iteration, double residual) const {
    return iteration >= latest_ || (iteration >= earliest_ && residual <= promising_);
  }

  void failed(Index iteration, double residual, double shortfall) {
    earliest_ = iteration + 3;
    latest_ = iteration + std::max(Index{10}, iteration / 2);
    promising_ = residual * std::pow(shortfall, -4.0 / 3);
  }

 private:
  Index earliest_ = 1;
  Index latest_ = 8;
  double promising_ = 0;
};

}  // namespace

Solver::Solver(const Context& context, const Observations& data, const Model& model,
               bool ridge_only)
    : context_(context),
      null_loss_(data.squares / (2 * data.total_weight)),
      data_(make_data_term(context, data, model.bases)),
      penalty_(make_penalty(context, data_->gamma.shape(), model, ridge_only)),
      spans_{{data_.get(), 0}} {
  Index size = data_->size();
  for (NuclearBlock& block : penalty_->blocks) {
    spans_.push_back({&block, size});
    size += block.size();
  }
  anderson_.emplace(size);
}

void Solver::start_from(const VectorIn& fitted, double data_step) {
  if (data_->size() > 0) data_->step = data_step;
  data_->start_from(fitted);
  if (penalty_->blocks.empty()) return;
  const Vector w = data_->coefficients_of(fitted);
  if (w.norm() > 0) coefficient_norm_ = w.norm();
  for (NuclearBlock& block : penalty_->blocks) block.s = penalty_->share_of_block() * w;
}

// The first steps are large, which keeps the early iterates smooth. Multipliers are proportional to
// lambda, so along a path the state stays and the steps scale.
void Solver::set_penalties(const Penalties& penalties) {
  penalty_->mu = penalties.mu;
  for (NuclearBlock& block : penalty_->blocks) {
    block.strength = penalties.lambda * block.weight();
    if (lambda_ == 0) block.step = 30 * block.strength / coefficient_norm_;
  }
  for (const Span& span : spans_) {
    if (lambda_ > 0 && span.block->size() > 0) span.block->step *= penalties.lambda / lambda_;
  }
  lambda_ = penalties.lambda;
}

// The best step is the distance the multiplier has to travel over the distance z has to. Their
// moves since the last review estimate that ratio; going half way, in logarithms, damps its noise.
bool Solver::balance_step(Span& span) {
  Block& block = *span.block;
  const Eigen::Vector2d zero = Eigen::Vector2d::Zero();
  const Eigen::Vector2d moves =
      context_.executor.sum_pieces(block.size(), zero, [&](Index i, Index n) {
        const auto move = [&](const auto& now, Vector& earlier) {
          const double squares = (now - earlier).segment(i, n).squaredNorm();
          earlier.segment(i, n) = now.segment(i, n);
          return squares;
        };
        return Eigen::Vector2d(move(block.multiplier(), span.earlier_multiplier),
                               move(block.z, span.earlier_z));
      });
  if (moves[0] == 0) return false;
  const double ratio = std::sqrt(moves[0] / moves[1]) / block.step;
  const double factor = std::clamp(std::sqrt(ratio), 0.1, 10.0);
  if (factor > 1 / 1.3 && factor < 1.3) return false;
  block.step *= factor;
  context_.executor.for_pieces(block.size(), [&](Index i, Index n) {
    block.s.segment(i, n) = (block.z + span.earlier_multiplier * (1 / block.step)).segment(i, n);
  });
  return true;
}

// Steps are reviewed ever more rarely, so that the iteration in between can converge. A new step
// leaves z and the multiplier as they are, but not the reflection that the data's prox prepared.
void Solver::review_steps(Index iteration) {
  if (iteration == 1) {
    for (Span& span : spans_) {
      span.earlier_multiplier = evaluate_large(span.block->multiplier());
      span.earlier_z = evaluate_large(span.block->z);
    }
  }
  if (iteration < next_review_) return;
  next_review_ = iteration + std::max(kReviewEvery, iteration / 3);
  for (Span& span : spans_) {
    if (!balance_step(span)) continue;
    anderson_->restart();
    if (span.block == data_.get()) data_->prox();
  }
}

Anderson::Overlaps Solver::measure(const Span& span, const Vector& v) {
  const Block& block = *span.block;
  return context_.executor.sum_pieces(block.size(), Anderson::Overlaps{}, [&](Index i, Index n) {
    std::array<float, Executor::kPiece> residual;
    block.miss(v, {i, n}, kRelaxation * std::sqrt(block.step), residual.data());
    return anderson_->record({span.first + i, n}, residual.data());
  });
}

// One sweep from the state. Returns the squared norm of the residual.
double Solver::evaluate(Index iteration) {
  const Index cells = spans_.back().first + spans_.back().block->size();
  context_.executor.for_each_if_large(4 * cells, count(spans_),
                                      [&](Index j) { spans_[j].block->prox(); });
  review_steps(iteration);
  data_->find_pull();
  penalty_->linear_solve(*data_);
  data_->map(penalty_->w);
  overlaps_ = measure(spans_[0], penalty_->w);
  for (Index j = 1; j < count(spans_); ++j) {
    overlaps_ = overlaps_ + measure(spans_[j], penalty_->operand(j - 1));
  }
  return overlaps_.squares / (kRelaxation * kRelaxation) + data_->slack().value_or(0);
}

void Solver::advance(double residual) {
  const bool overshot = anderson_->extrapolated() && !(residual <= 1.5 * last_residual_);
  if (!overshot) anderson_->mix(overlaps_);
  for (const Span& span : spans_) {
    const double weight = std::sqrt(span.block->step);
    context_.executor.for_pieces(span.block->size(), [&](Index i, Index n) {
      if (overshot) return anderson_->retreat({span.first + i, n}, weight, &span.block->s[i]);
      anderson_->move({span.first + i, n}, weight, &span.block->s[i]);
    });
  }
  const bool brisk = residual <= brisk_residual_;
  brisk_residual_ =
      brisk ? kBriskPace * (brisk_residual_ < kInfinity ? brisk_residual_ : residual) : 0;
  if (overshot || brisk) anderson_->restart();
  last_residual_ = residual;
}

// About the value of the penalties, at no cost.
double Solver::penalty_scale() {
  double scale = 2 * penalty_->mu * penalty_->w.squaredNorm();
  for (const NuclearBlock& block : penalty_->blocks) scale += block.value();
  return scale;
}

// The variable as it stands, with no claim about its objective.
Solution Solver::estimate(Index iterations) {
  Solution solution;
  solution.iterations = iterations;
  solution.estimate.w = penalty_->w;
  solution.status = Status::kConverged;
  return solution;
}

Solution Solver::primal() {
  std::vector<Matrix> directions;
  for (const NuclearBlock& block : penalty_->blocks) directions.push_back(block.directions());
  Candidate candidate = penalty_->candidate(directions);
  const Misfit misfit = data_->misfit(candidate.w);
  Solution solution;
  solution.objective =
      misfit.loss + lambda_ * candidate.norm + penalty_->mu * candidate.w.squaredNorm();
  solution.violation = misfit.violation;
  solution.estimate = std::move(candidate);
  return solution;
}

// Dividing by the bound makes the gap no smaller than the excess relative to the optimum.
void Solver::judge(Solution& solution, double bound, double tolerance) const {
  const double excess = solution.objective - bound;
  solution.gap = excess <= 0 ? 0 : excess / std::max(bound, 1e-8 * null_loss_);
  solution.status = Status::kIterationLimit;
  if (solution.gap <= tolerance && solution.violation <= tolerance) {
    solution.status = Status::kConverged;
  } else if (bound > 1e6 * (solution.objective + null_loss_)) {
    solution.status = Status::kInfeasible;  // the dual is running off to infinity
  }
}

// A proof needs full decompositions, so it is attempted only if a hopeful bound would do, or if
// the solution is `final` in any case.
Solution Solver::certify(double tolerance, bool final) {
  Solution solution = primal();
  const DualPoint dual = data_->dual_point(penalty_->w);
  judge(solution, penalty_->lower_bound(dual, {false}), tolerance);
  const bool proven = std::all_of(penalty_->blocks.begin(), penalty_->blocks.end(),
                                  std::mem_fn(&NuclearBlock::exact));
  if (!proven && (final || solution.status != Status::kIterationLimit)) {
    // Scaling the dual point down by a margin costs about that share of the nuclear norm's term.
    const double spare = std::max(tolerance - solution.gap, 0.1 * tolerance);
    const double share = std::max(0.25, lambda_ * solution.estimate.norm / solution.objective);
    judge(solution, penalty_->lower_bound(dual, {true, 0.9 * spare / share}), tolerance);
  }
  context_.progress.gap = solution.gap;
  return solution;
}

// A residual is the distance still to go times the rate of approach, which the step measures. Its
// norm hides the few cells of a sparsely observed level, so the worst cell is checked too.
bool Solver::settled(double residual, double tolerance) {
  const double allowance = tolerance * penalty_scale();
  if (!(residual <= allowance * std::min(1.0, data_->step))) return false;
  const double worst = data_->largest_cell(anderson_->residual({0, data_->size()})) / kRelaxation;
  return worst * worst <= 600 * allowance * data_->step;
}

Solution Solver::solve(const Penalties& penalties, const Stopping& stopping) {
  set_penalties(penalties);
  anderson_->restart();
  next_review_ = kReviewEvery;
  brisk_residual_ = kInfinity;
  CheckSchedule schedule;
  const bool split =
      spans_.back().block->size() > 0;  // if not, the linear solve is the whole problem
  for (Index iteration = 1;; ++iteration, ++context_.progress.iterations) {
    context_.executor.throw_if_stopped();
    const double residual = evaluate(iteration);
    const bool last = iteration == stopping.max_iterations || (!split && !data_->slack());
    if (!stopping.certified) {
      if (last || settled(residual, stopping.tolerance)) return estimate(iteration);
    } else if (last || !split || schedule.due(iteration, residual)) {
      Solution solution = certify(stopping.tolerance, last);
      solution.iterations = iteration;
      if (last || solution.status != Status::kIterationLimit) return solution;
      schedule.failed(iteration, residual,
                      std::max(solution.gap, solution.violation) / stopping.tolerance);
    }
    if (split) advance(residual);
  }
}

}  // namespace smoothtucker
