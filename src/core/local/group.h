#ifndef SMOOTHTUCKER_LOCAL_GROUP_H
#define SMOOTHTUCKER_LOCAL_GROUP_H

#include "local/process.h"
#include "runtime/lanes.h"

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

  // A kernel that is not constant, or the sum of several whose terms vary along no other mode. A
  // constant one must be 1.
  struct Factor {
    Shape terms;
    Index mode;
    Matrix table;  // by pair of levels
    Index first;   // its first column in the strips
  };

  // The factors from `first` up to `last`, which multiply to some of the covariance.
  struct Product {
    Index first;
    Index last;
  };

  static Mode mode_of(const Matrix& coords, Shape levels);
  void add_factors(Index term);

  // The members are taken a strip at a time, from `row`. The strips hold each factor's covariances
  // between those members and a level in each column, so that products run over whole strips.
  template <typename Visit>
  void for_each_entry(Index row, const Visit& visit) const;
  void fill_strips(Index row, Matrix& strips) const;
  // The product's factors but one, if any, between member j and the members of the strips.
  Strip multiply(Product product, Index skipped, const Matrix& strips, Index j) const;
  void add_values(Index row, const Matrix& strips, Matrix& lower) const;
  void add_slopes(Index row, const Matrix& strips, const Matrix& weights, Matrix& slopes) const;

  const Process& process_;
  Index size_;
  Index width_ = 0;  // of the strips
  std::vector<Mode> modes_;
  std::vector<Factor> factors_;
  std::vector<Product> products_;
  Eigen::MatrixXi offsets_;  // by factor and member, where its level's strip starts
};

}  // namespace smoothtucker

#endif
