#ifndef SMOOTHTUCKER_TUNING_FOLDS_H
#define SMOOTHTUCKER_TUNING_FOLDS_H

#include "data/gaps.h"

namespace smoothtucker {

struct FoldPlan {
  int folds;
  double share;  // of the observed cells, for each fold
  std::uint64_t seed;
};

// The observed cells that each fold hides. Folds imitate the gaps: shaped ones are copied to other
// places, and scattered cells are added, in the proportions that the gaps have. Gaps at the ends
// of fibres are copied to the ends of what is observed, so that the folds extrapolate as the fit
// must. Two folds share cells only where their shapes cross, or one forecasts from further back.
std::vector<std::vector<Index>> draw_folds(const Mask& mask, const FoldPlan& plan);

}  // namespace smoothtucker

#endif
