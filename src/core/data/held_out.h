#ifndef SMOOTHTUCKER_DATA_HELD_OUT_H
#define SMOOTHTUCKER_DATA_HELD_OUT_H

#include "data/store.h"

namespace smoothtucker {

// What a fit gets wrong, in the units of the data.
struct Errors {
  Vector misses;  // observed minus predicted
  Vector weights;
  Vector unseen;  // 1 where the fold hides the observation's whole slice, else 0
};

// The observations that a fold keeps back.
struct HeldOut {
  // From a fit's values at the sites of the fold's training store.
  std::function<Errors(Executor& executor, const Vector& fitted)> errors;
  double least_scale;  // of those that take standardised values to the data's units
};

// Observations at some of those sites, standardised as the training values are.
struct HeldOutSites {
  Shape sites;
  Vector values;
  Vector weights;
  Vector unseen;
  Vector scales;  // to the data's units
  Vector lower;   // predictions are clamped to these, unless they are empty
  Vector upper;
};

HeldOut hold_out(HeldOutSites observations);

// Observations that are known only by a store, standardised in the same way but with each weight
// times its scale squared. They give one error, their root mean square, with their whole `weight`.
HeldOut hold_out(SharedStore rescaled, double weight, double least_scale);

}  // namespace smoothtucker

#endif
