#include "smoothness.h"

#include <cmath>

namespace smoothtucker {

namespace {

constexpr double kWorthARound = 0.02;  // in deviance per observation: 1% of the error
constexpr int kMostRounds = 25;

// Whether the fit's two ends are as close as neighbouring levels, and closer than distant ones.
// Levels that were not observed say nothing. The first cosine is monotone, and so sorts any axis.
bool ends_could_meet(const Context& context, const Learner& learner, Index mode) {
  const Matrix& functions = *learner.belief().bases[mode].family().functions;
  std::vector<Index> order(functions.rows());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(),
            [&](Index a, Index b) { return functions(a, 1) < functions(b, 1); });
  const Vector& shares = learner.data().level_shares[mode];
  if (std::min(shares[order.front()], shares[order.back()]) < shares.mean() / 4) return true;
  Vector scratch;
  const Operand fit =
      Unfolding(learner.data().shape, mode).of(context, learner.belief().fitted, scratch);
  const auto distance = [&](Index a, Index b) {
    using Row = Eigen::Map<const Vector, 0, Eigen::InnerStride<>>;
    const auto row = [&](Index i) {
      return Row(fit.middle_rows(i, 1).data, fit.cols, Eigen::InnerStride<>(fit.col_step()));
    };
    return (row(a) - row(b)).norm();
  };
  const double step =
      std::max(distance(order[0], order[1]), distance(order.back(), order.end()[-2]));
  const Index half = count(order) / 2;
  const double far =
      std::max(distance(order[0], order[half]), distance(order[half / 2], order[half + half / 2]));
  return distance(order.front(), order.back()) < std::min(3 * step, 0.6 * far);
}

// Keeps the variance of the signal.
void replace_basis(Belief& belief, Index mode, const ModeBasis& basis) {
  belief.amplitude *= belief.bases[mode].variance() / basis.variance();
  belief.bases[mode] = basis;
}

void make_periodic(Belief& belief, const ModeOptions& options, Index mode) {
  replace_basis(belief, mode,
                ModeBasis(*options.periodic, belief.bases[mode], options.periodic_ratio));
}

// Each mode is tried on its own against the same fit, so their order does not matter.
bool choose_periodic_modes(const Context& context, const std::vector<ModeOptions>& modes,
                           Learner& learner) {
  constexpr double kClearEvidence = 4;
  const double margin = kClearEvidence / static_cast<double>(learner.data().observed);
  Vector gains = Vector::Zero(count(modes));
  context.executor.for_each(count(modes), [&](Index k) {
    const ModeBasis& basis = learner.belief().bases[k];
    const bool smooth = &basis.family() == &modes[k].family && basis.decay().rate > 0;
    if (!modes[k].periodic || !smooth || !ends_could_meet(context, learner, k)) return;
    Belief belief = learner.belief();
    make_periodic(belief, modes[k], k);
    Learner trial = learner.sibling(belief);
    trial.refit();
    gains[k] = learner.deviance() - trial.deviance() - margin;
  });
  if (!(gains.maxCoeff() > 0)) return false;
  Belief belief = learner.belief();
  for (Index k = 0; k < count(modes); ++k) {
    if (gains[k] > 0) make_periodic(belief, modes[k], k);
  }
  learner.adopt(belief);
  learner.refit();
  return true;
}

// Where noise dominates, cautious steps crawl. They give way to bold ones once the noise is known,
// or has had all the rounds that it is worth.
void climb(Learner& learner, int least_rounds) {
  Pace pace = Pace::kCautious;
  for (int round = 1; round <= kMostRounds; ++round) {
    const double deviance = learner.deviance();
    const double noise = learner.belief().noise;
    const bool could_grow = learner.may_grow(pace);
    learner.learn_smoothness(pace);
    const bool stalled =
        round >= least_rounds && deviance - learner.deviance() < kWorthARound * learner.gain_unit();
    const bool noise_is_known = std::abs(learner.belief().noise / noise - 1) < 0.02;
    if (pace == Pace::kCautious && (stalled || noise_is_known) && learner.sees_mostly_noise()) {
      pace = Pace::kBold;
    } else if (stalled && could_grow) {
      break;
    }
  }
}

// On clustered coordinates no affordable number of cosines tells neighbours apart. That is right if
// they are alike, and otherwise the evened coordinates do far better.
void try_even_spacing(const std::vector<ModeOptions>& modes, const Belief& first,
                      Learner& learner) {
  if (std::none_of(modes.begin(), modes.end(), [](const ModeOptions& mode) { return mode.evened; }))
    return;
  Belief belief = first;
  for (Index k = 0; k < count(modes); ++k) {
    if (modes[k].evened)
      replace_basis(belief, k, ModeBasis(*modes[k].evened, learner.data().shape[k]));
  }
  Learner trial = learner.sibling(belief);
  trial.refit();
  climb(trial, 3);
  if (trial.deviance() < learner.deviance() - kWorthARound) learner.adopt(trial.belief());
}

}  // namespace

Belief first_belief(const Observations& data, const std::vector<ModeOptions>& modes,
                    bool learn_threshold) {
  Belief belief;
  for (Index k = 0; k < count(modes); ++k) {
    belief.bases.emplace_back(modes[k].family, data.shape[k]);
  }
  const double noise_share = all_rough(modes) ? 0.5 : 0.05;
  belief.amplitude = (all_rough(modes) ? 0.5 : 1) / belief.basis_variance();
  belief.noise = noise_share * data.total_weight / static_cast<double>(data.observed);
  belief.huber_threshold = learn_threshold ? 0.1 : data.huber_threshold;
  return belief;
}

void read_modes(const Context& context, const std::vector<ModeOptions>& modes, Learner& learner) {
  const Belief first = learner.belief();
  learner.refit();
  climb(learner, 3);
  try_even_spacing(modes, first, learner);
  if (choose_periodic_modes(context, modes, learner)) climb(learner, 1);
  learner.drop_idle_functions();
}

}  // namespace smoothtucker
