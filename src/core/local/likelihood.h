#ifndef SMOOTHTUCKER_LOCAL_LIKELIHOOD_H
#define SMOOTHTUCKER_LOCAL_LIKELIHOOD_H

#include "local/conditionals.h"
#include "local/group.h"

namespace smoothtucker {

// The covariance matrix of one conditional's members, and its Cholesky factor L.
class FactoredGroup {
 public:
  FactoredGroup(const Context& context, const Process& process, const Sample& sample,
                const Conditional& group);

  // The targets' rows of the inverse of L, transposed. They turn the members' values into the
  // targets' innovations, which are independent with variance 1.
  const Matrix& whitening() const { return whitening_; }

  // Minus twice the log density of the targets given the others, up to a constant.
  double deviance() const;
  void add_deviance_gradient(std::vector<Term>& gradient) const;

 private:
  Vector values() const;

  const Context& context_;
  const Process& process_;
  const Sample& sample_;
  const Conditional& group_;
  GroupCovariance covariance_;
  Matrix factor_;
  Matrix whitening_;
};

struct ProcessDeviance {
  double value = 0;
  std::vector<Term> gradient;
};

// The sum over the conditionals. It is exact if they are one, and otherwise still has the right
// expectation of its gradient, whatever the pattern of the gaps.
ProcessDeviance deviance(const Context& context, const Process& process, const Sample& sample,
                         const std::vector<Conditional>& groups, bool with_gradient);

}  // namespace smoothtucker

#endif
