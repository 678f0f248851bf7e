// A dense covariance costs the cube of a mode's length. Long modes therefore take turns, as in
// alternating least squares: one is free, and the others are confined to the directions that they
// took when they last were. Each direction's variance is its energy in that fit, which dies away
// unless it is above the largest that noise alone would give.
#ifndef SMOOTHTUCKER_MODEL_TURNS_H
#define SMOOTHTUCKER_MODEL_TURNS_H

#include "model/evidence.h"

namespace smoothtucker {

// The functions of a free `mode`, combined into the leading directions of the `fit` and scaled by
// their singular values. There are about twice as many as the `earlier` turn found alive. Each
// keeps at least `least_share` of the variance, so that the next turn can find a weak component.
struct Turn {
  Matrix directions;
  Index alive;
};

Turn take_turn(const Context& context, const Estimate& fit, Index mode, Index earlier,
               double least_share);

}  // namespace smoothtucker

#endif
