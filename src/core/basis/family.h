#ifndef SMOOTHTUCKER_BASIS_FAMILY_H
#define SMOOTHTUCKER_BASIS_FAMILY_H

#include "basis/recipe.h"
#include "linalg/decompositions.h"

namespace smoothtucker {

// Functions are evaluated at no more than this many places at once, so their work stays in cache.
constexpr Index kPlacesAtOnce = 256;

// Writes some functions (columns) at places u in [0, 1] (rows).
using Functions = std::function<void(const VectorIn& u, MatrixOut out)>;

// A basis for the products of any two functions of a family, and as many nodes at which its values
// determine a product.
struct ProductSpace {
  Vector nodes;
  Functions functions;
};

// Functions that are orthonormal on [0, 1], the constant first and then from smooth to rough.
class Family {
 public:
  virtual ~Family() = default;

  // For people.
  virtual const char* label() const = 0;
  virtual double highest_derivative(const Recipe& /*recipe*/) const { return kInfinity; }
  // Whether a smaller size gives the first functions of a larger one.
  virtual bool is_nested() const { return false; }
  // By default 0, 1, 2, ...
  virtual Vector frequencies(Index size) const;
  // The derivatives of order `deriv` of the recipe's functions, each times its weight.
  virtual Functions functions(const Context& context, const Recipe& recipe, int deriv,
                              const Vector& weights) const = 0;
  // Absent if the products span too much to be worth summarising by.
  virtual std::optional<ProductSpace> products(Index /*size*/) const { return std::nullopt; }
};

const Family& family_of(const Recipe& recipe);

const Family& bspline_family();
const Family& cosine_family();
const Family& fourier_family();
const Family& wavelet_family();

// Functions of which only a few consecutive ones are not zero at any place. `taps` receives the
// values of those, and the result is the first one's index, counted round the end.
using LocalFunctions = std::function<Index(double u, VectorOut taps)>;

// The combinations of such functions that the columns of `coefficients` hold.
Functions combine_local(LocalFunctions local, Index taps, Matrix coefficients);

}  // namespace smoothtucker

#endif
