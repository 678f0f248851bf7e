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

  // What lies above the diagonal has no meaning.
  Matrix lower_triangle() const;
  bool share_a_cell(Index i, Index j) const {
    return std::all_of(modes_.begin(), modes_.end(),
                       [=](const Mode& mode) { return mode.places[i] == mode.places[j]; });
  }
  // Adds the derivatives of the sum of the lower triangle times `weights`.
  void add_gradients(const Matrix& weights, std::vector<Term>& gradient) const;

 private:
  struct Mode {
    Levels levels;  // those that the members have
    Shape places;   // each member's among them, and then 0 up to a whole strip
    Shape firsts;   // the members whose level no earlier one has
  };

  // A kernel that is not constant. A constant one must be 1.
  struct Factor {
    Index term;
    Index mode;
    Matrix table;  // by pair of levels
    Index first;   // its first column in the strips
  };

  static Mode mode_of(const Matrix& coords, Shape levels);

  // The members are taken a strip at a time, from `row`. The strips hold each factor's covariances
  // between those members and a level in each column, so that products run over whole strips.
  template <typename Visit>
  void for_each_entry(Index row, const Visit& visit) const;
  void fill_strips(Index row, Matrix& strips) const;
  void add_term(Index term, Index row, const Matrix& strips, Matrix& lower) const;
  void add_slopes(Index factor, Index row, const Matrix& strips, const Matrix& weights,
                  Matrix& slopes) const;

  const Process& process_;
  Index size_;
  Index width_ = 0;  // of the strips
  std::vector<Mode> modes_;
  std::vector<Factor> factors_;
  Shape term_starts_;        // term t has the factors from entry t up to entry t + 1
  Eigen::MatrixXi offsets_;  // by factor and member, where its level's strip starts
};

}  // namespace smoothtucker

#endif
