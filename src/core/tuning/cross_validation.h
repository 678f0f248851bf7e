#ifndef SMOOTHTUCKER_TUNING_CROSS_VALIDATION_H
#define SMOOTHTUCKER_TUNING_CROSS_VALIDATION_H

#include "tuning/search.h"

namespace smoothtucker {

// A candidate's penalties: as the user fixed them, or else multiples of each split's natural ones.
using Setting = Penalties;

// A learner for every split, kept in step, and the record of the candidates validated with them.
class CrossValidation {
 public:
  // Learns the modes from all the observations, and starts each fold from what that found.
  CrossValidation(const Context& context, Splits splits, const SearchPlan& plan);

  void for_each_learner(const std::function<void(Learner&)>& task);
  void adapt();
  Index adaptations() const { return adaptations_; }

  struct Snapshot {
    std::vector<GaussianModel> models;
    Index adaptations;
  };
  Snapshot snapshot() const;
  void restore(Snapshot snapshot);
  const GaussianModel& model() const { return learners_.back()->model(); }

  Score score(const Setting& setting);
  // Scores and records a candidate, unless that was done before, and returns its criterion. It
  // becomes the chosen one if it is better or, when `favoured`, no worse than chance allows.
  double validate(const Setting& setting, bool favoured = false);

  const Candidate& chosen() const { return result_.candidates[result_.chosen]; }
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
  std::vector<Setting> settings_;  // of the candidates
  SearchResult result_;
};

}  // namespace smoothtucker

#endif
