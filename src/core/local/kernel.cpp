#include "local/kernel.h"

#include <cmath>

#include "local/decay.h"
#include "local/plane.h"
#include "local/seasons.h"
#include "runtime/lanes.h"

namespace smoothtucker {

namespace {

Matrix loadings_at(const Kernel& kernel, const Levels& levels) {
  Matrix rows(count(levels.index), kernel.loadings.cols());
  for (Index i = 0; i < rows.rows() && rows.cols() > 0; ++i)
    rows.row(i) = kernel.loadings.row(levels.index[i]);
  return rows;
}

// The constant, the trend and the loadings are this times its transpose.
Matrix shared_root(const Kernel& kernel, const Levels& levels) {
  const Index n = count(levels.index);
  const Matrix constant =
      Matrix::Constant(n, kernel.constant > 0 ? 1 : 0, std::sqrt(kernel.constant));
  const Matrix trend = kernel.trend > 0 ? trend_root(kernel, levels.coords) : Matrix(n, 0);
  Matrix root(n, constant.cols() + trend.cols() + kernel.loadings.cols());
  root.leftCols(constant.cols()) = constant;
  root.middleCols(constant.cols(), trend.cols()) = trend;
  root.rightCols(kernel.loadings.cols()) = loadings_at(kernel, levels);
  return root;
}

// Adds root * root' on and above the diagonal.
void add_outer_products(const Matrix& root, Matrix& table) {
  in_lanes([&] {
    for (Index r = 0; r < root.cols(); ++r) {
      for (Index j = 0; j < table.cols(); ++j) {
        across_strips(j + 1, [out = &table(0, j), x = &root(0, r), by = root(j, r)](Index i) {
          out[i] += by * x[i];
        });
      }
    }
  });
}

// A product with too few columns to repay a call of the BLAS.
Matrix times_columns(const Matrix& square, const Matrix& columns) {
  Matrix product = Matrix::Zero(square.rows(), columns.cols());
  in_lanes([&] {
    for (Index r = 0; r < columns.cols(); ++r) {
      for (Index j = 0; j < square.cols(); ++j) {
        across_strips(square.rows(), [out = &product(0, r), x = &square(0, j),
                                      by = columns(j, r)](Index i) { out[i] += by * x[i]; });
      }
    }
  });
  return product;
}

// `pairs` holds, above its diagonal, the sum of the weights on (i, j) and (j, i).
void add_matern_gradient(const Kernel& kernel, const Vector& coords, const Matrix& pairs,
                         Kernel& gradient) {
  // Row i of column p sums weight * exp(-u) * u^p over the pairs of level i.
  Matrix moments = Matrix::Zero(coords.size(), 4);
  for_each_decay(coords, kernel.rate, [&](Index j, const double* decay) {
    across_strips(j, [=, rate = kernel.rate, x = coords.data(), at = coords[j],
                      weights = &pairs(0, j), m0 = &moments(0, 0), m1 = &moments(0, 1),
                      m2 = &moments(0, 2), m3 = &moments(0, 3)](Index i) {
      const double u = rate * (at - x[i]);
      const double term = weights[i] * decay[i];
      m0[i] += term;
      m1[i] += term * u;
      m2[i] += term * u * u;
      m3[i] += term * u * u * u;
    });
  });
  const Eigen::Vector4d m = moments.colwise().sum();
  const Eigen::Vector3d p = kernel.polynomial();
  gradient.matern += Eigen::Vector3d(m[0], m[0] + m[1], m[0] + m[1] + m[2] / 3);
  gradient.rate += ((p[1] - p[0]) * m[1] + (2 * p[2] - p[1]) * m[2] - p[2] * m[3]) / kernel.rate;
}

}  // namespace

Kernel Kernel::zero() const {
  Kernel zeros;
  zeros.seasons.resize(seasons.size());
  zeros.metric.setZero(metric.size());
  zeros.own.setZero(own.size());
  zeros.loadings.setZero(loadings.rows(), loadings.cols());
  return zeros;
}

Kernel& Kernel::operator+=(const Kernel& other) {
  constant += other.constant;
  trend += other.trend;
  matern += other.matern;
  rate += other.rate;
  metric += other.metric;
  for (Index h = 0; h < count(seasons); ++h) {
    seasons[h].weight += other.seasons[h].weight;
    seasons[h].frequency += other.seasons[h].frequency;
    seasons[h].damping += other.seasons[h].damping;
  }
  own += other.own;
  loadings += other.loadings;
  return *this;
}

Matrix trend_root(const Kernel& kernel, const Matrix& coords) {
  Matrix root(coords.rows(), coords.cols() + (kernel.is_planar() ? 1 : 0));
  root.leftCols(coords.cols()) = std::sqrt(kernel.trend) * coords;
  if (kernel.is_planar()) root.col(coords.cols()) = root.col(0).cwiseProduct(root.col(1));
  return root;
}

void add_covariances(const Kernel& kernel, const Levels& levels, Matrix& table) {
  const Vector coords = levels.coords.col(0);
  add_outer_products(shared_root(kernel, levels), table);
  const Eigen::Vector3d p = kernel.polynomial();
  if (kernel.is_planar()) {
    add_planar_covariances(kernel, levels.coords, table);
  } else if (kernel.is_smooth()) {
    for_each_decay(coords, kernel.rate, [&](Index j, const double* decay) {
      across_strips(j, [decay, rate = kernel.rate, x = coords.data(), at = coords[j],
                        out = &table(0, j), p0 = p[0], p1 = p[1], p2 = p[2]](Index i) {
        const double u = rate * (at - x[i]);
        out[i] += decay[i] * (p0 + u * (p1 + u * p2));
      });
    });
  }
  add_season_covariances(kernel.seasons, coords, table);
  double variance = p[0];
  for (const Season& season : kernel.seasons) variance += season.weight;
  for (Index i = 0; i < table.rows(); ++i) table(i, i) += variance + kernel.own_at(levels.index[i]);
}

Matrix covariances(const Kernel& kernel, const Levels& levels) {
  Matrix table = Matrix::Zero(count(levels.index), count(levels.index));
  add_covariances(kernel, levels, table);
  return table.selfadjointView<Eigen::Upper>();
}

// From a few dozen pairs of neighbours, spread over the mode.
KernelMoments moments_of(const Kernel& kernel, const Matrix& coords) {
  constexpr Index kMostPairs = 32;
  const Index last = coords.rows() - 1;
  const Index stride = std::max(Index{1}, last / kMostPairs);
  Levels levels;
  for (Index first = 0; first < std::max(last, Index{1}); first += stride) {
    if (first == 0 || stride > 1) levels.index.push_back(first);
    levels.index.push_back(std::min(first + 1, last));
  }
  levels.coords = Matrix::NullaryExpr(count(levels.index), coords.cols(),
                                      [&](Index i, Index j) { return coords(levels.index[i], j); });
  const Matrix table = covariances(kernel, levels);
  double steps = 0;
  double pairs = 0;
  for (Index i = 1; i < table.rows(); i += std::min(stride, Index{2}), ++pairs) {
    steps += (table(i, i) + table(i - 1, i - 1)) / 2 - table(i, i - 1);
  }
  return {table.diagonal().mean(), table.diagonal().mean() - table.mean(), steps / pairs};
}

void add_gradient(const Kernel& kernel, const Levels& levels, const Matrix& pairs,
                  Kernel& gradient) {
  const double diagonal = pairs.trace() / 2;
  gradient.constant += pairs.sum() / 2;
  if (kernel.trend > 0) {
    const Matrix root = trend_root(kernel, levels.coords);
    const Vector by_column = root.cwiseProduct(times_columns(pairs, root)).colwise().sum() / 2;
    const double twist = by_column.tail(root.cols() - levels.coords.cols()).sum();
    gradient.trend += (by_column.sum() + twist) / kernel.trend;
  }
  if (kernel.is_planar()) {
    add_planar_gradient(kernel, levels.coords, pairs, gradient);
  } else if (kernel.is_smooth()) {
    add_matern_gradient(kernel, levels.coords.col(0), pairs, gradient);
  }
  gradient.matern.array() += diagonal;
  add_season_gradients(kernel.seasons, levels.coords.col(0), pairs, gradient.seasons);
  for (Season& season : gradient.seasons) season.weight += diagonal;
  const Matrix by_loading = times_columns(pairs, loadings_at(kernel, levels));
  for (Index i = 0; i < pairs.rows(); ++i) {
    gradient.own[kernel.own.size() > 1 ? levels.index[i] : 0] += pairs(i, i) / 2;
    if (by_loading.cols() > 0) gradient.loadings.row(levels.index[i]) += by_loading.row(i);
  }
}

}  // namespace smoothtucker
