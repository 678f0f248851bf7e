#include "linalg/mode_product.h"

#include <utility>

namespace smoothtucker {

Vector TensorMap::applied(const VectorIn& in) {
  Vector out = allocate(output_size());
  apply(in, out);
  return out;
}

Vector TensorMap::adjoint_applied(const VectorIn& in) {
  Vector out = allocate(input_size());
  adjoint(in, out);
  return out;
}

Maps maps_of(const Shape& shape, Factors factors) {
  Maps maps;
  for (Index k = 0; k < count(shape); ++k) {
    maps.push_back(factors[k] ? matrix_map(*std::move(factors[k])) : scaling_map(shape[k]));
  }
  return maps;
}

Shape input_shape(const Maps& maps) {
  Shape shape;
  for (const SharedMap& map : maps) shape.push_back(map->cols());
  return shape;
}

Shape output_shape(const Maps& maps) {
  Shape shape;
  for (const SharedMap& map : maps) shape.push_back(map->rows());
  return shape;
}

ModeProduct::ModeProduct(const Context& context, const Maps& maps) : context_(context) {
  for (const SharedMap& map : maps) {
    const std::optional<double> last = steps_.empty() ? std::nullopt : steps_.back()->as_number();
    if (const std::optional<double> gain = map->as_number(); gain && last) {
      steps_.back() = scaling_map(steps_.back()->rows() * map->rows(), *last * *gain);
    } else {
      steps_.push_back(map);
    }
  }
  first_mode_first_ = cost(true) < cost(false);
}

std::optional<double> ModeProduct::as_number() const {
  return count(steps_) == 1 ? steps_[0]->as_number() : std::nullopt;
}

// In multiplications.
double ModeProduct::cost(bool first_mode_first) const {
  auto cells = static_cast<double>(input_size());
  double total = 0;
  for (Index i = 0; i < count(steps_); ++i) {
    const LinearMap& step = *steps_[first_mode_first ? i : count(steps_) - 1 - i];
    const auto from = static_cast<double>(std::max(Index{1}, step.cols()));
    cells *= static_cast<double>(step.rows()) / from;
    total += cells * (kMultiplicationsPerMove + (step.as_number() ? 0 : from));
  }
  return total;
}

void ModeProduct::run(const VectorIn& in, VectorOut out, bool adjoint) {
  if (in.size() == 0 || out.size() == 0) {
    out.setZero();
    return;
  }
  const bool from_front = first_mode_first_ != adjoint;
  const double* source = in.data();
  Index cells = in.size();
  for (Index i = 0; i < count(steps_); ++i) {
    const LinearMap& step = *steps_[from_front ? i : count(steps_) - 1 - i];
    const Index from = adjoint ? step.rows() : step.cols();
    const Index rest = cells / from;
    cells = rest * (adjoint ? step.cols() : step.rows());
    const bool last = i + 1 == count(steps_);
    Vector& spare = scratch_[i % 2];
    if (!last && spare.size() < cells) spare = allocate(cells);
    const Operand fibres =
        from_front ? Operand(source, from, rest) : transposed(Operand(source, rest, from));
    const Destination target{last ? out.data() : spare.data(), from_front};
    adjoint ? step.adjoint(context_, fibres, target) : step.apply(context_, fibres, target);
    source = target.data;
  }
}

}  // namespace smoothtucker
