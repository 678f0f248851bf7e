#ifndef SMOOTHTUCKER_BASIS_RECIPE_H
#define SMOOTHTUCKER_BASIS_RECIPE_H

#include <optional>
#include <string>

#include "runtime/types.h"

namespace smoothtucker {

// How much cheaper smooth functions are than rough ones.
struct Decay {
  double rate = 0;
  double knee = 1;   // the frequency at which the decay sets in
  double level = 1;  // an extra factor on the constant function

  // (1 + (frequency / knee)^2)^(-rate / 2)
  Vector weights(const VectorIn& frequency) const {
    const Eigen::ArrayXd decayed = (1 + (frequency.array() / knee).square()).pow(-rate / 2);
    return (frequency.array() == 0).select(level, decayed);
  }
};

// The coordinates that are mapped onto [0, 1].
struct Domain {
  double start = 0;
  double length = 1;
};

// An increasing map of the coordinates, linear between the knots (from[i], to[i]).
struct Warp {
  Vector from;
  Vector to;
};

// A mode's basis as R states it, and the only form in which one passes between R and the core. Its
// functions are those of the family, times the decay's weights, combined by the transform's
// columns.
struct Recipe {
  std::string family;
  Index size = 0;
  Decay decay = {};
  Domain domain = {};
  std::optional<Warp> warp = std::nullopt;
  int moments = 0;  // of a wavelet
  std::optional<Matrix> transform = std::nullopt;

  Index functions() const { return transform ? transform->cols() : size; }

  // The identity on n levels is sqrt(n) times the unit matrix. With a transform it is any table of
  // values at the levels, such as a user's matrix.
  bool is_identity() const { return family == "identity"; }
  bool is_plain_identity() const { return is_identity() && !transform; }
};

}  // namespace smoothtucker

#endif
