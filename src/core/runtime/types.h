#ifndef SMOOTHTUCKER_RUNTIME_TYPES_H
#define SMOOTHTUCKER_RUNTIME_TYPES_H

#include <Eigen/Core>
#include <functional>
#include <limits>
#include <numeric>
#include <vector>

namespace smoothtucker {

using Index = Eigen::Index;
using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;
using MatrixOut = Eigen::Ref<Matrix>;
using VectorIn = Eigen::Ref<const Vector>;
using VectorOut = Eigen::Ref<Vector>;
using MatrixView = Eigen::Map<const Matrix>;
using VectorView = Eigen::Map<const Vector>;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// A tensor is a flat vector and its extents. The first mode runs fastest, as in R.
using Shape = std::vector<Index>;

// Consecutive entries of a vector.
struct Piece {
  Index first;
  Index length;
};

inline Index cell_count(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), Index{1}, std::multiplies<>());
}

template <typename Container>
Index count(const Container& items) {
  return static_cast<Index>(items.size());
}

inline Index ceil_divide(Index a, Index b) { return (a + b - 1) / b; }

}  // namespace smoothtucker

#endif
