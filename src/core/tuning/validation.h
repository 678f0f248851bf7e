#ifndef SMOOTHTUCKER_TUNING_VALIDATION_H
#define SMOOTHTUCKER_TUNING_VALIDATION_H

#include "data/held_out.h"

namespace smoothtucker {

struct Score {
  double error = 0;  // the root mean square over all folds
  // What candidates are compared by. Errors in whole slices can dwarf the others while no candidate
  // changes them, so this is the geometric mean of the two kinds, weighted by their numbers.
  double criterion = 0;
  Vector fold_squares;         // the mean square in each
  std::vector<Vector> misses;  // by fold, observed minus predicted
};

// Scores fit(fold), which gives a value at every site, in the data's units. With `robust`, gross
// outliers are left out: no candidate can predict them.
Score score_folds(Executor& executor, const std::vector<HeldOut>& folds, bool robust,
                  const std::function<Vector(Index fold)>& fit);

}  // namespace smoothtucker

#endif
