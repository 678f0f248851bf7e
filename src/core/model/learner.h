#ifndef SMOOTHTUCKER_MODEL_LEARNER_H
#define SMOOTHTUCKER_MODEL_LEARNER_H

#include "model/mode_prior.h"

namespace smoothtucker {

// The Gaussian model whose posterior mean is a ridge fit, and a rough such fit to one store.
struct GaussianModel {
  std::vector<ModePrior> modes;
  double amplitude = 1;  // the variance of each coefficient
  double noise = 0;      // the variance of an observation of weight 1
  LossChoice loss;
  Index alive = 0;  // the components that the last turn of the long modes found

  std::shared_ptr<const Estimate> fit;
  std::shared_ptr<const Evidence> evidence;  // of that fit
  double step = 1;                           // the data term's, as the last solve left it

  // The variance of a cell at an amplitude of 1.
  double basis_variance() const;
  std::vector<Recipe> recipes(const Context& context) const;
};

// Empirical Bayes: alternates between ridge fits and updates of the model from their evidence.
class Learner {
 public:
  // With `learns_threshold`, Huber's threshold follows the residuals.
  Learner(const Context& context, SharedStore data, GaussianModel model, bool learns_threshold);

  // Fits under the current model, from its last fit.
  void refit();
  void learn_smoothness(Pace pace);
  // While cautious steps crawl towards a steep decay, every function looks needed.
  bool may_grow(Pace pace) const { return pace == Pace::kBold || !sees_mostly_noise(); }
  void drop_idle_functions();
  void grow(Index mode);
  void adapt(Index round);

  // The ridge that the evidence asks for, and the lambda that would shrink as hard on its own.
  double natural_mu() const {
    return model_.noise / (2 * data_->totals().weight * model_.amplitude);
  }
  double natural_lambda(const SchattenNorm& norm);

  // A rough fit with the model's bases, at the sites. Successive calls form a warm-started path.
  Vector fit_at(const SchattenNorm& norm, const Penalties& penalties);

  // A learner of the same observations under another model.
  Learner sibling(GaussianModel model) const;

  // The unit in which a relative change of the error or the deviance is judged.
  double gain_unit() const;
  bool sees_mostly_noise() const;

  void adopt(GaussianModel model);
  const GaussianModel& model() const { return model_; }
  const Store& data() const { return *data_; }
  double deviance() const { return model_.evidence->deviance(); }

 private:
  Solver& solver(const SchattenNorm& norm);
  void discard_solver();
  void update(const std::function<double(Index mode)>& update_mode);
  bool is_long(Index mode) const;
  Matrix directions_taken(Index mode);
  Shape pass_turn(Index round);
  void set_aside_outliers();
  double residual_squares() const;

  const Context& context_;
  SharedStore given_;
  SharedStore data_;  // the same, with outliers set aside
  GaussianModel model_;
  bool learns_threshold_;
  std::unique_ptr<Solver> solver_;
  bool solver_is_ridge_ = true;
  std::optional<double> natural_lambda_;
};

}  // namespace smoothtucker

#endif
