#include "linalg/points.h"

namespace smoothtucker {

namespace {

constexpr Index kMaxRun = 256;                   // points; a longer product is no faster per point
constexpr Index kScratchCells = Index{1} << 17;  // a megabyte, to stay in cache

// Consecutive points on one slice.
struct Run {
  Index first;
  Index length;
};

std::vector<Run> split_into_runs(const std::vector<Index>& slices, Index longest) {
  std::vector<Run> runs;
  for (Index i = 0; i < count(slices); ++i) {
    if (i == 0 || slices[i] != slices[i - 1] || runs.back().length == longest) {
      runs.push_back({i, 0});
    }
    ++runs.back().length;
  }
  return runs;
}

// One matrix product removes the first mode for the whole run. Each further mode is then summed
// out in place, point by point, from a tensor that is already smaller.
Vector evaluate_run(const Context& context, const Operand& slice, const Points& points,
                    const Run& run) {
  Matrix partial = multiply(context, points.factors[0].middleRows(run.first, run.length), slice);
  Index remaining = slice.cols;
  for (Index k = 1; k < count(points.factors); ++k) {
    const auto rows = points.factors[k].middleRows(run.first, run.length);
    const Index rank = rows.cols();
    remaining /= rank;
    for (Index j = 0; j < remaining; ++j) {
      partial.col(j) = partial.col(j * rank).cwiseProduct(rows.col(0));
      for (Index r = 1; r < rank; ++r) {
        partial.col(j) += partial.col(j * rank + r).cwiseProduct(rows.col(r));
      }
    }
  }
  return partial.col(0);
}

// For each point of the run, the Kronecker product of its rows in the modes [first, last).
Matrix row_products(const Points& points, const Run& run, Index first, Index last) {
  Matrix products = Matrix::Ones(run.length, 1);
  for (Index k = first; k < std::min(last, count(points.factors)); ++k) {
    const auto rows = points.factors[k].middleRows(run.first, run.length);
    Matrix wider(run.length, products.cols() * rows.cols());
    for (Index j = 0; j < rows.cols(); ++j) {
      wider.middleCols(j * products.cols(), products.cols()) = rows.col(j).asDiagonal() * products;
    }
    products.swap(wider);
  }
  return products;
}

}  // namespace

Vector evaluate_points(const Context& context, const VectorIn& core, const Points& points) {
  const Index rows = points.factors[0].cols();
  Index cols = 1;
  for (Index k = 1; k < count(points.factors); ++k) cols *= points.factors[k].cols();

  const std::vector<Run> runs =
      split_into_runs(points.slices, std::clamp<Index>(kScratchCells / cols, 16, kMaxRun));
  Vector values(count(points.slices));
  context.executor.for_each_if_large(values.size() * rows * cols, count(runs), [&](Index task) {
    const Run& run = runs[task];
    const Operand slice(core.data() + points.slices[run.first] * rows * cols, rows, cols);
    values.segment(run.first, run.length) = evaluate_run(context, slice, points, run);
  });
  return values;
}

// Each face of the core, along its first two modes, is one matrix product.
void accumulate_points(const Context& context, const VectorIn& terms, const Points& points,
                       VectorOut core) {
  for (const Run& run : split_into_runs(points.slices, 2 * kMaxRun)) {
    context.executor.throw_if_stopped();
    const Matrix left =
        terms.segment(run.first, run.length).asDiagonal() * row_products(points, run, 0, 1);
    const Matrix right = row_products(points, run, 1, 2);
    const Matrix faces = row_products(points, run, 2, count(points.factors));
    const Index face = left.cols() * right.cols();
    double* slice = core.data() + points.slices[run.first] * face * faces.cols();
    context.executor.for_each_if_large(faces.size() * face / 8, faces.cols(), [&](Index j) {
      const Matrix scaled = faces.col(j).asDiagonal() * left;
      Eigen::Map<Matrix>(slice + j * face, left.cols(), right.cols()) +=
          multiply(context, transposed(scaled), right);
    });
  }
}

}  // namespace smoothtucker
