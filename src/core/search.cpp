#include "search.h"

#include <cmath>
#include <utility>

namespace smoothtucker {

namespace {

// A candidate's penalties: as the user fixed them, or else multiples of each split's natural ones.
using Setting = Penalties;

class Search {
 public:
  Search(const Context& context, Splits splits, const SearchPlan& plan)
      : context_(context),
        splits_(std::move(splits)),
        plan_(plan),
        spread_(splits_.held_out.empty() ? 0 : splits_.held_out[0].scales.minCoeff()) {}

  SearchResult run() {
    start_learners();
    grow_bases();
    adapt_bases();
    try_fixed_penalties();
    if (plan_.mus.empty()) search_mu();
    if (plan_.lambdas.empty()) search_lambda();
    if (knob("ITS", 0)) std::printf("%ld ", context_.progress.iterations.load());
    result_.belief = learners_.back()->belief();
    result_.matrices = result_.belief.matrices(context_);
    return std::move(result_);
  }

 private:
  void start_learners();
  void grow_bases();
  bool try_larger_basis(Index mode, double& error);
  void adapt_once();
  void adapt_bases();
  void try_fixed_penalties();
  void search_mu();
  void search_lambda();
  void walk(Setting from, double Setting::*penalty, int most_strides);
  Setting first_setting() const;
  Penalties penalties(Index split, const Setting& setting);
  Score score(const Setting& setting);
  double validate(const Setting& setting);
  std::vector<Belief> beliefs();
  void restore(std::vector<Belief> beliefs);

  void for_each_learner(const std::function<void(Index)>& task) {
    context_.executor.for_each(count(learners_), task);
  }
  // Errors far below the spread of the data are not worth a worse conditioned problem.
  double relative_gain(double before, double after) const {
    return after > 1e-4 * spread_ ? (1 - after / before) / gain_unit_ : 0;
  }
  double best_criterion() const { return result_.trials[result_.chosen].score.criterion; }

