// Equation (10) of Imaizumi and Hayashi (2017), with weights, a robust loss and bounds:
//
//   minimise  (1/n) sum_i w_i loss(y_i - (Gamma W)_i) + lambda sum_k gamma_k |W_(k)|_* + mu |W|^2
//   subject to  lower <= Gamma W <= upper,  where n = sum_i w_i.
#ifndef SMOOTHTUCKER_PROBLEM_H
#define SMOOTHTUCKER_PROBLEM_H

#include <limits>

#include "tensor.h"

namespace smoothtucker {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Products of two basis functions lie in a small space, so their values at a few nodes determine
// them. Any observations are thus equivalent, under the squared loss, to a grid of nodes with
// signed weights and signed weighted values, and to these totals.
struct Summary {
  Index observed;
  double squares;  // sum_i w_i y_i^2
  double cells;    // of the grid that the observations lie on
};

// The cells belong to someone else, and must outlive it.
struct Observations {
  Shape shape;
  VectorView values;   // zero where the weight is
  VectorView weights;  // zero where nothing was observed
  double huber_threshold = kInfinity;
  VectorView lower;  // both empty, or both with a value for every cell
  VectorView upper;
  std::optional<Summary> summary;  // if present, cells are nodes and `values` are already weighted

  // Set by summarise().
  Index observed = 0;
  double total_weight = 0;
  double squares = 0;  // the weighted sum of the squared values
  // Each level's share of the total weight. Their outer product is the best separable imitation of
  // the weights, and equals them when only whole slices are missing.
  std::vector<Vector> level_shares = {};
  bool separable = false;

  void summarise();
  // The weighted sum of the squared differences from the cells gain * fitted.
  double squares_about(Executor& executor, const VectorIn& fitted, double gain = 1) const;
  bool bounded() const { return lower.size() > 0; }
};

enum class Norm { kOverlapped, kLatent };

struct Model {
  Factors bases;  // an absent one is sqrt(extent) times the identity
  Norm norm = Norm::kOverlapped;
  Vector mode_weights;
};

struct Penalties {
  double lambda = 0;
  double mu = 0;
};

}  // namespace smoothtucker

#endif
