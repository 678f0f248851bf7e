#ifndef SMOOTHTUCKER_LOCAL_KERNEL_H
#define SMOOTHTUCKER_LOCAL_KERNEL_H

#include "linalg/linear_map.h"

namespace smoothtucker {

// Decaying sums are held above this, since arithmetic on subnormal numbers is slow.
constexpr double kLeastCorrelation = 1e-100;

// A cycle that keeps its phase for a while: weight * exp(-damping * d) * cos(frequency * d).
struct Season {
  double weight;
  double frequency;
  double damping;
};

// The covariance between levels i and j of one mode, which lie d apart at x_i and x_j, as a
// mixture:
//
//   constant + trend * x_i * x_j + sum_p matern[p] * M_p(rate * d) + the seasons
//     + own[i] * (i == j) + (L L')_ij,
//
// where M_0, M_1 and M_2 are Matern's correlations with 0, 1 and 2 derivatives. Its derivatives by
// each of these numbers are held in the same form. The levels of a mode lie on a line, or else on a
// plane, where they have no seasons and plane.h gives the distance.
struct Kernel {
  double constant = 0;
  double trend = 0;
  Eigen::Vector3d matern = Eigen::Vector3d::Zero();
  double rate = 0;
  Vector metric;  // on a plane, its stretch and its shear
  std::vector<Season> seasons;
  Vector own;       // by level, or one for all
  Matrix loadings;  // L, with a row per level and perhaps no column

  double own_at(Index level) const { return own[own.size() > 1 ? level : 0]; }
  // The Materns' sum is exp(-u) times the polynomial in u = rate * d with these coefficients.
  Eigen::Vector3d polynomial() const {
    return {matern.sum(), matern[1] + matern[2], matern[2] / 3};
  }
  bool is_planar() const { return metric.size() > 0; }
  bool is_smooth() const { return matern.sum() > 0; }
  bool is_constant() const {
    return !is_smooth() && seasons.empty() && own.isZero(0) && loadings.size() == 0;
  }

  Kernel zero() const;
  Kernel& operator+=(const Kernel& other);
};

// Some levels of a mode, in ascending order, and a row of coordinates for each.
struct Levels {
  Shape index;
  Matrix coords;
};

// The trend's covariances are this times its transpose. On a plane it is the product of a line
// along each side, less their constant.
Matrix trend_root(const Kernel& kernel, const Matrix& coords);

Matrix covariances(const Kernel& kernel, const Levels& levels);
// Adds them to `table`, on and above its diagonal.
void add_covariances(const Kernel& kernel, const Levels& levels, Matrix& table);

// Adds the derivatives of sum_ij weights_ij * covariances_ij to `gradient`, where `pairs` is the
// weights plus their transpose.
void add_gradient(const Kernel& kernel, const Levels& levels, const Matrix& pairs,
                  Kernel& gradient);

// Means over the levels of a mode, of the variance, of what is left of it about their mean, and of
// half the variance of the step to the next level.
struct KernelMoments {
  double variance;
  double spread;
  double step;
};

KernelMoments moments_of(const Kernel& kernel, const Matrix& coords);

// The covariances of all the levels, at a cost about linear in their number.
SharedMap covariance_map(const Kernel& kernel, const Matrix& coords);

}  // namespace smoothtucker

#endif
