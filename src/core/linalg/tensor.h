#ifndef SMOOTHTUCKER_LINALG_TENSOR_H
#define SMOOTHTUCKER_LINALG_TENSOR_H

#include "linalg/decompositions.h"

namespace smoothtucker {

// A tensor as the matrix with a row for each level of one mode. Singular values and Gram matrices
// do not depend on the order of the columns, which is whatever one transposition gives.
class Unfolding {
 public:
  Unfolding(const Shape& shape, Index mode);

  // The unfolded layout is the tensor's own for the first and the last mode.
  bool moves_cells() const { return before_ > 1 && after_ > 1; }
  Operand matrix(const double* unfolded) const;

  // The unfolding of `tensor`, which borrows `scratch` if cells have to move.
  Operand of(const Context& context, const VectorIn& tensor, Vector& scratch) const;
  // Moves them back.
  void refold(const Context& context, const VectorIn& unfolded, VectorOut tensor) const;

  // The sum over each level of the mode.
  Vector level_sums(const VectorIn& tensor) const;

 private:
  Index before_ = 1;
  Index levels_;
  Index after_ = 1;
};

Matrix mode_gram(const Context& context, const VectorIn& tensor, const Shape& shape, Index mode);
Vector mode_singular_values(const Context& context, const VectorIn& tensor, const Shape& shape,
                            Index mode);

// The number of singular values along the mode that stand clear of rounding.
Index mode_rank(const Context& context, const VectorIn& tensor, const Shape& shape, Index mode);

// The tensor whose mode k is mode order[k] of `tensor`.
void permute_modes(const VectorIn& tensor, const Shape& shape, const Shape& order, VectorOut out);

// The tensor whose cell (i, j, ...) is vectors[0][i] * vectors[1][j] * ...
Vector outer_product(const std::vector<Vector>& vectors);

}  // namespace smoothtucker

#endif
