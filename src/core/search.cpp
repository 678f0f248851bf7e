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
      : context_(context), splits_(std::move(splits)), plan_(plan) {}

  SearchResult run() {
    start_learners();
    adapt_bases();
    try_fixed_penalties();
    if (plan_.mus.empty()) search_mu();
    if (plan_.lambdas.empty()) search_lambda();
    result_.belief = learners_.back()->belief();
    return std::move(result_);
  }

 private:
  void start_learners();
  void adapt_once();
  void adapt_bases();
  void try_fixed_penalties();
  void search_mu();
  void search_lambda();
  void walk(Setting from, double Setting::*penalty, double stride);
  Setting first_setting() const;
  Penalties penalties(Index split, const Setting& setting);
  double validate(const Setting& setting);

  void for_each_learner(const std::function<void(Index)>& task) {
    context_.executor.for_each(count(learners_), task);
  }
  double best_error() const { return result_.trials[result_.chosen].score.error; }

  const Context& context_;
  Splits splits_;
  const SearchPlan& plan_;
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

void Search::adapt_once() {
  std::vector<Adaptation> adaptations;
  for (const ModeOptions& mode : plan_.modes) adaptations.push_back(mode.adaptation);
  for_each_learner([&](Index split) { learners_[split]->adapt(adaptations); });
  ++adaptations_;
}

void Search::adapt_bases() {
  const Index kMostAdaptations = knob("N2", 20);
  while (adaptations_ < plan_.adaptations.value_or(0)) adapt_once();
  validate(first_setting());
  if (plan_.adaptations) return;
  std::vector<Belief> best(learners_.size());
  for (Index stalls = 0; stalls < knob("PAT", 1) && adaptations_ < kMostAdaptations;) {
    if (result_.trials[result_.chosen].adaptations == adaptations_) {
      for_each_learner([&](Index split) { best[split] = learners_[split]->belief(); });
    }
    const double before = best_error();
    adapt_once();
    stalls = validate(first_setting()) < (1 - knob("GAIN", 0.005)) * before ? 0 : stalls + 1;
  }
  if (result_.trials[result_.chosen].adaptations == adaptations_) return;
  adaptations_ = result_.trials[result_.chosen].adaptations;
  for_each_learner([&](Index split) { learners_[split]->adopt(std::move(best[split])); });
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
  walk(from, &Setting::mu, knob("STRIDE", 2.5));
}

// Adapted bases already do most of what the nuclear norm does, so there one probe, which trades
// half of the ridge for it, decides whether a path is worth its cost.
void Search::search_lambda() {
  Setting from = settings_[result_.chosen];
  const bool mu_is_free = plan_.mus.empty();
  if (from.lambda == 0) from.lambda = mu_is_free ? from.mu : 1;
  const bool adapted =
      adaptations_ > 0 &&
      std::none_of(plan_.modes.begin(), plan_.modes.end(), [](const auto& mode) {
        return mode.adaptation != Adaptation::kCovariance && !mode.family.functions;
      });
  if (!knob("NUC", 1)) return;
  if (mu_is_free && (adapted || !plan_.adaptations)) {
    const double ridge_error = best_error();
    if (!(validate({from.lambda / 2, from.mu / 2}) < 0.99 * ridge_error) && adapted) return;
  }
  if (mu_is_free) from.mu = 0;
  walk(from, &Setting::lambda, 2.5);
}

// Moves one penalty up while the error falls, or else down.
void Search::walk(Setting from, double Setting::*penalty, double stride) {
  constexpr int kMostStrides = 12;
  const double start = validate(from);
  for (const double factor : {stride, 1 / stride}) {
    Setting at = from;
    double lowest = start;
    for (int strides = 0; strides < kMostStrides; ++strides) {
      at.*penalty *= factor;
      const double error = validate(at);
      if (!(error < (1 - knob("WG", 0.002)) * lowest)) break;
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

double Search::validate(const Setting& setting) {
  for (Index t = 0; t < count(settings_); ++t) {
    const bool same = settings_[t].lambda == setting.lambda && settings_[t].mu == setting.mu;
    if (same && result_.trials[t].adaptations == adaptations_) return result_.trials[t].score.error;
  }
  Score score = score_folds(context_.executor, splits_.held_out, plan_.robust, [&](Index fold) {
    return learners_[fold]->fit_at(plan_.model, penalties(fold, setting));
  });
  Penalties stated = penalties(count(learners_) - 1, setting);
  stated.lambda = plan_.lambdas.empty() ? stated.lambda * splits_.units.back() : setting.lambda;
  if (knob("TRACE", 0))
    std::printf("adapt %ld l %g mu %g err %g its %ld\n", adaptations_, setting.lambda, setting.mu,
                score.error, context_.progress.iterations.load());
  settings_.push_back(setting);
  result_.trials.push_back({adaptations_, stated, std::move(score)});
  Index loser = count(settings_) - 1;
  if (result_.trials.back().score.error < best_error()) std::swap(loser, result_.chosen);
  if (loser != result_.chosen) result_.trials[loser].score.misses.resize(0);
  return result_.trials.back().score.error;
}

}  // namespace

SearchResult search(const Context& context, Splits splits, const SearchPlan& plan) {
  return Search(context, std::move(splits), plan).run();
}

}  // namespace smoothtucker
