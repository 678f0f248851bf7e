#include "smoothness.h"

#include <cmath>

namespace smoothtucker {

namespace {

// False where the fit's two ends are clearly further apart than neighbouring levels are. Levels
// that were not observed say nothing. The first two functions locate the ends on any axis.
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
  return distance(order.front(), order.back()) < 4 * step;
}

void make_periodic(Belief& belief, const ModeOptions& options, Index mode) {
  ModeBasis& basis = belief.bases[mode];
  const double variance = basis.variance();
  basis = ModeBasis(*options.periodic, basis, options.periodic_ratio);
  belief.amplitude *= variance / basis.variance();
}

// Each mode is tried on its own against the same fit, so their order does not matter.
bool choose_periodic_modes(const Context& context, const std::vector<ModeOptions>& modes,
                           Learner& learner) {
  constexpr double kClearEvidence = 4;
  const double margin = kClearEvidence / static_cast<double>(learner.data().observed);
  Vector gains = Vector::Zero(count(modes));
  context.executor.for_each(count(modes), [&](Index k) {
    const bool smooth = learner.belief().bases[k].decay().rate > 0;
    if (!modes[k].periodic || !smooth || !ends_could_meet(context, learner, k)) return;
    Belief belief = learner.belief();
    make_periodic(belief, modes[k], k);
    Learner trial(context, learner.data(), belief, false);
    trial.refit();
    gains[k] = learner.deviance() - trial.deviance() - margin;
    if (knob("TRACE", 0))
      std::printf("periodic %ld gain %g\n", k, gains[k] * learner.data().observed);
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

void climb(Learner& learner) {
  for (int round = 0; round < knob("N1", 8); ++round) {
    const double before = learner.deviance();
    learner.learn_smoothness();
    if (knob("TRACE", 0)) std::printf("dev %g\n", learner.deviance());
    if (std::abs(before - learner.deviance()) < knob("DEV", 0.02)) break;
  }
}

}  // namespace

Belief first_belief(const Observations& data, const std::vector<ModeOptions>& modes,
                    bool learn_threshold) {
  Belief belief;
  for (Index k = 0; k < count(modes); ++k) {
    belief.bases.emplace_back(modes[k].family, data.shape[k]);
    belief.amplitude /= belief.bases.back().variance();
  }
  belief.noise = knob("S2", 0.05) * data.total_weight / static_cast<double>(data.observed);
  belief.huber_threshold = learn_threshold ? knob("H0", 0.1) : data.huber_threshold;
  return belief;
}

void read_modes(const Context& context, const std::vector<ModeOptions>& modes, Learner& learner) {
  learner.refit();
  climb(learner);
  if (choose_periodic_modes(context, modes, learner)) climb(learner);
}

}  // namespace smoothtucker
