#ifndef SMOOTHTUCKER_TUNING_SEARCH_H
#define SMOOTHTUCKER_TUNING_SEARCH_H

#include "model/smoothness.h"
#include "tuning/validation.h"

namespace smoothtucker {

// Each fold's training observations, standardised on their own, and last all the observations.
struct Splits {
  std::vector<SharedStore> training;
  std::vector<double> units;  // by which each one's values were divided
  std::vector<HeldOut> held_out;
};

struct SearchPlan {
  std::vector<ModeOptions> modes;
  SchattenNorm norm;
  std::vector<double> lambdas;  // empty to search freely; otherwise the largest first
  std::vector<double> mus;
  std::optional<Index> adaptations;
  LossChoice loss;  // in the data's units
  bool learns_threshold;
};

// One validated candidate, with the penalties that it means for all the observations.
struct Candidate {
  Index adaptations;
  Penalties penalties;
  Score score;
};

struct SearchResult {
  std::vector<Candidate> candidates;  // only the chosen one keeps its misses
  Index chosen = 0;
  GaussianModel model;        // for all the observations; it refers to the plan's options
  std::vector<Recipe> bases;  // that model's
  Vector coefficients;        // of its ridge fit, for those bases
  double gain_unit = 1;       // see Learner::gain_unit()
};

// Learns the modes from all the observations. Then every split adapts its own bases while the
// held-out error falls, and the penalties are moved from what the evidence suggests while that
// lowers it.
SearchResult search(const Context& context, Splits splits, const SearchPlan& plan);

}  // namespace smoothtucker

#endif