  const Context& context_;
  Splits splits_;
  const SearchPlan& plan_;
  double spread_;
  double gain_unit_ = 1;
  std::vector<std::unique_ptr<Learner>> learners_;
  Index adaptations_ = 0;
  std::vector<Setting> settings_;  // of the trials
  SearchResult result_;
};

// A fold starts without the fit to all cells, which has seen the ones that it holds out.
void Search::start_learners() {
  Observations& all = splits_.training.back();
  Belief belief = first_belief(all, plan_.modes, plan_.learn_threshold);
  auto reader = std::make_unique<Learner>(context_, std::move(all), belief, plan_.learn_threshold);
  read_modes(context_, plan_.modes, *reader);
  gain_unit_ = reader->gain_unit();
  belief = reader->belief();
  belief.fitted.resize(0);
  belief.step = 1;
  learners_.resize(splits_.held_out.size());
  for_each_learner([&](Index f) {
    learners_[f] = std::make_unique<Learner>(context_, std::move(splits_.training[f]), belief,
                                             plan_.learn_threshold);
    learners_[f]->refit();
  });
  learners_.push_back(std::move(reader));
}

std::vector<Belief> Search::beliefs() {
  std::vector<Belief> all(learners_.size());
  for_each_learner([&](Index split) { all[split] = learners_[split]->belief(); });
  return all;
}

void Search::restore(std::vector<Belief> beliefs) {
  for_each_learner([&](Index split) { learners_[split]->adopt(std::move(beliefs[split])); });
}

// Looks two sizes ahead, since the next few functions may happen to carry nothing.
bool Search::try_larger_basis(Index mode, double& error) {
  std::vector<Belief> before = beliefs();
  for (int ahead = 0; ahead < 2; ++ahead) {
    std::vector<Belief> larger = beliefs();
    bool grown = false;
    for (Belief& belief : larger) grown = belief.bases[mode].grow();
    if (!grown) break;
    restore(std::move(larger));
    for_each_learner([&](Index split) {
      learners_[split]->refit();
      learners_[split]->adapt(std::vector<Adaptation>(plan_.modes.size(), Adaptation::kNone));
    });
    const double now = score(first_setting()).criterion;
    if (error == kInfinity || relative_gain(error, now) > 0.005) {
      error = now;
      return true;
    }
  }
  restore(std::move(before));
  return false;
}

void Search::grow_bases() {
  double error = kInfinity;
  for (bool growing = true; growing;) {
    growing = false;
    for (Index k = 0; k < count(plan_.modes); ++k) {
      if (plan_.modes[k].family.size_is_validated() && try_larger_basis(k, error)) growing = true;
    }
  }
}

void Search::adapt_once() {
  std::vector<Adaptation> adaptations;
  for (const ModeOptions& mode : plan_.modes) adaptations.push_back(mode.adaptation(adaptations_));
  for_each_learner([&](Index split) { learners_[split]->adapt(adaptations); });
  ++adaptations_;
}

void Search::adapt_bases() {
  const Index kMostAdaptations = knob("N2", 20);
  while (adaptations_ < plan_.adaptations.value_or(0)) adapt_once();
  validate(first_setting());
  if (plan_.adaptations) return;
  Index least = 1;
  for (const ModeOptions& mode : plan_.modes) {
    if (mode.learns_covariance) least = std::max(least, mode.spectrum_rounds + 1);
  }
  std::vector<Belief> best;
  // Gains can start small, when the fit has yet to find the structure, so growing ones go on.
  for (double last_gain = 0; adaptations_ < kMostAdaptations;) {
    if (result_.trials[result_.chosen].adaptations == adaptations_) best = beliefs();
    const double before = best_criterion();
    adapt_once();
    const double gain = relative_gain(before, validate(first_setting()));
    if (!(gain > std::min(knob("GAIN", 0.005), last_gain)) &&
        adaptations_ >= std::max<Index>(least, knob("MINA", 1)))
      break;
    last_gain = gain;
  }
  if (result_.trials[result_.chosen].adaptations == adaptations_) return;
  adaptations_ = result_.trials[result_.chosen].adaptations;
  restore(std::move(best));
}

// The natural ridge alone where that is allowed, since the learners have already fitted it.
Setting Search::first_setting() const {
  const auto middle = [](const std::vector<double>& values) { return values[values.size() / 2]; };
  if (plan_.lambdas.empty()) {
    const double mu = plan_.mus.empty() ? 1 : middle(plan_.mus);
    return {mu > 0 ? 0.0 : 1.0, mu};
  }
  const double lambda = middle(plan_.lambdas);
  return {lambda, !plan_.mus.empty() ? middle(plan_.mus) : lambda > 0 ? 0.0 : 1.0};
}

void Search::try_fixed_penalties() {
  if (plan_.lambdas.empty() && plan_.mus.empty()) return;
  // A free penalty stays at 0 unless the other one is.
  const std::vector<double> zero{0};
  for (const double mu : plan_.mus.empty() ? zero : plan_.mus) {
    for (const double lambda : plan_.lambdas.empty() ? zero : plan_.lambdas) {
      const bool neither = lambda == 0 && mu == 0;
      validate(
          {neither && plan_.lambdas.empty() ? 1 : lambda, neither && plan_.mus.empty() ? 1 : mu});
    }
  }
}

void Search::search_mu() {
  Setting from = settings_[result_.chosen];
  if (from.mu == 0) from.mu = 0.25;
  walk(from, &Setting::mu, knob("MUS", 3));
}

// Adapted bases already do most of what the nuclear norm does, so there one probe, which trades
// half of the ridge for it, decides whether a path is worth its cost.
void Search::search_lambda() {
  Setting from = settings_[result_.chosen];
  const bool mu_is_free = plan_.mus.empty();
  if (from.lambda == 0) from.lambda = mu_is_free ? from.mu : 1;
  const bool adapted = adaptations_ > 0 &&
                       std::none_of(plan_.modes.begin(), plan_.modes.end(), [](const auto& mode) {
                         return !mode.learns_covariance && !mode.family.functions;
                       });
  if (!knob("NUC", 1)) return;
  if (mu_is_free && (adapted || !plan_.adaptations)) {
    const double ridge = best_criterion();
    if (!(relative_gain(ridge, validate({from.lambda / 2, from.mu / 2})) > 0.01) && adapted) return;
  }
  if (mu_is_free) from.mu = 0;
  walk(from, &Setting::lambda, 12);
}

// Moves one penalty up while the error falls, or else down.
void Search::walk(Setting from, double Setting::*penalty, int most_strides) {
  constexpr double kStride = 2.5;
  const double start = validate(from);
  for (const double factor : {kStride, 1 / kStride}) {
    Setting at = from;
    double lowest = start;
    for (int strides = 0; strides < most_strides; ++strides) {
      at.*penalty *= factor;
      const double error = validate(at);
      if (!(relative_gain(lowest, error) > knob("WG", 0.002))) break;
      lowest = error;
    }
    if (lowest < start) return;
  }
}

Penalties Search::penalties(Index split, const Setting& setting) {
  Learner& learner = *learners_[split];
  Penalties penalties = setting;
  if (plan_.mus.empty()) penalties.mu *= learner.natural_mu();
  if (!plan_.lambdas.empty()) {
    penalties.lambda /= splits_.units[split];
  } else if (setting.lambda > 0) {
    penalties.lambda *= learner.natural_lambda(plan_.model);
  }
  return penalties;
}

Score Search::score(const Setting& setting) {
  return score_folds(context_.executor, splits_.held_out, plan_.robust, [&](Index fold) {
    return learners_[fold]->fit_at(plan_.model, penalties(fold, setting));
  });
}

double Search::validate(const Setting& setting) {
  for (Index t = 0; t < count(settings_); ++t) {
    const bool same = settings_[t].lambda == setting.lambda && settings_[t].mu == setting.mu;
    if (same && result_.trials[t].adaptations == adaptations_)
      return result_.trials[t].score.criterion;
  }
  Score scored = score(setting);
  Penalties stated = penalties(count(learners_) - 1, setting);
  stated.lambda = plan_.lambdas.empty() ? stated.lambda * splits_.units.back() : setting.lambda;
  if (knob("TRACE", 0))
    std::printf("adapt %ld l %g mu %g err %g its %ld\n", adaptations_, setting.lambda, setting.mu,
                scored.error, context_.progress.iterations.load());
  settings_.push_back(setting);
  result_.trials.push_back({adaptations_, stated, std::move(scored)});
  Index loser = count(settings_) - 1;
  if (result_.trials.back().score.criterion < best_criterion()) std::swap(loser, result_.chosen);
  if (loser != result_.chosen) result_.trials[loser].score.misses.resize(0);
  return result_.trials.back().score.criterion;
}

}  // namespace

SearchResult search(const Context& context, Splits splits, const SearchPlan& plan) {
  return Search(context, std::move(splits), plan).run();
}

}  // namespace smoothtucker
