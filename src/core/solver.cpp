#include "solver.h"

#include <cmath>

namespace smoothtucker {

namespace {

constexpr double kRelaxation = 1.5;
constexpr Index kReviewEvery = 5;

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
      null_loss_(data.squares() / (2 * data.total_weight)),
      data_(make_data_term(context, data, model.bases)),
      penalty_(make_penalty(context, data_->gamma.shape(), model, ridge_only)),
      spans_{{data_.get(), 0}} {
  Index size = data_->size();
  for (NuclearBlock& block : penalty_->blocks) {
    spans_.push_back({&block, size});
    size += block.size();
  }
  for (Vector* flat : {&s_, &z_, &residual_, &earlier_z_, &earlier_multipliers_})
    *flat = allocate(size);
  s_.setZero();
  weighted_residual_ = allocate<Eigen::VectorXf>(size);
  anderson_.emplace(context.executor, size);
}

void Solver::start_from(const VectorIn& fitted, double data_step) {
  if (data_->size() > 0) data_->step = data_step;
  data_->resting_state(fitted, spans_[0].of(s_));
  data_->start_from(fitted);
  if (count(spans_) > 1) {
    const Vector w = data_->coefficients_of(fitted);
    if (w.norm() > 0) coefficient_norm_ = w.norm();
    for (Index j = 1; j < count(spans_); ++j) {
      spans_[j].block->apply(penalty_->share_of_block() * w, spans_[j].of(s_));
    }
  }
}

// The first steps are large, which keeps the early iterates smooth. Multipliers are proportional to
// lambda, so along a path the state stays and the steps scale.
void Solver::set_penalties(const Penalties& penalties) {
  penalty_->mu = penalties.mu;
  for (NuclearBlock& block : penalty_->blocks) {
    block.strength = penalties.lambda * block.weight();
    if (lambda_ == 0) block.step = 10 * block.strength / coefficient_norm_;
  }
  for (const Span& span : spans_) {
    if (lambda_ > 0 && span.block->size() > 0) span.block->step *= penalties.lambda / lambda_;
  }
  lambda_ = penalties.lambda;
}

// The block's prox, and the pull of its reflection 2 z - s.
void Solver::reflect(const Span& span) {
  Block& block = *span.block;
  block.prox(span.of(s_), span.of(z_));
  VectorOut reflection =
      block.is_identity() ? VectorOut(block.pull) : VectorOut(span.of(residual_));
  context_.executor.for_pieces(block.size(), [&](Index i, Index n) {
    reflection.segment(i, n) = 2 * span.of(z_).segment(i, n) - span.of(s_).segment(i, n);
  });
  if (!block.is_identity()) block.adjoint(reflection, block.pull);
}

// Sets the block's residual for the variable `v`, and returns its squared norm times the step.
double Solver::measure(const Span& span, const Vector& v) {
  Block& block = *span.block;
  if (!block.is_identity()) block.apply(v, span.of(residual_));
  const VectorIn image = block.is_identity() ? VectorIn(v) : VectorIn(span.of(residual_));
  const double root_step = std::sqrt(block.step);
  const double norm = context_.executor.sum_pieces(block.size(), 0.0, [&](Index i, Index n) {
    auto residual = span.of(residual_).segment(i, n);
    residual = kRelaxation * (image.segment(i, n) - span.of(z_).segment(i, n));
    weighted_residual_.segment(span.first + i, n) = (root_step * residual).cast<float>();
    return residual.squaredNorm();
  });
  return block.step * norm / (kRelaxation * kRelaxation);
}

// One sweep from the state. Returns the squared norm of the residual.
double Solver::evaluate() {
  Executor& executor = context_.executor;
  executor.for_each_if_large(4 * s_.size(), count(spans_), [&](Index j) { reflect(spans_[j]); });
  penalty_->linear_solve(*data_);
  Vector norms(count(spans_));
  executor.for_each_if_large(s_.size(), count(spans_), [&](Index j) {
    norms[j] = measure(spans_[j], j == 0 ? penalty_->w : penalty_->operand(j - 1));
  });
  return norms.sum() + data_->slack().value_or(0);
}

// The best step is the distance the multiplier has to travel over the distance z has to. Their
// moves since the last review estimate that ratio; going half way, in logarithms, damps its noise.
bool Solver::balance_step(const Span& span) {
  auto now = span.of(earlier_multipliers_);
  const double multiplier_move = (multiplier(span) - now).norm();
  const double z_move = (span.of(z_) - span.of(earlier_z_)).norm();
  now = multiplier(span);
  span.of(earlier_z_) = span.of(z_);
  if (multiplier_move == 0) return false;
  const double ratio = multiplier_move / (span.block->step * z_move);
  const double factor = std::clamp(std::sqrt(ratio), 0.1, 10.0);
  if (factor > 1 / 1.3 && factor < 1.3) return false;
  span.block->step *= factor;
  span.of(s_) = span.of(z_) + now / span.block->step;
  return true;
}

// Steps are reviewed ever more rarely, so that the iteration in between can converge.
void Solver::advance(Index iteration, double residual) {
  if (anderson_->extrapolated() && !(residual <= 1.5 * last_residual_))
    return anderson_->retreat(s_);
  last_residual_ = residual;
  if (iteration == 1) {
    for (const Span& span : spans_) span.of(earlier_multipliers_) = multiplier(span);
    earlier_z_ = z_;
  } else if (iteration >= next_review_) {
    next_review_ = iteration + std::max(kReviewEvery, iteration / 3);
    bool changed = false;
    for (const Span& span : spans_) changed = balance_step(span) || changed;
    if (changed) return anderson_->restart();
  }
  anderson_->advance(s_, residual_, weighted_residual_);
}

// About the value of the penalties, at no cost.
double Solver::penalty_scale() {
  double scale = 2 * penalty_->mu * penalty_->w.squaredNorm();
  for (Index j = 1; j < count(spans_); ++j) scale += multiplier(spans_[j]).dot(spans_[j].of(z_));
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
  for (Index j = 1; j < count(spans_); ++j) {
    directions.push_back(penalty_->blocks[j - 1].directions(spans_[j].of(z_)));
  }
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
  std::vector<Vector> multipliers;
  for (Index j = 1; j < count(spans_); ++j) {
    multipliers.push_back(allocate(penalty_->w.size()));
    spans_[j].block->adjoint(evaluate_large(multiplier(spans_[j])), multipliers.back());
  }
  const DualPoint dual = data_->dual_point(multiplier(spans_[0]), penalty_->w);
  judge(solution, penalty_->lower_bound(dual, multipliers, Rigour::kHopeful), tolerance);
  const bool proven = std::all_of(penalty_->blocks.begin(), penalty_->blocks.end(),
                                  std::mem_fn(&NuclearBlock::exact));
  if (!proven && (final || solution.status != Status::kIterationLimit)) {
    judge(solution, penalty_->lower_bound(dual, multipliers, Rigour::kProof), tolerance);
  }
  context_.progress.gap = solution.gap;
  return solution;
}

// A residual is the distance still to go times the rate of approach, which the step measures. Its
// norm hides the few cells of a sparsely observed level, so the worst cell is checked too.
bool Solver::settled(double residual, double tolerance) {
  const double allowance = tolerance * penalty_scale();
  if (!(residual <= allowance * std::min(1.0, data_->step))) return false;
  const double worst = data_->largest_cell(spans_[0].of(residual_)) / kRelaxation;
  return worst * worst <= 600 * allowance;
}

Solution Solver::solve(const Penalties& penalties, const Stopping& stopping) {
  set_penalties(penalties);
  anderson_->restart();
  next_review_ = kReviewEvery;
  CheckSchedule schedule;
  const bool split = s_.size() > 0;  // if not, the linear solve is the whole problem
  for (Index iteration = 1;; ++iteration, ++context_.progress.iterations) {
    context_.executor.throw_if_stopped();
    const double residual = evaluate();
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
    if (split) advance(iteration, residual);
  }
}

}  // namespace smoothtucker
