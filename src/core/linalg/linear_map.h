#ifndef SMOOTHTUCKER_LINALG_LINEAR_MAP_H
#define SMOOTHTUCKER_LINALG_LINEAR_MAP_H

#include <memory>
#include <optional>

#include "linalg/products.h"

namespace smoothtucker {

// A linear map A, known by what it does to vectors. It need not be stored as a matrix.
class LinearMap {
 public:
  virtual ~LinearMap() = default;

  virtual Index rows() const = 0;
  virtual Index cols() const = 0;

  // A * in and A' * in. The destination is transposed exactly when `in` is not.
  virtual void apply(const Context& context, const Operand& in, Destination out) const = 0;
  virtual void adjoint(const Context& context, const Operand& in, Destination out) const = 0;

  virtual Matrix matrix() const = 0;
  // The number that A multiplies by, if that is all it does.
  virtual std::optional<double> as_number() const { return std::nullopt; }
};

using SharedMap = std::shared_ptr<const LinearMap>;
// One for each mode of a tensor.
using Maps = std::vector<SharedMap>;

SharedMap matrix_map(Matrix matrix);
// gain times the identity.
SharedMap scaling_map(Index extent, double gain = 1);

}  // namespace smoothtucker

#endif
