#ifndef SMOOTHTUCKER_BASIS_H
#define SMOOTHTUCKER_BASIS_H

#include <optional>

#include "linalg.h"

namespace smoothtucker {

// How much cheaper smooth functions are than rough ones.
struct Decay {
  double rate;
  double knee;   // the frequency at which the decay sets in
  double level;  // an extra factor on the constant function
};

// (1 + (frequency / knee)^2)^(-rate / 2)
Vector decay_weights(const Decay& decay, const VectorIn& frequency);

// A weighted orthonormal series on [0, 1]: the constant, and then for m = 1, 2, ... either
// sqrt(2) cos(pi m u) or, if periodic, the pair sqrt(2) sin(2 pi m u), sqrt(2) cos(2 pi m u).
struct TrigonometricSeries {
  bool periodic;
  Vector weights;                   // one per function
  std::optional<Matrix> transform;  // if present, its columns combine the functions
};

// Writes the derivative of order `deriv` of each function (columns) at each of `u` (rows).
void evaluate_series(const Context& context, const TrigonometricSeries& series, const VectorIn& u,
                     int deriv, MatrixOut out);

}  // namespace smoothtucker

#endif
