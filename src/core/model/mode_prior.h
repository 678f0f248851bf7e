#ifndef SMOOTHTUCKER_MODEL_MODE_PRIOR_H
#define SMOOTHTUCKER_MODEL_MODE_PRIOR_H

#include "model/evidence.h"

namespace smoothtucker {

// A basis that a mode may use, at its largest, and what may be learned about it.
struct BasisOption {
  Recipe largest;
  bool learns_size;
  // For an identity this learns how much its levels share: the variance of their mean.
  bool learns_decay;
  double first_decay;  // where the learning starts
  // The first rounds of adaptation learn a weight for each function, which says as much about
  // unobserved levels as about the others. Later ones may learn any mixing of the functions.
  Index spectrum_rounds;
  bool learns_covariance;
  // With more functions and levels than this, a mode learns its covariance in a few directions.
  Index most_dense;

  // Without a steep decay the size is what makes the basis smooth. The evidence cannot tell how
  // wildly a large one would swing inside the gaps, so the folds choose.
  bool size_is_validated() const { return learns_size && !learns_decay && largest.decay.rate < 1; }
  bool has_structure() const { return learns_decay || !largest.is_plain_identity(); }
};

// A cautious step takes every coefficient to be well determined, which is MacKay's, and crawls
// where most are lost in noise. A bold one does not, but discards them for good, so it has to wait
// until the noise is known.
enum class Pace { kCautious, kBold };

// The prior covariance along one mode while it is being learned, held as its square root: the basis
// functions * diag(decay weights) * transform. Each update returns the factor by which it asks the
// amplitude to change.
class ModePrior {
 public:
  explicit ModePrior(const BasisOption& option);

  // Another option with the same spectrum, for one whose frequencies count `ratio` times as fast.
  ModePrior(const BasisOption& option, const ModePrior& like, double ratio);

  Recipe recipe(const Context& context) const;

  bool learns_smoothness() const { return option_->learns_decay || drops_functions(); }
  bool drops_functions() const { return option_->learns_size && !option_->size_is_validated(); }
  bool can_grow() const { return size() < option_->largest.size; }
  void grow();
  double learn_decay(const Context& context, const ModeEvidence& evidence, Pace pace);
  void add_needed_functions(const ModeEvidence& evidence);
  void drop_idle_functions(const ModeEvidence& evidence);
  double adapt_spectrum(const Context& context, const ModeEvidence& evidence);
  double adapt_covariance(const Context& context, const ModeEvidence& evidence);
  // Keeps only the given directions among the functions, which are the columns of a square root of
  // their covariance. release() gives the others back.
  void confine(const Context& context, const Matrix& directions);
  void release();
  bool is_confined() const { return confined_; }

  // The variance of a cell when every coefficient has variance 1.
  double variance() const;

  const BasisOption& option() const { return *option_; }
  Index size() const { return recipe_.size; }
  const Decay& decay() const { return recipe_.decay; }

 private:
  Vector frequencies() const;
  Vector weights() const { return decay().weights(frequencies()); }
  double set_transform(const Matrix& transform);

  const BasisOption* option_;
  Recipe recipe_;
  bool confined_ = false;
  std::optional<Matrix> unconfined_;  // the transform before that
};

}  // namespace smoothtucker

#endif
