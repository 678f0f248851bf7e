#ifndef SMOOTHTUCKER_LINALG_MODE_PRODUCT_H
#define SMOOTHTUCKER_LINALG_MODE_PRODUCT_H

#include <array>

#include "linalg/linear_map.h"

namespace smoothtucker {

// A linear map from the cells of a tensor to a vector. It keeps scratch space, so one thread at a
// time may use it.
class TensorMap {
 public:
  virtual ~TensorMap() = default;

  virtual Index input_size() const = 0;
  virtual Index output_size() const = 0;
  virtual void apply(const VectorIn& in, VectorOut out) = 0;
  virtual void adjoint(const VectorIn& in, VectorOut out) = 0;
  // The number that it multiplies by, if that is all it does.
  virtual std::optional<double> as_number() const { return std::nullopt; }

  Vector applied(const VectorIn& in);
  Vector adjoint_applied(const VectorIn& in);
};

// One matrix per mode. An absent one is the identity, and costs no product.
using Factors = std::vector<std::optional<Matrix>>;

// The factors as maps that act on a tensor of this shape.
Maps maps_of(const Shape& shape, Factors factors);

Shape input_shape(const Maps& maps);
Shape output_shape(const Maps& maps);

// A map along every mode of a tensor, without their Kronecker product. Each step also moves its
// mode to the other end of the tensor, so after K steps the modes are back in order.
class ModeProduct final : public TensorMap {
 public:
  ModeProduct(const Context& context, const Maps& maps);

  Index input_size() const override { return cell_count(input_shape(steps_)); }
  Index output_size() const override { return cell_count(output_shape(steps_)); }
  void apply(const VectorIn& in, VectorOut out) override { run(in, out, false); }
  void adjoint(const VectorIn& in, VectorOut out) override { run(in, out, true); }
  std::optional<double> as_number() const override;

 private:
  double cost(bool first_mode_first) const;
  void run(const VectorIn& in, VectorOut out, bool adjoint);

  const Context& context_;
  Maps steps_;  // neighbouring multiples of the identity are merged
  bool first_mode_first_;
  std::array<Vector, 2> scratch_;
};

}  // namespace smoothtucker

#endif
