#include "model/smoothness.h"

#include <cmath>

namespace smoothtucker {

namespace {

constexpr double kWorthARound = 0.02;  // in deviance per observation: 1% of the error
constexpr int kMostRounds = 25;
constexpr int kLeastRounds = 3;  // from a first guess, whose noise may be far off

// Whether the fit's two ends are as close as neighbouring levels, and closer than distant ones.
// Levels that were hardly observed say nothing. This only spares the evidence a hopeless trial.
bool ends_could_meet(const Context& context, const Learner& learner, Index mode) {
  constexpr double kHardlyObserved = 0.25;  // of the mean level's weight
  constexpr double kMostSteps = 3;
  constexpr double kMostOfFar = 0.6;
  const Vector& coords = learner.data().coords()[mode];
  std::vector<Index> order(coords.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](Index a, Index b) { return coords[a] > coords[b]; });
  const Vector& shares = learner.data().level_shares()[mode];
  if (std::min(shares[order.front()], shares[order.back()]) < kHardlyObserved * shares.mean())
    return true;
  const auto distance = [&](Index a, Index b) {
    return learner.model().fit->slice_distance(context, mode, order[a], order[b]);
  };
  const Index last = count(order) - 1;
  const Index half = count(order) / 2;
  const double step = std::max(distance(0, 1), distance(last, last - 1));
  const double far = std::max(distance(0, half), distance(half / 2, half + half / 2));
  return distance(0, last) < std::min(kMostSteps * step, kMostOfFar * far);
}

// Keeps the variance of the signal.
void replace_prior(GaussianModel& model, Index mode, const ModePrior& prior) {
  model.amplitude *= model.modes[mode].variance() / prior.variance();
  model.modes[mode] = prior;
}

void make_periodic(GaussianModel& model, const ModeOptions& options, Index mode) {
  replace_prior(model, mode,
                ModePrior(*options.periodic, model.modes[mode], options.periodic_ratio));
}

// Each mode is tried on its own against the same fit, so their order does not matter.
bool choose_periodic_modes(const Context& context, const std::vector<ModeOptions>& modes,
                           Learner& learner) {
  constexpr double kClearEvidence = 4;  // in deviance: two standard deviations
  const double margin = kClearEvidence / static_cast<double>(learner.data().totals().observed);
  Vector gains = Vector::Zero(count(modes));
  context.executor.for_each(count(modes), [&](Index k) {
    const ModePrior& prior = learner.model().modes[k];
    const bool smooth = &prior.option() == &modes[k].usual && prior.decay().rate > 0;
    if (!modes[k].periodic || !smooth || !ends_could_meet(context, learner, k)) return;
    GaussianModel model = learner.model();
    make_periodic(model, modes[k], k);
    Learner trial = learner.sibling(model);
    trial.refit();
    gains[k] = learner.deviance() - trial.deviance() - margin;
  });
  if (!(gains.maxCoeff() > 0)) return false;
  GaussianModel model = learner.model();
  for (Index k = 0; k < count(modes); ++k) {
    if (gains[k] > 0) make_periodic(model, modes[k], k);
  }
  learner.adopt(model);
  learner.refit();
  return true;
}

// Where noise dominates, cautious steps crawl. They give way to bold ones once the noise is known,
// or has had all the rounds that it is worth.
void climb(Learner& learner, int least_rounds) {
  constexpr double kSteadyNoise = 0.02;  // its relative change in a round
  Pace pace = Pace::kCautious;
  for (int round = 1; round <= kMostRounds; ++round) {
    const double deviance = learner.deviance();
    const double noise = learner.model().noise;
    const bool could_grow = learner.may_grow(pace);
    learner.learn_smoothness(pace);
    const bool stalled =
        round >= least_rounds && deviance - learner.deviance() < kWorthARound * learner.gain_unit();
    const bool noise_is_known = std::abs(learner.model().noise / noise - 1) < kSteadyNoise;
    if (pace == Pace::kCautious && (stalled || noise_is_known) && learner.sees_mostly_noise()) {
      pace = Pace::kBold;
    } else if (stalled && could_grow) {
      break;
    }
  }
}

// On clustered coordinates no affordable number of cosines tells neighbours apart. That is right if
// they are alike, and otherwise the evened coordinates do far better.
void try_even_spacing(const std::vector<ModeOptions>& modes, const GaussianModel& first,
                      Learner& learner) {
  if (std::none_of(modes.begin(), modes.end(), [](const ModeOptions& mode) { return mode.evened; }))
    return;
  GaussianModel model = first;
  for (Index k = 0; k < count(modes); ++k) {
    if (modes[k].evened) replace_prior(model, k, ModePrior(*modes[k].evened));
  }
  Learner trial = learner.sibling(model);
  trial.refit();
  climb(trial, kLeastRounds);
  if (trial.deviance() < learner.deviance() - kWorthARound) learner.adopt(trial.model());
}

}  // namespace

GaussianModel first_model(const Store& data, const std::vector<ModeOptions>& modes,
                          const LossChoice& loss) {
  // Shares of the data's variance. Without smoothness, nothing yet tells signal from noise.
  constexpr double kSmoothNoise = 0.05;
  constexpr double kRoughNoise = 0.5;
  const bool rough = all_rough(modes);
  GaussianModel model;
  for (const ModeOptions& mode : modes) model.modes.emplace_back(mode.usual);
  model.amplitude = (rough ? 1 - kRoughNoise : 1) / model.basis_variance();
  model.noise = (rough ? kRoughNoise : kSmoothNoise) * data.totals().weight /
                static_cast<double>(data.totals().observed);
  model.loss = loss;
  return model;
}

void learn_modes(const Context& context, const std::vector<ModeOptions>& modes, Learner& learner) {
  const GaussianModel first = learner.model();
  learner.refit();
  climb(learner, kLeastRounds);
  try_even_spacing(modes, first, learner);
  if (choose_periodic_modes(context, modes, learner)) climb(learner, 1);
  learner.drop_idle_functions();
}

}  // namespace smoothtucker
