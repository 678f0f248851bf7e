#include "search.h"

#include <utility>

#include "trials.h"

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
bool try_larger_basis(Trials& trials, const SearchPlan& plan, Index mode, double& criterion) {
  Trials::Snapshot before = trials.snapshot();
  for (int ahead = 0; ahead < 2 && trials.belief().bases[mode].can_grow(); ++ahead) {
    trials.for_each_learner([&](Learner& learner) { learner.grow(mode); });
    const double now = trials.score(first_setting(plan)).criterion;
    if (criterion == kInfinity || trials.relative_gain(criterion, now) > kWorthAStep) {
      criterion = now;
      return true;
    }
  }
  trials.restore(std::move(before));
  return false;
}

void grow_bases(Trials& trials, const SearchPlan& plan) {
  double criterion = kInfinity;
  for (bool growing = true; growing;) {
    growing = false;
    for (Index k = 0; k < count(plan.modes); ++k) {
      if (!plan.modes[k].family.size_is_validated()) continue;
      if (try_larger_basis(trials, plan, k, criterion)) growing = true;
    }
  }
}

// Gains can start small, while the fit has yet to find the structure, so growing ones go on too.
void adapt_bases(Trials& trials, const SearchPlan& plan) {
  while (trials.adaptations() < plan.adaptations.value_or(0)) trials.adapt();
  trials.validate(first_setting(plan));
  if (plan.adaptations) return;
  Index least = 1;
  for (const ModeBasis& basis : trials.belief().bases) {
    const Family& family = basis.family();
    if (family.learns_covariance) least = std::max(least, family.spectrum_rounds + 1);
  }
  Trials::Snapshot best;
  for (double last_gain = 0; trials.adaptations() < kMostAdaptations;) {
    if (trials.chosen().adaptations == trials.adaptations()) best = trials.snapshot();
    const double before = trials.chosen().score.criterion;
    trials.adapt();
    const double gain = trials.relative_gain(before, trials.validate(first_setting(plan)));
    if (!(gain > std::min(kWorthAStep, last_gain)) && trials.adaptations() >= least) break;
    last_gain = gain;
  }
  if (trials.chosen().adaptations != trials.adaptations()) trials.restore(std::move(best));
}

// A free penalty stays at 0 unless the other one is 0.
void try_fixed_penalties(Trials& trials, const SearchPlan& plan) {
  if (plan.lambdas.empty() && plan.mus.empty()) return;
  const std::vector<double> zero{0};
  for (const double mu : plan.mus.empty() ? zero : plan.mus) {
    for (const double lambda : plan.lambdas.empty() ? zero : plan.lambdas) {
      Setting setting{lambda, mu};
      if (lambda == 0 && mu == 0) (plan.mus.empty() ? setting.mu : setting.lambda) = 1;
      trials.validate(setting);
    }
  }
}

struct Walk {
  Setting from;
  double Setting::*penalty;
  int most_strides;
  bool beats_ridge_on_ties = false;
};

// Multiplies one penalty by `factor` while the error falls. False if it never did.
bool stride(Trials& trials, const Walk& walk, double factor) {
  const auto validate = [&](const Setting& setting) {
    return trials.validate(setting,
                           walk.beats_ridge_on_ties && trials.chosen_setting().lambda == 0);
  };
  const double start = validate(walk.from);
  double lowest = start;
  Setting at = walk.from;
  for (int strides = 0; strides < walk.most_strides; ++strides) {
    at.*walk.penalty *= factor;
    const double criterion = validate(at);
    if (!(trials.relative_gain(lowest, criterion) > kWorthAStep / 2))
      return strides > 0 || criterion < start;
    lowest = criterion;
  }
  return true;
}

// The evidence tends to ask for a little too small a ridge, so a tie goes to the larger one. A far
// larger one would serve only the few hardest cells, at the cost of all others.
void search_mu(Trials& trials) {
  Walk walk{trials.chosen_setting(), &Setting::mu, 3};
  if (walk.from.mu == 0) walk.from.mu = 0.25;
  const Setting larger{walk.from.lambda, kStride * walk.from.mu};
  trials.validate(larger, walk.from.lambda == 0);
  const bool moved = trials.chosen_setting().mu == larger.mu;
  if (!stride(trials, walk, kStride) && !moved) stride(trials, walk, 1 / kStride);
}

// Adapted bases already do most of what the nuclear norm does. With them one probe, which trades
// half of the ridge for it, decides whether a path is worth its cost. Rough modes need the nuclear
// norm to remove noise, so there it wins ties.
void search_lambda(Trials& trials, const SearchPlan& plan) {
  Walk walk{trials.chosen_setting(), &Setting::lambda, 12, all_rough(plan.modes)};
  const bool mu_is_free = plan.mus.empty();
  if (walk.from.lambda == 0) walk.from.lambda = mu_is_free ? walk.from.mu : 1;
  if (mu_is_free && !all_rough(plan.modes)) {
    const auto has_structure = [](const ModeOptions& mode) {
      return mode.family.functions.has_value();
    };
    const bool adapted = (trials.adaptations() > 0 || !plan.adaptations) &&
                         std::all_of(plan.modes.begin(), plan.modes.end(), has_structure);
    const double ridge = trials.chosen().score.criterion;
    const double mixed = trials.validate({walk.from.lambda / 2, walk.from.mu / 2});
    if (adapted && !(trials.relative_gain(ridge, mixed) > 2 * kWorthAStep)) return;
  }
  if (mu_is_free) walk.from.mu = 0;
  if (!stride(trials, walk, kStride)) stride(trials, walk, 1 / kStride);
}

}  // namespace

SearchResult search(const Context& context, Splits splits, const SearchPlan& plan) {
  Trials trials(context, std::move(splits), plan);
  grow_bases(trials, plan);
  adapt_bases(trials, plan);
  try_fixed_penalties(trials, plan);
  if (plan.mus.empty()) search_mu(trials);
  if (plan.lambdas.empty()) search_lambda(trials, plan);
  return trials.finish();
}

}  // namespace smoothtucker
