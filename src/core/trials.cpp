#include "trials.h"

#include <cmath>
#include <utility>

namespace smoothtucker {

namespace {

// Whether `score` is within one standard error of `best`, fold by fold.
bool is_tied(const Score& score, const Score& best) {
  const Eigen::ArrayXd excess = score.fold_squares - best.fold_squares;
  const auto folds = static_cast<double>(excess.size());
  if (folds < 2) return false;
  return excess.mean() <= std::sqrt((excess - excess.mean()).square().mean() / (folds - 1));
}

}  // namespace

Trials::Trials(const Context& context, Splits splits, const SearchPlan& plan)
    : context_(context), splits_(std::move(splits)), plan_(plan) {
  if (!splits_.held_out.empty()) negligible_error_ = 1e-4 * splits_.held_out[0].scales.minCoeff();
  Observations& all = splits_.training.back();
  Belief belief = first_belief(all, plan.modes, plan.learn_threshold);
  auto reader = std::make_unique<Learner>(context, std::move(all), belief, plan.learn_threshold);
  read_modes(context, plan.modes, *reader);
  gain_unit_ = reader->gain_unit();
  // A fold starts without the fit to all cells, which has seen the ones that it holds out.
  belief = reader->belief();
  belief.fitted.resize(0);
  belief.step = 1;
  learners_.resize(splits_.held_out.size());
  context.executor.for_each(count(learners_), [&](Index fold) {
    Belief own = belief;
    if (!plan.learn_threshold) own.huber_threshold = splits_.training[fold].huber_threshold;
    learners_[fold] = std::make_unique<Learner>(context, std::move(splits_.training[fold]), own,
                                                plan.learn_threshold);
    learners_[fold]->refit();
  });
  learners_.push_back(std::move(reader));
}

void Trials::for_each_learner(const std::function<void(Learner&)>& task) {
  context_.executor.for_each(count(learners_), [&](Index split) { task(*learners_[split]); });
}

void Trials::adapt() {
  for_each_learner([&](Learner& learner) { learner.adapt(adaptations_); });
  ++adaptations_;
}

Trials::Snapshot Trials::snapshot() const {
  Snapshot snapshot{{}, adaptations_};
  for (const auto& learner : learners_) snapshot.beliefs.push_back(learner->belief());
  return snapshot;
}

void Trials::restore(Snapshot snapshot) {
  for (Index split = 0; split < count(learners_); ++split) {
    learners_[split]->adopt(std::move(snapshot.beliefs[split]));
  }
  adaptations_ = snapshot.adaptations;
}

Penalties Trials::penalties(Index split, const Setting& setting) {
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

Score Trials::score(const Setting& setting) {
  return score_folds(context_.executor, splits_.held_out, plan_.robust, [&](Index fold) {
    return learners_[fold]->fit_at(plan_.model, penalties(fold, setting));
  });
}

double Trials::validate(const Setting& setting, bool favoured) {
  for (Index t = 0; t < count(settings_); ++t) {
    const Trial& trial = result_.trials[t];
    const bool same = settings_[t].lambda == setting.lambda && settings_[t].mu == setting.mu;
    if (same && trial.adaptations == adaptations_) return trial.score.criterion;
  }
  Penalties stated = penalties(count(learners_) - 1, setting);
  stated.lambda = plan_.lambdas.empty() ? stated.lambda * splits_.units.back() : setting.lambda;
  result_.trials.push_back({adaptations_, stated, score(setting)});
  settings_.push_back(setting);
  const Score& now = result_.trials.back().score;
  Index loser = count(settings_) - 1;
  if (now.criterion < chosen().score.criterion || (favoured && is_tied(now, chosen().score))) {
    std::swap(loser, result_.chosen);
  }
  if (loser != result_.chosen) result_.trials[loser].score.misses.resize(0);
  return now.criterion;
}

// Errors far below the spread of the data are not worth a worse conditioned problem.
double Trials::relative_gain(double before, double after) const {
  return after > negligible_error_ ? (1 - after / before) / gain_unit_ : 0;
}

SearchResult Trials::finish() {
  result_.belief = belief();
  result_.matrices = result_.belief.matrices(context_);
  return std::move(result_);
}

}  // namespace smoothtucker
