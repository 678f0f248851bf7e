#ifndef SMOOTHTUCKER_SMOOTHNESS_H
#define SMOOTHTUCKER_SMOOTHNESS_H

#include "learner.h"

namespace smoothtucker {

struct ModeOptions {
  Family family;
  std::optional<Family> periodic;  // to be taken if the evidence prefers it
  double periodic_ratio;           // its frequency, for a wave of frequency 1 in `family`
  Adaptation adaptation;
};

// A belief with moderately smooth modes, whose signal has the variance of the data.
Belief first_belief(const Observations& data, const std::vector<ModeOptions>& modes,
                    bool learn_threshold);

// Learns each mode's decay, size and periodicity by raising the marginal likelihood.
void read_modes(const Context& context, const std::vector<ModeOptions>& modes, Learner& learner);

}  // namespace smoothtucker

#endif
