#ifndef SMOOTHTUCKER_LOCAL_LIKELIHOOD_H
#define SMOOTHTUCKER_LOCAL_LIKELIHOOD_H

#include "local/conditionals.h"
#include "local/process.h"

namespace smoothtucker {

// The covariance matrix of one conditional's members, and its Cholesky factor L.
class FactoredGroup {
 public:
  FactoredGroup(const Context& context, const Process& process, const Sample& sample,
                const Conditional& group);

  // The targets' rows of the inverse of L, transposed. They turn the members' values into the
  // targets' innovations, which are independent with variance 1.
  const Matrix& whitening() const { return whitening_; }

  // The targets less their means given the others.
  Vector misses() const;

  // Minus twice the log density of the targets given the others, up to a constant. Adds its
  // derivatives to `gradient`.
  double deviance(std::vector<Term>& gradient) const;

 private:
  Vector values() const;
  void add_term(Index term);
  void add_term_gradient(Index term, const Matrix& weights, Term& gradient) const;
  // The members' covariances with member j along one mode, from j onwards, are column[place[i]].
  const double* column(Index term, Index mode, Index j) const {
    return &tables_[term][mode](0, places_[mode][j]);
  }

  const Context& context_;
  const Process& process_;
  const Sample& sample_;
  const Conditional& group_;
  std::vector<Levels> levels_;               // by mode, those that the members have
  std::vector<std::vector<int>> places_;     // by mode, each member's among them
  std::vector<std::vector<Matrix>> tables_;  // by term and mode, their covariances
  Matrix factor_;
  Matrix whitening_;
};

// The misses of the conditionals' targets. Other observations get NaN.
Vector conditional_misses(const Context& context, const Process& process, const Sample& sample,
                          const std::vector<Conditional>& groups);

struct ProcessDeviance {
  double value = 0;
  std::vector<Term> gradient;
};

// The sum over the conditionals. It is exact if they are one, and otherwise still has the right
// expectation of its gradient, whatever the pattern of the gaps.
ProcessDeviance deviance(const Context& context, const Process& process, const Sample& sample,
                         const std::vector<Conditional>& groups);

}  // namespace smoothtucker

#endif
