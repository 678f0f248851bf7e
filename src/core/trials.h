#ifndef SMOOTHTUCKER_TRIALS_H
#define SMOOTHTUCKER_TRIALS_H

#include "search.h"

namespace smoothtucker {

// A candidate's penalties: as the user fixed them, or else multiples of each split's natural ones.
using Setting = Penalties;

// A learner for every split, kept in step, and the record of the candidates validated with them.
class Trials {
 public:
  // Reads the modes from all observed cells, and starts each fold from what that found.
  Trials(const Context& context, Splits splits, const SearchPlan& plan);

  void for_each_learner(const std::function<void(Learner&)>& task);
  void adapt();
  Index adaptations() const { return adaptations_; }

  struct Snapshot {
    std::vector<Belief> beliefs;
    Index adaptations;
  };
  Snapshot snapshot() const;
  void restore(Snapshot snapshot);
  const Belief& belief() const { return learners_.back()->belief(); }

  Score score(const Setting& setting);
  // Scores and records a candidate, unless that was done before, and returns its criterion. It
  // becomes the chosen one if it is better or, when `favoured`, no worse than chance allows.
  double validate(const Setting& setting, bool favoured = false);

  const Trial& chosen() const { return result_.trials[result_.chosen]; }
  const Setting& chosen_setting() const { return settings_[result_.chosen]; }
  double relative_gain(double before, double after) const;

  SearchResult finish();

 private:
  Penalties penalties(Index split, const Setting& setting);

  const Context& context_;
  Splits splits_;
  const SearchPlan& plan_;
  double negligible_error_ = 0;
  double gain_unit_ = 1;
  std::vector<std::unique_ptr<Learner>> learners_;
  Index adaptations_ = 0;
  std::vector<Setting> settings_;  // of the trials
  SearchResult result_;
};

}  // namespace smoothtucker

#endif
