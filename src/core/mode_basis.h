#ifndef SMOOTHTUCKER_MODE_BASIS_H
#define SMOOTHTUCKER_MODE_BASIS_H

#include "basis.h"
#include "evidence.h"

namespace smoothtucker {

// The functions that a mode may use, smoothest first, and what may be learned about them.
struct Family {
  std::optional<Matrix> functions;  // on the grid, before any decay; absent for the identity
  Vector frequency;
  std::optional<double> decay;  // absent if it is to be learned
  double first_decay;           // where the learning starts
  bool learn_size;
  // The first rounds of adaptation learn a weight for each function, which says as much about
  // unobserved levels as about the others. Later ones may learn any mixing of the functions.
  Index spectrum_rounds;
  bool learns_covariance;

  // Without a steep decay the size is what makes the basis smooth. The evidence cannot tell how
  // wildly a large one would swing inside the gaps, so the folds choose.
  bool size_is_validated() const { return learn_size && decay && *decay < 1; }
};

// A cautious step takes every coefficient to be well determined, which is MacKay's, and crawls
// where most are lost in noise. A bold one does not, but discards them for good, so it has to wait
// until the noise is known.
enum class Pace { kCautious, kBold };

// One mode's basis while it is being learned: functions * diag(decay weights) * transform.
// Each update returns the factor by which it asks the amplitude to change.
class ModeBasis {
 public:
  ModeBasis(const Family& family, Index extent);

  // Another family with the same spectrum, for one whose frequencies count `ratio` times as fast.
  ModeBasis(const Family& family, const ModeBasis& like, double ratio);

  std::optional<Matrix> matrix(const Context& context) const;

  bool learns_smoothness() const {
    return !family_->decay || (family_->learn_size && !family_->size_is_validated());
  }
  bool can_grow() const { return size_ < family_->functions->cols(); }
  void grow();
  double learn_smoothness(const Context& context, const ModeEvidence& evidence, Pace pace);
  void add_needed_functions(const ModeEvidence& evidence);
  void drop_idle_functions(const ModeEvidence& evidence);
  double adapt_spectrum(const Context& context, const ModeEvidence& evidence);
  double adapt_covariance(const Context& context, const ModeEvidence& evidence);

  // The variance of a cell when every coefficient has variance 1.
  double variance() const { return weights().squaredNorm(); }

  const Family& family() const { return *family_; }
  Index size() const { return size_; }
  const Decay& decay() const { return decay_; }
  const std::optional<Matrix>& transform() const { return transform_; }

 private:
  Vector weights() const;
  double set_transform(const Matrix& transform);

  const Family* family_;
  Index size_;
  Decay decay_;
  std::optional<Matrix> transform_;
};

}  // namespace smoothtucker

#endif
