#ifndef SMOOTHTUCKER_VALIDATION_H
#define SMOOTHTUCKER_VALIDATION_H

#include "problem.h"

namespace smoothtucker {

// The observations that a fold keeps back, in the standardised units of its training cells.
struct HeldOut {
  std::vector<Index> cells;
  Vector values;
  Vector weights;
  Vector unseen;  // 1 where the fold hides the cell's whole slice, else 0
  Vector scales;  // from those units to the data's
  Vector lower;   // predictions are clamped to these
  Vector upper;
  // In place of cells and values. It has a single scale, and leaves no misses.
  std::optional<Observations> summary;
};

struct Score {
  double error = 0;  // the root mean square over all folds
  // What candidates are compared by. Errors in whole slices can dwarf the others while no candidate
  // changes them, so this is the geometric mean of the two kinds, weighted by their numbers.
  double criterion = 0;
  Vector fold_squares;  // the mean square in each
  Vector misses;        // observed minus predicted, fold after fold
};

// Scores fit(fold), which gives every cell of the grid, in the data's units. With `robust`, gross
// outliers are left out: no candidate can predict them.
Score score_folds(Executor& executor, const std::vector<HeldOut>& folds, bool robust,
                  const std::function<Vector(Index fold)>& fit);

// From the absolute values of residuals.
double huber_threshold_for(Vector sizes);

}  // namespace smoothtucker

#endif
