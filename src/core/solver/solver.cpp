#include "solver/solver.h"

#include <cmath>
#include <utility>

#include "solver/proximal_gradient.h"

namespace smoothtucker {

namespace {

constexpr double kRelaxation = 1.5;  // the usual choice for ADMM, of those from 1 to 2
constexpr Index kReviewEvery = 5;    // iterations, at first: enough to fill Anderson's history
// While plain steps shrink the squared residual this fast, a history costs more than it gains.
constexpr double kBriskPace = 0.4;
// Bounds that pin a smooth fit over a whole region have no finite multipliers. The data's step
// would chase them for ever, and its noise would swamp the dual bound. So while the bounds hold to
// within the tolerance, each review lowers it by this factor. Merely holding it was not enough.
constexpr double kEasing = 0.2;

// At W = 0. The mean square serves for Huber's loss too.
double null_loss(const Problem& problem) {
  const Store& data = *problem.data;
  if (problem.offset.size() == 0) return data.totals().squares / (2 * data.totals().weight);
  return data.weights().dot(make_loss(problem.loss)->values(data.values(), problem.offset)) /
         data.totals().weight;
}

}  // namespace

Solver::Solver(const Context& context, const Problem& problem)
    : context_(context),
      null_loss_(null_loss(problem)),
      data_(make_data_term(context, problem)),
      penalty_(make_penalty(context, data_->design.shape(), problem.norm)),
      spans_{{data_.get(), 0}} {
  for (NuclearBlock& block : penalty_->blocks) spans_.push_back({&block, state_size()});
  anderson_.emplace(state_size());
}

void Solver::start_from(const Estimate& earlier, double data_step) {
  if (data_->size() > 0) data_->step = data_step;
  cold_ = false;
  data_->start_from(earlier);
  if (penalty_->blocks.empty()) return;
  Vector w = design().coefficients_of(earlier);
  if (const double norm = w.norm(); norm > 0) coefficient_norm_ = norm;
  w *= penalty_->share_of_block();
  for (NuclearBlock& block : penalty_->blocks) block.start_from(w);
}

// The first steps are large, which keeps the early iterates smooth. Multipliers are proportional to
// lambda, so along a path the state stays and the steps scale.
void Solver::set_penalties(const Penalties& penalties) {
  constexpr double kFirstStep = 30;  // so the first threshold is a thirtieth of the norm of W
  penalty_->mu = penalties.mu;
  for (NuclearBlock& block : penalty_->blocks) {
    block.strength = penalties.lambda * block.weight();
    if (lambda_ == 0) block.step = kFirstStep * block.strength / coefficient_norm_;
  }
  for (const Span& span : spans_) {
    if (lambda_ > 0 && span.block->size() > 0) span.block->step *= penalties.lambda / lambda_;
  }
  lambda_ = penalties.lambda;
}

// The best step is the distance the multiplier has to travel over the distance z has to. Their
// moves since the last review estimate that ratio; going half way, in logarithms, damps its noise.
bool Solver::balance_step(Span& span) {
  constexpr double kMostChange = 10;
  constexpr double kLeastChange = 1.3;  // a smaller one does not repay losing the history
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
  const double factor = std::clamp(std::sqrt(ratio), 1 / kMostChange, kMostChange);
  if (factor > 1 / kLeastChange && factor < kLeastChange) return false;
  scale_step(block, factor);
  return true;
}

// z and the multiplier stay as they are.
void Solver::scale_step(Block& block, double factor) {
  block.step *= factor;
  context_.executor.for_pieces(block.size(), [&](Index i, Index n) {
    block.s.segment(i, n) = (block.z + (block.s - block.z) * (1 / factor)).segment(i, n);
  });
}

// Steps are reviewed ever more rarely, so that the iteration in between can converge. A new step
// leaves z and the multiplier as they are, but not the reflection that the data's prox prepared.
void Solver::review_steps(Index iteration) {
  if (iteration == 1) {
    for (Span& span : spans_) {
      assign(context_.executor, span.earlier_multiplier, span.block->multiplier());
      assign(context_.executor, span.earlier_z, span.block->z);
    }
  }
  if (iteration < next_review_) return;
  next_review_ = iteration + std::max(kReviewEvery, iteration / 3);
  for (Span& span : spans_) {
    if (span.block == data_.get() && bounds_hold_) {
      scale_step(*data_, kEasing);
    } else if (!balance_step(span)) {
      continue;
    }
    anderson_->restart();
    if (span.block == data_.get()) data_->prox();
  }
}

Anderson::Overlaps Solver::measure(const Span& span, const Vector& v) {
  const Block& block = *span.block;
  return context_.executor.sum_pieces(block.size(), Anderson::Overlaps{}, [&](Index i, Index n) {
    std::array<float, Executor::kPiece> residual;
    block.residual(v, {i, n}, kRelaxation * std::sqrt(block.step), residual.data());
    return anderson_->record({span.first + i, n}, residual.data());
  });
}

// One sweep from the state. Returns the squared norm of the residual.
double Solver::evaluate(Index iteration) {
  context_.executor.for_each_if_large(4 * state_size(), count(spans_),
                                      [&](Index j) { spans_[j].block->prox(); });
  review_steps(iteration);
  data_->update_right_side();
  penalty_->linear_solve(*data_);
  data_->update_image(penalty_->w);
  overlaps_ = measure(spans_[0], penalty_->w);
  for (Index j = 1; j < count(spans_); ++j) {
    overlaps_ = overlaps_ + measure(spans_[j], penalty_->operand(j - 1));
  }
  return overlaps_.squares / (kRelaxation * kRelaxation) + data_->unrefined();
}

void Solver::advance(double residual) {
  constexpr double kMostRise = 1.5;  // plain steps never raise the residual
  const bool overshot = anderson_->extrapolated() && !(residual <= kMostRise * last_residual_);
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
  double scale = context_.executor.sum_pieces(penalty_->w.size(), 0.0, [&](Index first, Index n) {
    return 2 * penalty_->mu *
           sum_in_lanes(n, [w = &penalty_->w[first]](Index i) { return w[i] * w[i]; });
  });
  for (const NuclearBlock& block : penalty_->blocks) scale += block.value();
  return scale;
}

// The variable as it stands, with no claim about its objective.
Solution Solver::uncertified(Index iterations) {
  Solution solution;
  solution.iterations = iterations;
  solution.coefficients.w = evaluate_large(context_.executor, penalty_->w);
  solution.status = Status::kConverged;
  return solution;
}

// A residual is the distance still to go times the rate of approach, which the step measures. Its
// norm hides the few sites of a sparsely observed level, so the worst site is checked too.
bool Solver::settled(double residual, double tolerance) {
  constexpr double kWorstSite = 600;  // its squared move, over the allowance for their mean
  const double allowance = tolerance * penalty_scale();
  if (!(residual <= allowance * std::min(1.0, data_->step))) return false;
  const double limit = kRelaxation * std::sqrt(kWorstSite * allowance * data_->step);
  return !data_->moves_a_site(anderson_->residual({0, data_->size()}), limit);
}

// Takes at most `most` steps. The solution need not be converged, but has their number.
Solution Solver::take_gradient_steps(Certifier& certifier, Index most) {
  ProximalGradient gradient(context_.executor, *data_, *penalty_);
  Solution solution;
  while (gradient.active() && solution.iterations < most && solution.status != Status::kConverged) {
    context_.executor.throw_if_stopped();
    const double residual = gradient.step();
    ++context_.progress.iterations;
    if (!certifier.due(++solution.iterations, residual)) continue;
    assign(context_.executor, penalty_->w, penalty_->blocks[0].z);
    solution = certifier.certify(solution.iterations, residual, false);
  }
  return solution;
}

Solution Solver::iterate(Certifier& certifier, const Stopping& stopping, Index earlier) {
  anderson_->restart();
  next_review_ = kReviewEvery;
  brisk_residual_ = kInfinity;
  bounds_hold_ = false;
  const bool split = state_size() > 0;  // if not, the linear solve is the whole problem
  for (Index total = earlier + 1;; ++total, ++context_.progress.iterations) {
    context_.executor.throw_if_stopped();
    const double residual = evaluate(total - earlier);
    const bool last = total == stopping.max_iterations || (!split && data_->is_diagonal());
    if (!stopping.certified) {
      if (last || settled(residual, stopping.tolerance)) return uncertified(total);
    } else if (last || !split || certifier.due(total, residual)) {
      Solution solution = certifier.certify(total, residual, last);
      context_.progress.gap = solution.gap;
      bounds_hold_ = solution.violation > 0 && solution.violation <= stopping.tolerance;
      if (last || solution.status != Status::kIterationLimit) return solution;
    }
    if (split) advance(residual);
  }
}

Solution Solver::solve(const Penalties& penalties, const Stopping& stopping) {
  set_penalties(penalties);
  Certifier certifier({*data_, *penalty_, lambda_, null_loss_}, stopping.tolerance);
  Solution head_start;
  if (std::exchange(cold_, false) && stopping.certified) {
    head_start = take_gradient_steps(certifier, stopping.max_iterations - 1);
  }
  if (head_start.status == Status::kConverged) return head_start;
  return iterate(certifier, stopping, head_start.iterations);
}

}  // namespace smoothtucker
