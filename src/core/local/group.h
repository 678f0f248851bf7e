#ifndef SMOOTHTUCKER_LOCAL_GROUP_H
#define SMOOTHTUCKER_LOCAL_GROUP_H

#include "local/process.h"

namespace smoothtucker {

constexpr double kAboveRounding = 1e-10;  // of the sums that make up the covariances

// The covariances of a few members of a sample under every term but the noise. Each kernel is
// evaluated once for each pair of the levels that they have.
class GroupCovariance {
 public:
  GroupCovariance(const Process& process, const Sample& sample, const Shape& members);

  Matrix lower_triangle() const;
  bool share_a_cell(Index i, Index j) const {
    return std::all_of(places_.begin(), places_.end(),
                       [=](const std::vector<int>& places) { return places[i] == places[j]; });
  }
  // Adds the derivatives of the sum of the lower triangle times `weights`.
  void add_term_gradient(Index term, const Matrix& weights, Term& gradient) const;

 private:
  // The members' covariances with member j along one mode, from j onwards, are column[place[i]].
  const double* column(Index term, Index mode, Index j) const {
    return &tables_[term][mode](0, places_[mode][j]);
  }

  const Process& process_;
  std::vector<Levels> levels_;               // by mode, those that the members have
  std::vector<std::vector<int>> places_;     // by mode, each member's among them
  std::vector<std::vector<Matrix>> tables_;  // by term and mode, their covariances
};

}  // namespace smoothtucker

#endif
