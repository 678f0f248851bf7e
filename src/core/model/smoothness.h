#ifndef SMOOTHTUCKER_MODEL_SMOOTHNESS_H
#define SMOOTHTUCKER_MODEL_SMOOTHNESS_H

#include "model/learner.h"

namespace smoothtucker {

struct ModeOptions {
  BasisOption usual;
  // Alternatives, taken if the evidence prefers them.
  std::optional<BasisOption> periodic;
  std::optional<BasisOption> evened;  // on coordinates whose spacing has been evened out
  double periodic_ratio;              // the periodic frequency of a wave of frequency 1 in `usual`
};

// With no smooth mode, the evidence cannot tell a signal that is the same in every direction from
// noise, and held-out cells cannot show that the observed ones were merely copied.
inline bool all_rough(const std::vector<ModeOptions>& modes) {
  return std::all_of(modes.begin(), modes.end(),
                     [](const ModeOptions& mode) { return mode.usual.first_decay == 0; });
}

// A model with moderately smooth modes, whose signal has the variance of the data.
GaussianModel first_model(const Store& data, const std::vector<ModeOptions>& modes,
                          const LossChoice& loss);

// Learns each mode's decay, size and periodicity by raising the marginal likelihood.
void learn_modes(const Context& context, const std::vector<ModeOptions>& modes, Learner& learner);

}  // namespace smoothtucker

#endif
