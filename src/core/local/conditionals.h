// The density of the observations is a product of conditional ones, in any order. Vecchia's
// approximation keeps only the nearest in each condition. Here the order runs from coarse to fine,
// so that every scale has its say, and neighbours are taken in groups that share one condition.
#ifndef SMOOTHTUCKER_LOCAL_CONDITIONALS_H
#define SMOOTHTUCKER_LOCAL_CONDITIONALS_H

#include "runtime/executor.h"

namespace smoothtucker {

// Up to this many observations are a single group.
constexpr Index kMostExact = 256;

// A permutation of 0 to n - 1 that depends on n alone.
Shape random_order(Index n);

struct Conditional {
  Shape members;  // first the observations that are given, then the targets
  Index given;
  Index stage;  // of the order; each doubles the density of the observations so far

  Index targets() const { return count(members) - given; }
};

// Every observation, with a row of `places`, is the target of one. If there are few, that is exact.
std::vector<Conditional> plan_conditionals(Executor& executor, const Matrix& places);

// At most `most` of them, from all stages. Fine stages have more, but not in full proportion.
std::vector<Conditional> sample_conditionals(std::vector<Conditional> all, Index most);

}  // namespace smoothtucker

#endif
