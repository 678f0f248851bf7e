#ifndef SMOOTHTUCKER_SOLVER_LOSS_H
#define SMOOTHTUCKER_SOLVER_LOSS_H

#include <memory>
#include <string>

#include "runtime/types.h"

namespace smoothtucker {

struct LossChoice {
  std::string name = "squared";
  double threshold = kInfinity;  // Huber's
};

// Consecutive sites of the split loss sum_i stiffness_i root_i^2 loss(y_i, z_i / root_i).
struct SplitSites {
  const double* values;
  const double* root;
  const double* stiffness;
  Index size;
};

// loss(y, x): what it costs to fit x where y was observed. It is convex in x, and 0 at best. These
// functions take many sites at once. A new loss states them for one: see loss_squared.h.
class Loss {
 public:
  virtual ~Loss() = default;

  virtual bool is_squared() const = 0;

  virtual Vector values(const VectorIn& y, const VectorIn& x) const = 0;
  virtual Vector slopes(const VectorIn& y, const VectorIn& x) const = 0;
  // The limits of the slopes as x goes to infinity, on the `side` of 1 or -1.
  virtual Vector steepest_slopes(const VectorIn& y, double side) const = 0;
  // An x at which the loss has each slope. There slope * x - loss(y, x) is the conjugate's value.
  virtual Vector with_slopes(const VectorIn& y, const VectorIn& slopes) const = 0;
  // z = argmin of the split loss + step / 2 |z - s|^2
  virtual void prox(const SplitSites& sites, double step, const double* s, double* z) const = 0;
};

std::unique_ptr<Loss> make_loss(const LossChoice& choice);

}  // namespace smoothtucker

#endif
