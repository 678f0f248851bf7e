#include "linalg/products.h"

#include <utility>

#include "linalg/kernel.h"

namespace smoothtucker {

namespace {

// Calls `use` with the operand as an Eigen expression.
template <typename Use>
void with_expression(const Operand& a, const Use& use) {
  using Stored = Eigen::Map<const Matrix, 0, Eigen::OuterStride<>>;
  if (a.transposed) {
    use(Stored(a.data, a.cols, a.rows, Eigen::OuterStride<>(a.stride)).transpose());
  } else {
    use(Stored(a.data, a.rows, a.cols, Eigen::OuterStride<>(a.stride)));
  }
}

void multiply_here(const Context& context, const Operand& a, const Operand& b, MatrixOut out) {
  if (context.backend == Backend::kBlas) return context.blas.multiply(a, b, out);
  if (context.backend == Backend::kKernel) return kernel_multiply(a, b, out, Triangle::kBoth);
  with_expression(a, [&](const auto& left) {
    with_expression(b, [&](const auto& right) { out.noalias() = left * right; });
  });
}

Matrix gram_here(const Context& context, const Operand& a) {
  auto out = allocate<Matrix>(a.rows, a.rows);
  out.setZero();
  if (a.rows == 0 || a.cols == 0) return out;
  if (context.backend == Backend::kBlas) {
    context.blas.gram(a, out);
  } else if (context.backend == Backend::kKernel) {
    kernel_multiply(a, transposed(a), out, Triangle::kLower);
  } else {
    with_expression(a, [&](const auto& x) { out.selfadjointView<Eigen::Lower>().rankUpdate(x); });
  }
  return out;
}

// The length of the strips in which a product is cut along a side of length `side`: two once it is
// worth sharing, and more when each would otherwise delay an interrupt or leave threads idle.
Index strip_length(Index side, Index multiplications) {
  constexpr Index kShare = 1 << 16;  // a few microseconds, which is what a handover costs
  constexpr Index kStrip = 1 << 25;  // a few milliseconds
  constexpr Index kAlign = 4;        // doubles in an AVX2 register
  if (multiplications < kShare) return side;
  const Index strips = 2 * ceil_divide(multiplications, 2 * kStrip);
  const Index shortest = strips > 2 ? 48 * kAlign : 3 * kAlign;
  return std::max(shortest, kAlign * ceil_divide(side, kAlign * strips));
}

}  // namespace

void multiply(const Context& context, const Operand& a, const Operand& b, MatrixOut out) {
  if (out.size() == 0 || a.cols == 0) {
    out.setZero();
    return;
  }
  const bool by_rows = out.rows() > out.cols();
  const Index side = by_rows ? out.rows() : out.cols();
  const Index strip = strip_length(
      side, (out.size() + side * a.cols) * kMultiplicationsPerMove + out.size() * a.cols);
  context.executor.for_each(ceil_divide(side, strip), [&](Index i) {
    const Index first = i * strip;
    const Index n = std::min(strip, side - first);
    if (by_rows) {
      multiply_here(context, a.middle_rows(first, n), b, out.middleRows(first, n));
    } else {
      multiply_here(context, a, b.middle_cols(first, n), out.middleCols(first, n));
    }
  });
}

Matrix multiply(const Context& context, const Operand& a, const Operand& b) {
  auto out = allocate<Matrix>(a.rows, b.cols);
  multiply(context, a, b, out);
  return out;
}

void multiply(const Context& context, const Operand& a, const Operand& b, Destination out) {
  using Out = Eigen::Map<Matrix>;
  if (!out.transposed) return multiply(context, a, b, Out(out.data, a.rows, b.cols));
  multiply(context, transposed(b), transposed(a), Out(out.data, b.cols, a.rows));
}

// Strips of at least twice the height keep the partial sums smaller than the matrix itself.
Matrix gram_triangle(const Context& context, const Operand& a) {
  const Index strip =
      std::max({Index{1}, 2 * a.rows, strip_length(a.cols, a.rows * a.rows * a.cols / 2)});
  std::vector<Matrix> parts(std::max(Index{1}, ceil_divide(a.cols, strip)));
  context.executor.for_each(count(parts), [&](Index i) {
    const Index first = i * strip;
    parts[i] = gram_here(context, a.middle_cols(first, std::min(strip, a.cols - first)));
  });
  for (Index i = 1; i < count(parts); ++i) parts[0] += parts[i];
  return std::move(parts[0]);
}

Matrix gram(const Context& context, const Operand& a) {
  Matrix product = gram_triangle(context, a);
  product.triangularView<Eigen::StrictlyUpper>() = product.transpose();
  return product;
}

void transpose(const Context& context, const MatrixView& in, double* out, double gain) {
  constexpr Index kTile = 16;  // two cache lines each way
  if (in.rows() == 1 || in.cols() == 1) {
    return context.executor.for_pieces(in.size(), [&](Index first, Index n) {
      Eigen::Map<Vector>(out + first, n) = gain * VectorView(in.data() + first, n);
    });
  }
  Eigen::Map<Matrix> result(out, in.cols(), in.rows());
  const Index width = kTile * ceil_divide(Executor::kPiece, kTile * std::max(Index{1}, in.rows()));
  context.executor.for_each_if_large(in.size(), ceil_divide(in.cols(), width), [&](Index strip) {
    const Index col = strip * width;
    const Index cols = std::min(width, in.cols() - col);
    for (Index row = 0; row < in.rows(); row += kTile) {
      const Index rows = std::min(kTile, in.rows() - row);
      result.block(col, row, cols, rows) = gain * in.block(row, col, rows, cols).transpose();
    }
  });
}

}  // namespace smoothtucker
