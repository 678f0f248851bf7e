#include "linalg/linear_map.h"

#include <utility>

namespace smoothtucker {

namespace {

class MatrixMap final : public LinearMap {
 public:
  explicit MatrixMap(Matrix matrix) : matrix_(std::move(matrix)) {}

  Index rows() const override { return matrix_.rows(); }
  Index cols() const override { return matrix_.cols(); }
  Matrix matrix() const override { return matrix_; }

  void apply(const Context& context, const Operand& in, Destination out) const override {
    multiply(context, matrix_, in, out);
  }

  void adjoint(const Context& context, const Operand& in, Destination out) const override {
    multiply(context, transposed(matrix_), in, out);
  }

 private:
  Matrix matrix_;
};

class ScalingMap final : public LinearMap {
 public:
  ScalingMap(Index extent, double gain) : extent_(extent), gain_(gain) {}

  Index rows() const override { return extent_; }
  Index cols() const override { return extent_; }
  Matrix matrix() const override { return gain_ * Matrix::Identity(extent_, extent_); }
  std::optional<double> as_number() const override { return gain_; }

  void apply(const Context& context, const Operand& in, Destination out) const override {
    const Operand stored = in.transposed ? transposed(in) : in;
    transpose(context, MatrixView(stored.data, stored.rows, stored.cols), out.data, gain_);
  }

  void adjoint(const Context& context, const Operand& in, Destination out) const override {
    apply(context, in, out);
  }

 private:
  Index extent_;
  double gain_;
};

}  // namespace

SharedMap matrix_map(Matrix matrix) { return std::make_shared<MatrixMap>(std::move(matrix)); }

SharedMap scaling_map(Index extent, double gain) {
  return std::make_shared<ScalingMap>(extent, gain);
}

}  // namespace smoothtucker
