#ifndef SMOOTHTUCKER_MODEL_DECAY_FIT_H
#define SMOOTHTUCKER_MODEL_DECAY_FIT_H

#include "basis/recipe.h"
#include "runtime/executor.h"

namespace smoothtucker {

// The evidence on each function of a basis, the constant first. See ModeEvidence.
struct FunctionEvidence {
  Eigen::ArrayXd frequency;
  Eigen::ArrayXd variance;  // under which it was gathered
  Eigen::ArrayXd observed;
  Eigen::ArrayXd expected;
  Eigen::ArrayXd information;
};

struct DecayFit {
  Decay decay;
  double amplitude;  // the factor on its squared weights
};

// The decay that the evidence makes most likely.
DecayFit fit_decay(Executor& executor, const FunctionEvidence& evidence);

}  // namespace smoothtucker

#endif
