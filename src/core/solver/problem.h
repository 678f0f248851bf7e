// Equation (10) of Imaizumi and Hayashi (2017), with weights, any loss and bounds:
//
//   minimise  (1/n) sum_i w_i loss(y_i, (Gamma W)_i) + lambda sum_k gamma_k |W_(k)|_* + mu |W|^2
//   subject to  lower <= Gamma W <= upper,  where n = sum_i w_i.
#ifndef SMOOTHTUCKER_SOLVER_PROBLEM_H
#define SMOOTHTUCKER_SOLVER_PROBLEM_H

#include "basis/recipe.h"
#include "data/store.h"
#include "solver/loss.h"

namespace smoothtucker {

// Both empty, or both with a value for every site.
struct Bounds {
  VectorView lower{nullptr, 0};
  VectorView upper{nullptr, 0};

  bool any() const { return lower.size() > 0; }
};

struct SchattenNorm {
  bool latent = false;       // or else overlapped
  Vector mode_weights = {};  // the gamma_k; empty for a ridge alone
};

// All but the penalties, which vary along a path.
struct Problem {
  SharedStore data;
  std::vector<Recipe> bases;
  LossChoice loss;
  SchattenNorm norm;
  Bounds bounds = {};
  // Empty, or by site what a deviance adds to Gamma W. Other losses take it from the values.
  VectorView offset{nullptr, 0};
};

struct Penalties {
  double lambda = 0;
  double mu = 0;
};

}  // namespace smoothtucker

#endif
