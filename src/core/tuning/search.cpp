#include "tuning/search.h"

#include <utility>

#include "tuning/cross_validation.h"

namespace smoothtucker {

namespace {

constexpr double kWorthAStep = 0.005;  // the relative gain for which a stage goes on
constexpr double kStride = 2.5;        // between neighbouring penalties
constexpr Index kMostAdaptations = 20;

// The natural ridge alone where that is allowed, since the learners have already fitted it.
Setting first_setting(const SearchPlan& plan) {
  const auto middle = [](const std::vector<double>& values) { return values[values.size() / 2]; };
  if (plan.lambdas.empty()) {
    const double mu = plan.mus.empty() ? 1 : middle(plan.mus);
    return {mu > 0 ? 0.0 : 1.0, mu};
  }
  const double lambda = middle(plan.lambdas);
  if (!plan.mus.empty()) return {lambda, middle(plan.mus)};
  return {lambda, lambda > 0 ? 0.0 : 1.0};
}

// Looks two sizes ahead, since the next few functions may happen to carry nothing.
bool try_larger_basis(CrossValidation& folds, const SearchPlan& plan, Index mode,
                      double& criterion) {
  CrossValidation::Snapshot before = folds.snapshot();
  for (int ahead = 0; ahead < 2 && folds.model().modes[mode].can_grow(); ++ahead) {
    folds.for_each_learner([&](Learner& learner) { learner.grow(mode); });
    const double now = folds.score(first_setting(plan)).criterion;
    if (criterion == kInfinity || folds.relative_gain(criterion, now) > kWorthAStep) {
      criterion = now;
      return true;
    }
  }
  folds.restore(std::move(before));
  return false;
}

void grow_bases(CrossValidation& folds, const SearchPlan& plan) {
  double criterion = kInfinity;
  for (bool growing = true; growing;) {
    growing = false;
    for (Index k = 0; k < count(plan.modes); ++k) {
      if (!plan.modes[k].usual.size_is_validated()) continue;
      if (try_larger_basis(folds, plan, k, criterion)) growing = true;
    }
  }
}

// Gains can start small, while the fit has yet to find the structure, so growing ones go on too.
void adapt_bases(CrossValidation& folds, const SearchPlan& plan) {
  while (folds.adaptations() < plan.adaptations.value_or(0)) folds.adapt();
  folds.validate(first_setting(plan));
  if (plan.adaptations) return;
  Index least = 1;
  for (const ModePrior& prior : folds.model().modes) {
    const BasisOption& option = prior.option();
    if (option.learns_covariance) least = std::max(least, option.spectrum_rounds + 1);
  }
  CrossValidation::Snapshot best;
  for (double last_gain = 0; folds.adaptations() < kMostAdaptations;) {
    if (folds.chosen().adaptations == folds.adaptations()) best = folds.snapshot();
    const double before = folds.chosen().score.criterion;
    folds.adapt();
    const double gain = folds.relative_gain(before, folds.validate(first_setting(plan)));
    if (!(gain > std::min(kWorthAStep, last_gain)) && folds.adaptations() >= least) break;
    last_gain = gain;
  }
  if (folds.chosen().adaptations != folds.adaptations()) folds.restore(std::move(best));
}

// A free penalty stays at 0 unless the other one is 0.
void try_fixed_penalties(CrossValidation& folds, const SearchPlan& plan) {
  if (plan.lambdas.empty() && plan.mus.empty()) return;
  const std::vector<double> zero{0};
  for (const double mu : plan.mus.empty() ? zero : plan.mus) {
    for (const double lambda : plan.lambdas.empty() ? zero : plan.lambdas) {
      Setting setting{lambda, mu};
      if (lambda == 0 && mu == 0) (plan.mus.empty() ? setting.mu : setting.lambda) = 1;
      folds.validate(setting);
    }
  }
}

// A line search on one penalty.
struct LineSearch {
  Setting from;
  double Setting::*penalty;
  int most_strides;
  bool beats_ridge_on_ties = false;
};

// Multiplies one penalty by `factor` while the error falls. False if it never did.
bool stride(CrossValidation& folds, const LineSearch& line, double factor) {
  const auto validate = [&](const Setting& setting) {
    return folds.validate(setting, line.beats_ridge_on_ties && folds.chosen_setting().lambda == 0);
  };
  const double start = validate(line.from);
  double lowest = start;
  Setting at = line.from;
  for (int strides = 0; strides < line.most_strides; ++strides) {
    at.*line.penalty *= factor;
    const double criterion = validate(at);
    if (!(folds.relative_gain(lowest, criterion) > kWorthAStep / 2))
      return strides > 0 || criterion < start;
    lowest = criterion;
  }
  return true;
}

// The evidence tends to ask for a little too small a ridge, so a tie goes to the larger one. A far
// larger one would serve only the few hardest cells, at the cost of all others.
void search_mu(CrossValidation& folds) {
  constexpr int kMostStrides = 3;
  constexpr double kBesideLambda =
      0.25;  // of the natural ridge, where lambda does most of the work
  LineSearch line{folds.chosen_setting(), &Setting::mu, kMostStrides};
  if (line.from.mu == 0) line.from.mu = kBesideLambda;
  const Setting larger{line.from.lambda, kStride * line.from.mu};
  folds.validate(larger, line.from.lambda == 0);
  const bool moved = folds.chosen_setting().mu == larger.mu;
  if (!stride(folds, line, kStride) && !moved) stride(folds, line, 1 / kStride);
}

// Adapted bases already do most of what the nuclear norm does. With them one probe, which trades
// half of the ridge for it, decides whether a path is worth its cost. Rough modes need the nuclear
// norm to remove noise, so there it wins ties.
void search_lambda(CrossValidation& folds, const SearchPlan& plan) {
  constexpr int kMostStrides = 12;  // nearly five powers of ten
  LineSearch line{folds.chosen_setting(), &Setting::lambda, kMostStrides, all_rough(plan.modes)};
  const bool mu_is_free = plan.mus.empty();
  if (line.from.lambda == 0) line.from.lambda = mu_is_free ? line.from.mu : 1;
  if (mu_is_free && !all_rough(plan.modes)) {
    const auto has_structure = [](const ModeOptions& mode) { return mode.usual.has_structure(); };
    const bool adapted = (folds.adaptations() > 0 || !plan.adaptations) &&
                         std::all_of(plan.modes.begin(), plan.modes.end(), has_structure);
    const double ridge = folds.chosen().score.criterion;
    const double mixed = folds.validate({line.from.lambda / 2, line.from.mu / 2});
    if (adapted && !(folds.relative_gain(ridge, mixed) > 2 * kWorthAStep)) return;
  }
  if (mu_is_free) line.from.mu = 0;
  if (!stride(folds, line, kStride)) stride(folds, line, 1 / kStride);
}

}  // namespace

SearchResult search(const Context& context, Splits splits, const SearchPlan& plan) {
  CrossValidation folds(context, std::move(splits), plan);
  grow_bases(folds, plan);
  adapt_bases(folds, plan);
  try_fixed_penalties(folds, plan);
  if (plan.mus.empty()) search_mu(folds);
  if (plan.lambdas.empty()) search_lambda(folds, plan);
  return folds.finish();
}

}  // namespace smoothtucker
