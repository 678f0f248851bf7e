#include "tensor.h"

#include <utility>

namespace smoothtucker {

Shape product_shape(Shape shape, const Factors& factors) {
  for (Index k = 0; k < count(shape); ++k) {
    if (factors[k]) shape[k] = factors[k]->rows();
  }
  return shape;
}

ModeProduct::ModeProduct(const Context& context, Shape shape, Factors factors)
    : context_(context), input_(std::move(shape)), output_(product_shape(input_, factors)) {
  for (Index k = 0; k < count(input_); ++k) {
    if (!factors[k] && !steps_.empty() && !steps_.back().factor) {
      steps_.back().to = steps_.back().from *= input_[k];
    } else {
      steps_.push_back({input_[k], output_[k], std::move(factors[k])});
    }
  }
  first_mode_first_ = cost(true) < cost(false);
}

double ModeProduct::cost(bool first_mode_first) const {
  auto cells = static_cast<double>(cell_count(input_));
  double total = 0;
  for (Index i = 0; i < count(steps_); ++i) {
    const Step& step = steps_[first_mode_first ? i : count(steps_) - 1 - i];
    const auto from = static_cast<double>(std::max(Index{1}, step.from));
    cells *= static_cast<double>(step.to) / from;
    total += cells * (kMultiplicationsPerMove + (step.factor ? from : 0));
  }
  return total;
}

// Takes the mode at one end of `tensor` to the other end of the result.
void ModeProduct::run_step(const Step& step, bool adjoint, const VectorView& tensor, double* out) {
  const Index from = adjoint ? step.to : step.from;
  const Index to = adjoint ? step.from : step.to;
  const Index rest = tensor.size() / from;
  const bool from_front = first_mode_first_ != adjoint;
  const MatrixView in =
      from_front ? MatrixView(tensor.data(), from, rest) : MatrixView(tensor.data(), rest, from);
  using Out = Eigen::Map<Matrix>;
  Out result = from_front ? Out(out, rest, to) : Out(out, to, rest);
  if (!step.factor) return transpose(context_, in, result);
  const Operand factor = adjoint ? transposed(*step.factor) : Operand(*step.factor);
  if (from_front) return multiply(context_, transposed(in), transposed(factor), result);
  multiply(context_, factor, transposed(in), result);
}

void ModeProduct::run(const VectorIn& in, VectorOut out, bool adjoint) {
  if (in.size() == 0 || out.size() == 0) {
    out.setZero();
    return;
  }
  const double* source = in.data();
  Index cells = in.size();
  for (Index i = 0; i < count(steps_); ++i) {
    const Step& step = steps_[first_mode_first_ != adjoint ? i : count(steps_) - 1 - i];
    const Index next = adjoint ? cells / step.to * step.from : cells / step.from * step.to;
    const bool last = i + 1 == count(steps_);
    Vector& spare = scratch_[i % 2];
    if (!last && spare.size() < next) spare = allocate(next);
    double* target = last ? out.data() : spare.data();
    run_step(step, adjoint, VectorView(source, cells), target);
    source = target;
    cells = next;
  }
}

Vector ModeProduct::apply(const VectorIn& in) {
  Vector out = allocate(cell_count(output_));
  apply(in, out);
  return out;
}

Vector ModeProduct::adjoint(const VectorIn& in) {
  Vector out = allocate(cell_count(input_));
  adjoint(in, out);
  return out;
}

Unfolding::Unfolding(const Shape& shape, Index mode) : levels_(shape[mode]) {
  for (Index k = 0; k < count(shape); ++k) {
    if (k != mode) (k < mode ? before_ : after_) *= shape[k];
  }
}

void Unfolding::fold(const Context& context, const VectorIn& unfolded, VectorOut tensor) const {
  transpose(context, MatrixView(unfolded.data(), levels_ * after_, before_),
            Eigen::Map<Matrix>(tensor.data(), before_, levels_ * after_));
}

Operand Unfolding::matrix(const double* unfolded) const {
  if (before_ > 1 && after_ == 1) return transposed(Operand(unfolded, before_, levels_));
  return {unfolded, levels_, before_ * after_};
}

Operand Unfolding::of(const Context& context, const VectorIn& tensor, Vector& scratch) const {
  if (!moves_cells()) return matrix(tensor.data());
  if (scratch.size() != tensor.size()) scratch = allocate(tensor.size());
  transpose(context, MatrixView(tensor.data(), before_, levels_ * after_),
            Eigen::Map<Matrix>(scratch.data(), levels_ * after_, before_));
  return matrix(scratch.data());
}

Vector Unfolding::level_sums(const VectorIn& tensor) const {
  const Vector folded = MatrixView(tensor.data(), before_ * levels_, after_) * Vector::Ones(after_);
  return MatrixView(folded.data(), before_, levels_).colwise().sum();
}

Matrix mode_gram(const Context& context, const VectorIn& tensor, const Shape& shape, Index mode) {
  Vector scratch;
  return gram(context, Unfolding(shape, mode).of(context, tensor, scratch));
}

Vector mode_singular_values(const Context& context, const VectorIn& tensor, const Shape& shape,
                            Index mode) {
  Vector scratch;
  return singular_values(context, Unfolding(shape, mode).of(context, tensor, scratch));
}

Vector outer_product(const std::vector<Vector>& vectors) {
  Vector product = Vector::Ones(1);
  for (const Vector& next : vectors) {
    Vector longer = allocate(product.size() * next.size());
    Eigen::Map<Matrix>(longer.data(), product.size(), next.size()).noalias() =
        product * next.transpose();
    product.swap(longer);
  }
  return product;
}

}  // namespace smoothtucker
