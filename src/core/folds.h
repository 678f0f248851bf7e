#ifndef SMOOTHTUCKER_FOLDS_H
#define SMOOTHTUCKER_FOLDS_H

#include "gaps.h"

namespace smoothtucker {

struct FoldPlan {
  int folds;
  double share;  // of the observed cells, for each fold
  std::uint64_t seed;
};

// The fold, from 1, that holds each cell out, or 0. Folds imitate the gaps: shaped ones are copied
// to other places, and scattered cells are added in the proportion that the gaps have.
std::vector<int> draw_folds(const Mask& mask, const FoldPlan& plan);

}  // namespace smoothtucker

#endif
