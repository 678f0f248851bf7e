#include "tuning/cross_validation.h"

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

CrossValidation::CrossValidation(const Context& context, Splits splits, const SearchPlan& plan)
    : context_(context), splits_(std::move(splits)), plan_(plan) {
  constexpr double kNegligibleError = 1e-4;  // of the spread of the data
  constexpr double kFirstThreshold = 0.1;    // likewise; the first refit replaces it
  if (!splits_.held_out.empty())
    negligible_error_ = kNegligibleError * splits_.held_out[0].least_scale;
  const SharedStore& all = splits_.training.back();
  const double threshold =
      plan.learns_threshold ? kFirstThreshold : plan.loss.threshold / splits_.units.back();
  auto whole = std::make_unique<Learner>(context, all,
                                         first_model(*all, plan.modes, {plan.loss.name, threshold}),
                                         plan.learns_threshold);
  learn_modes(context, plan.modes, *whole);
  gain_unit_ = whole->gain_unit();
  learners_.resize(splits_.held_out.size());
  context.executor.for_each(count(learners_), [&](Index fold) {
    // A fold starts without the fit to all the observations, which has seen those that it holds
    // out.
    GaussianModel own = whole->model();
    own.fit.reset();
    own.step = 1;
    if (!plan.learns_threshold) own.loss.threshold = plan.loss.threshold / splits_.units[fold];
    learners_[fold] = std::make_unique<Learner>(context, splits_.training[fold], std::move(own),
                                                plan.learns_threshold);
    learners_[fold]->refit();
  });
  learners_.push_back(std::move(whole));
}

void CrossValidation::for_each_learner(const std::function<void(Learner&)>& task) {
  context_.executor.for_each(count(learners_), [&](Index split) { task(*learners_[split]); });
}

void CrossValidation::adapt() {
  for_each_learner([&](Learner& learner) { learner.adapt(adaptations_); });
  ++adaptations_;
}

CrossValidation::Snapshot CrossValidation::snapshot() const {
  Snapshot snapshot{{}, adaptations_};
  for (const auto& learner : learners_) snapshot.models.push_back(learner->model());
  return snapshot;
}

void CrossValidation::restore(Snapshot snapshot) {
  for (Index split = 0; split < count(learners_); ++split) {
    learners_[split]->adopt(std::move(snapshot.models[split]));
  }
  adaptations_ = snapshot.adaptations;
}

Penalties CrossValidation::penalties(Index split, const Setting& setting) {
  Learner& learner = *learners_[split];
  Penalties penalties = setting;
  if (plan_.mus.empty()) penalties.mu *= learner.natural_mu();
  if (!plan_.lambdas.empty()) {
    penalties.lambda /= splits_.units[split];
  } else if (setting.lambda > 0) {
    penalties.lambda *= learner.natural_lambda(plan_.norm);
  }
  return penalties;
}

Score CrossValidation::score(const Setting& setting) {
  return score_folds(
      context_.executor, splits_.held_out, !make_loss(plan_.loss)->is_squared(),
      [&](Index fold) { return learners_[fold]->fit_at(plan_.norm, penalties(fold, setting)); });
}

double CrossValidation::validate(const Setting& setting, bool favoured) {
  for (Index t = 0; t < count(settings_); ++t) {
    const Candidate& candidate = result_.candidates[t];
    const bool same = settings_[t].lambda == setting.lambda && settings_[t].mu == setting.mu;
    if (same && candidate.adaptations == adaptations_) return candidate.score.criterion;
  }
  Penalties stated = penalties(count(learners_) - 1, setting);
  stated.lambda = plan_.lambdas.empty() ? stated.lambda * splits_.units.back() : setting.lambda;
  result_.candidates.push_back({adaptations_, stated, score(setting)});
  settings_.push_back(setting);
  const Score& now = result_.candidates.back().score;
  Index loser = count(settings_) - 1;
  if (now.criterion < chosen().score.criterion || (favoured && is_tied(now, chosen().score))) {
    std::swap(loser, result_.chosen);
  }
  if (loser != result_.chosen) result_.candidates[loser].score.misses.clear();
  return now.criterion;
}

// Errors far below the spread of the data are not worth a worse conditioned problem.
double CrossValidation::relative_gain(double before, double after) const {
  return after > negligible_error_ ? (1 - after / before) / gain_unit_ : 0;
}

SearchResult CrossValidation::finish() {
  result_.model = model();
  result_.gain_unit = gain_unit_;
  result_.bases = model().recipes(context_);
  const Estimate& fit = *model().fit;
  result_.coefficients = ModeProduct(context_, unrotations(fit.bases)).applied(fit.coefficients);
  return std::move(result_);
}

}  // namespace smoothtucker
