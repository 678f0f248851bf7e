#ifndef SMOOTHTUCKER_SEARCH_H
#define SMOOTHTUCKER_SEARCH_H

#include "smoothness.h"
#include "validation.h"

namespace smoothtucker {

// Each fold's training cells, standardised on their own, and last all the observed cells.
struct Splits {
  std::vector<Observations> training;
  std::vector<double> units;  // by which each one's values were divided
  std::vector<HeldOut> held_out;
};

struct SearchPlan {
  std::vector<ModeOptions> modes;
  Model model;                  // its bases are ignored
  std::vector<double> lambdas;  // empty to search freely; otherwise the largest first
  std::vector<double> mus;
  std::optional<Index> adaptations;
  bool robust;
  bool learn_threshold;
};

// One validated candidate, with the penalties that it means for all the observed cells.
struct Trial {
  Index adaptations;
  Penalties penalties;
  Score score;
};

struct SearchResult {
  std::vector<Trial> trials;  // only the chosen one keeps its misses
  Index chosen = 0;
  Factors matrices;  // of the belief's bases
  Belief belief;     // refers to the plan's families
};

// Reads the modes from all observed cells. Then every split adapts its own bases while the held-out
// error falls, and the penalties are moved from what the evidence suggests while that lowers it.
SearchResult search(const Context& context, Splits splits, const SearchPlan& plan);

}  // namespace smoothtucker

#endif
