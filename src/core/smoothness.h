#ifndef SMOOTHTUCKER_SMOOTHNESS_H
#define SMOOTHTUCKER_SMOOTHNESS_H

#include "learner.h"

namespace smoothtucker {

struct ModeOptions {
  Family family;
  // Alternatives, taken if the evidence prefers them.
  std::optional<Family> periodic;
  std::optional<Family> evened;  // on coordinates whose spacing has been evened out
  double periodic_ratio;         // the periodic frequency of a wave of frequency 1 in `family`
};

// With no smooth mode, the evidence cannot tell a signal that is the same in every direction from
// noise, and held-out cells cannot show that the observed ones were merely copied.
inline bool all_rough(const std::vector<ModeOptions>& modes) {
  return std::all_of(modes.begin(), modes.end(),
                     [](const ModeOptions& mode) { return mode.family.first_decay == 0; });
}

// A belief with moderately smooth modes, whose signal has the variance of the data.
Belief first_belief(const Observations& data, const std::vector<ModeOptions>& modes,
                    bool learn_threshold);

// Learns each mode's decay, size and periodicity by raising the marginal likelihood.
void read_modes(const Context& context, const std::vector<ModeOptions>& modes, Learner& learner);

}  // namespace smoothtucker

#endif
