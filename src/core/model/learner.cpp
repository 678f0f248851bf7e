#include "model/learner.h"

#include <cmath>
#include <utility>

#include "model/robust.h"
#include "model/turns.h"

namespace smoothtucker {

namespace {
// Accurate enough to learn from and to compare. Later solves continue from these in any case.
constexpr Stopping kRough{2e-4, 200, false};
}  // namespace

double GaussianModel::basis_variance() const {
  double variance = 1;
  for (const ModePrior& mode : modes) variance *= mode.variance();
  return variance;
}

std::vector<Recipe> GaussianModel::recipes(const Context& context) const {
  std::vector<Recipe> recipes(modes.size());
  context.executor.for_each(count(modes), [&](Index k) { recipes[k] = modes[k].recipe(context); });
  return recipes;
}

Learner::Learner(const Context& context, SharedStore data, GaussianModel model,
                 bool learns_threshold)
    : context_(context),
      given_(std::move(data)),
      data_(given_),
      model_(std::move(model)),
      learns_threshold_(learns_threshold) {}

Learner Learner::sibling(GaussianModel model) const {
  Learner other(context_, given_, std::move(model), learns_threshold_);
  other.data_ = data_;
  return other;
}

void Learner::adopt(GaussianModel model) {
  model_ = std::move(model);
  discard_solver();
}

void Learner::discard_solver() {
  solver_.reset();
  natural_lambda_.reset();
}

Solver& Learner::solver(const SchattenNorm& norm) {
  const bool ridge = norm.mode_weights.size() == 0;
  if (solver_ && solver_is_ridge_ == ridge) return *solver_;
  solver_.reset();
  solver_ = std::make_unique<Solver>(context_,
                                     Problem{data_, model_.recipes(context_), model_.loss, norm});
  solver_is_ridge_ = ridge;
  if (model_.fit) solver_->start_from(*model_.fit, model_.step);
  return *solver_;
}

Vector Learner::fit_at(const SchattenNorm& norm, const Penalties& penalties) {
  if (penalties.lambda == 0 && penalties.mu == natural_mu()) return model_.fit->fitted;
  Solver& path = solver(penalties.lambda == 0 ? SchattenNorm{} : norm);
  return path.design().map().applied(path.solve(penalties, kRough).coefficients.w);
}

// Rescaling w changes the two penalties at the same rate when lambda |w|_* = 2 mu |w|^2.
double Learner::natural_lambda(const SchattenNorm& norm) {
  if (natural_lambda_) return *natural_lambda_;
  const Vector& w = model_.fit->coefficients;
  const Shape shape = model_.fit->shape();
  Eigen::ArrayXd norms = norm.mode_weights;
  context_.executor.for_each(count(shape), [&](Index k) {
    if (norms[k] > 0) norms[k] *= mode_singular_values(context_, w, shape, k).sum();
  });
  const double least = (norm.mode_weights.array() > 0).select(norms, kInfinity).minCoeff();
  const double size = norm.latent ? least : norms.sum();
  natural_lambda_ = 2 * natural_mu() * (size > 0 ? w.squaredNorm() / size : 1);
  return *natural_lambda_;
}

// Noise makes up all but about df / n of the squared error. With much noise or many observations,
// halving that remainder would otherwise pass for no gain.
double Learner::gain_unit() const {
  constexpr double kFullShare = 0.25;  // of df / n, from which gains count as they are
  constexpr double kLeastUnit = 1e-6;
  const double share =
      model_.evidence->degrees_of_freedom() / static_cast<double>(data_->totals().observed);
  return std::clamp(share / kFullShare, kLeastUnit, 1.0);
}

bool Learner::sees_mostly_noise() const {
  constexpr double kNoisy = 0.8;  // five observations for each degree of freedom
  return gain_unit() < kNoisy;
}

// Even capped, a gross outlier would be learned as variance, until the bases could absorb it. So
// while the fit misses an observation by several times the spread of signal and noise together, it
// stands in for that observation.
void Learner::set_aside_outliers() {
  constexpr double kGross = 4;  // normal values pass it once in 16,000
  const Totals& totals = given_->totals();
  const Vector& fitted = model_.fit->fitted;
  const VectorView values = given_->values();
  const VectorView weights = given_->weights();
  const double spread =
      std::sqrt((weights.dot(fitted.cwiseAbs2()) +
                 model_.evidence->noise() * static_cast<double>(totals.observed)) /
                totals.weight);
  const auto gross = weights.array() > 0 && (values - fitted).array().abs() > kGross * spread;
  data_ = given_->with_values(gross.select(fitted, values));
}

// The loss's slopes are the residuals as far as it counts them.
double Learner::residual_squares() const {
  const std::unique_ptr<Loss> loss = make_loss(model_.loss);
  if (loss->is_squared()) return data_->squares_about(context_.executor, model_.fit->fitted, 1);
  return data_->weights().dot(loss->slopes(data_->values(), model_.fit->fitted).cwiseAbs2());
}

void Learner::refit() {
  discard_solver();
  Solver& ridge = solver({});
  Solution solution = ridge.solve({0, natural_mu()}, kRough);
  model_.fit =
      std::make_shared<const Estimate>(ridge.design().estimate(std::move(solution.coefficients.w)));
  model_.step = ridge.data_term().step;
  model_.evidence =
      std::make_shared<const Evidence>(context_.executor, *data_, ridge.data_term(),
                                       RidgeFit{model_.fit, natural_mu(), residual_squares()});
  if (learns_threshold_) model_.loss.threshold = huber_threshold(*data_, model_.fit->fitted);
}

// All modes are updated from the same fit, so their order does not matter.
void Learner::update(const std::function<double(Index mode)>& update_mode) {
  Vector factors(count(model_.modes));
  context_.executor.for_each(factors.size(), [&](Index k) { factors[k] = update_mode(k); });
  // A steep decay can explain a line spectrum only by a variance far above the data's, which is 1,
  // and the fit would then swing as widely inside long gaps.
  constexpr double kMostVariance = 10;
  model_.amplitude = std::min(model_.evidence->amplitude() * factors.prod(),
                              kMostVariance / model_.basis_variance());
  model_.noise = model_.evidence->noise();
  if (learns_threshold_) set_aside_outliers();
  refit();
}

void Learner::learn_smoothness(Pace pace) {
  const bool growing = may_grow(pace);
  update([&](Index k) {
    ModePrior& prior = model_.modes[k];
    if (!prior.learns_smoothness()) return 1.0;
    const ModeEvidence evidence = model_.evidence->along(context_, k, false);
    const double factor = prior.learn_decay(context_, evidence, pace);
    if (growing) prior.add_needed_functions(evidence);
    return factor;
  });
}

void Learner::drop_idle_functions() {
  bool dropped = false;
  for (Index k = 0; k < count(model_.modes); ++k) {
    ModePrior& prior = model_.modes[k];
    if (!prior.drops_functions()) continue;
    const Index before = prior.size();
    prior.drop_idle_functions(model_.evidence->along(context_, k, false));
    dropped = dropped || prior.size() < before;
  }
  if (dropped) refit();
}

void Learner::grow(Index mode) {
  model_.modes[mode].grow();
  refit();
  update([](Index /*mode*/) { return 1.0; });
}

// Too long for a dense covariance (turns.h). Labels beside longer labels join in, unless there are
// so many fibres for each that their covariance is well determined.
bool Learner::is_long(Index mode) const {
  constexpr Index kFibresPerLabel = 8;  // with more, the two ways gave about the same error
  const auto length = [&](Index k) {
    const ModePrior& prior = model_.modes[k];
    return prior.option().learns_covariance ? std::min(prior.size(), data_->shape()[k]) : 0;
  };
  const auto is_labels = [&](Index k) { return model_.modes[k].option().largest.is_identity(); };
  const Index fibres = cell_count(data_->shape()) / data_->shape()[mode];
  const bool joins = is_labels(mode) && fibres < kFibresPerLabel * length(mode);
  for (Index k = 0; k < count(model_.modes); ++k) {
    if (length(k) > model_.modes[k].option().most_dense && (k == mode || (joins && is_labels(k))))
      return true;
  }
  return false;
}

// The least variance of a direction is that at which the fit keeps a tenth of what it sees there.
Matrix Learner::directions_taken(Index mode) {
  constexpr double kLeastSignal = 0.1;
  const double signal = model_.evidence->amplitude() * model_.basis_variance();
  const double per_level = data_->totals().weight / static_cast<double>(data_->shape()[mode]);
  const double least = kLeastSignal * model_.evidence->noise() / (per_level * signal);
  Turn turn = take_turn(context_, *model_.fit, mode, model_.alive, least);
  model_.alive = turn.alive;
  return std::move(turn.directions);
}

// Returns the modes that have had their update for this round: all the long ones but a free one
// that has a spectrum to learn.
Shape Learner::pass_turn(Index round) {
  Shape modes;
  for (Index k = 0; k < count(model_.modes); ++k) {
    if (is_long(k)) modes.push_back(k);
  }
  Index first = 0;
  for (const Index k : modes) first = std::max(first, model_.modes[k].option().spectrum_rounds);
  Shape done;
  for (const Index k : modes) {
    ModePrior& prior = model_.modes[k];
    const bool is_free = round < first || k == modes[(round - first) % count(modes)];
    if (!is_free || prior.is_confined() || prior.option().largest.is_identity()) done.push_back(k);
    if (is_free && prior.is_confined()) prior.release();
    if (!is_free && !prior.is_confined()) prior.confine(context_, directions_taken(k));
  }
  return done;
}

void Learner::adapt(Index round) {
  const Shape done = pass_turn(round);
  update([&](Index k) {
    ModePrior& prior = model_.modes[k];
    if (std::count(done.begin(), done.end(), k) > 0) return 1.0;
    const bool spectrum = round < prior.option().spectrum_rounds || is_long(k);
    if (!spectrum && !prior.option().learns_covariance) return 1.0;
    const ModeEvidence evidence = model_.evidence->along(context_, k, spectrum);
    return spectrum ? prior.adapt_spectrum(context_, evidence)
                    : prior.adapt_covariance(context_, evidence);
  });
}

}  // namespace smoothtucker
