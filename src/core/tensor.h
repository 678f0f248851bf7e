#ifndef SMOOTHTUCKER_TENSOR_H
#define SMOOTHTUCKER_TENSOR_H

#include <array>
#include <optional>

#include "linalg.h"

namespace smoothtucker {

// One matrix per mode. An absent one is the identity, and costs no product.
using Factors = std::vector<std::optional<Matrix>>;

inline bool all_identities(const Factors& factors) {
  return std::none_of(factors.begin(), factors.end(), [](const auto& a) { return a.has_value(); });
}

// The shape of a tensor once it has been multiplied by the factors.
Shape product_shape(Shape shape, const Factors& factors);

// Multiplication of a tensor by a matrix along every mode, and its adjoint, without the Kronecker
// product. Each step is a single matrix product that also moves its mode to the other end of the
// tensor, so after K steps the modes are back in order.
class ModeProduct {
 public:
  ModeProduct(const Context& context, Shape shape, Factors factors);

  const Shape& input_shape() const { return input_; }
  const Shape& output_shape() const { return output_; }

  void apply(const VectorIn& in, VectorOut out) { run(in, out, false); }
  void adjoint(const VectorIn& in, VectorOut out) { run(in, out, true); }
  Vector apply(const VectorIn& in);
  Vector adjoint(const VectorIn& in);

 private:
  struct Step {
    Index from;
    Index to;
    std::optional<Matrix> factor;
  };

  double cost(bool first_mode_first) const;
  void run_step(const Step& step, bool adjoint, const VectorView& tensor, double* out);
  void run(const VectorIn& in, VectorOut out, bool adjoint);

  const Context& context_;
  Shape input_;
  Shape output_;
  std::vector<Step> steps_;  // neighbouring identities are merged
  bool first_mode_first_;
  std::array<Vector, 2> scratch_;
};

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
  void fold(const Context& context, const VectorIn& unfolded, VectorOut tensor) const;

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

// The tensor whose cell (i, j, ...) is vectors[0][i] * vectors[1][j] * ...
Vector outer_product(const std::vector<Vector>& vectors);

}  // namespace smoothtucker

#endif
