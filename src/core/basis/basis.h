#ifndef SMOOTHTUCKER_BASIS_BASIS_H
#define SMOOTHTUCKER_BASIS_BASIS_H

#include "basis/family.h"
#include "linalg/linear_map.h"

namespace smoothtucker {

// A basis Phi at the levels of its mode, with its coefficients rotated so that Phi' S Phi is
// diagonal for given weights S on the levels.
struct RotatedBasis {
  SharedMap map;                   // Phi times the rotation: it gives apply and adjoint
  Vector spectrum;                 // that diagonal
  std::optional<Matrix> rotation;  // absent where none was needed
};

// The functions of one mode, as an operator from coefficients to values.
class Basis {
 public:
  virtual ~Basis() = default;

  // Writes the derivative of order `deriv` of each function (columns) at each of `at` (rows).
  virtual void evaluate(const VectorIn& at, int deriv, MatrixOut out) const = 0;
  virtual RotatedBasis at_levels(const Vector& coords, const Vector& weights) const = 0;
};

// `context` and `recipe` must outlive it.
std::unique_ptr<Basis> make_basis(const Context& context, const Recipe& recipe);

// Writes the functions of the recipe's product space at the coordinates `at`.
void evaluate_products(const Context& context, const Recipe& recipe, const VectorIn& at,
                       MatrixOut out);

}  // namespace smoothtucker

#endif
