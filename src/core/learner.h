#ifndef SMOOTHTUCKER_LEARNER_H
#define SMOOTHTUCKER_LEARNER_H

#include "mode_basis.h"

namespace smoothtucker {

// A Gaussian model of one set of observations, as bases and a ridge, with a rough fit under it.
struct Belief {
  std::vector<ModeBasis> bases;
  double amplitude = 1;
  double noise = 0;
  double huber_threshold = kInfinity;
  Vector fitted;
  std::shared_ptr<const Evidence> evidence;  // of that fit
  double step = 1;                           // the data term's, as the last solve left it

  double basis_variance() const;
  Factors matrices(const Context& context) const;
};

// Alternates between ridge fits and updates of the belief from their evidence.
class Learner {
 public:
  // With `learn_threshold`, Huber's threshold follows the residuals.
  Learner(const Context& context, Observations data, Belief belief, bool learn_threshold);

  // Fits under the current belief, from its last fit.
  void refit();
  void learn_smoothness(Pace pace);
  // While cautious steps crawl towards a steep decay, every function looks needed.
  bool may_grow(Pace pace) const { return pace == Pace::kBold || !sees_mostly_noise(); }
  void drop_idle_functions();
  void grow(Index mode);
  void adapt(Index round);

  // The ridge that the evidence asks for, and the lambda that would press as hard on its own.
  double natural_mu() const { return belief_.noise / (2 * data_.total_weight * belief_.amplitude); }
  double natural_lambda(const Model& model);

  // The cells of a rough fit with the belief's bases. Successive calls form a warm-started path.
  Vector fit_at(const Model& model, const Penalties& penalties);

  // A learner of the same observations under another belief. It borrows them, so it must be gone
  // before this one is next updated.
  Learner sibling(Belief belief) const {
    return {context_, data_, std::move(belief), learn_threshold_};
  }

  // The unit in which a relative change of the error or the deviance is judged.
  double gain_unit() const;
  bool sees_mostly_noise() const { return gain_unit() < 0.8; }

  void adopt(Belief belief);
  const Belief& belief() const { return belief_; }
  const Observations& data() const { return data_; }
  double deviance() const { return belief_.evidence->deviance(); }

 private:
  Solver& solver(const Model& model, bool ridge_only);
  void discard_solver();
  void update(const std::function<double(Index mode)>& update_mode);
  void set_aside_outliers();
  double residual_squares();

  const Context& context_;
  Observations data_;
  VectorView readings_;  // the values as they were given
  Vector cleaned_;       // and with outliers set aside
  Belief belief_;
  bool learn_threshold_;
  std::unique_ptr<Solver> solver_;
  bool solver_is_ridge_ = true;
  std::optional<double> natural_lambda_;
};

}  // namespace smoothtucker

#endif
