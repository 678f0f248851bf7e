#include "model/draws.h"

#include <algorithm>
#include <cmath>

#include "linalg/decompositions.h"

namespace smoothtucker {

RidgePosterior::RidgePosterior(const Context& context, const Problem& problem, double mu)
    : context_(context),
      data_(problem.data),
      design_(context, problem, data_->metric({}).level_weights),
      ridge_(2 * mu),
      scaling_((design_.diagonal().array() + ridge_).rsqrt()) {}

// S H S v, with S for the scaling.
Vector RidgePosterior::scaled_hessian_times(const Vector& v) {
  const Vector w = scaling_.cwiseProduct(v);
  const Vector pull =
      design_.map().applied(w).cwiseProduct(data_->weights()) / data_->totals().weight;
  return scaling_.cwiseProduct(design_.map().adjoint_applied(pull) + ridge_ * w);
}

// Lanczos' method for S (S H S)^(-1/2) z. It stops when conjugate gradients, which share its
// recurrence, would have solved S H S x = z well enough; the root converges faster.
Vector RidgePosterior::error(const VectorIn& normals) {
  constexpr double kResidual = 0.02;       // relative
  constexpr Index kRoom = Index{1} << 25;  // numbers in the basis: 256 MB
  const Index most = std::clamp(kRoom / size(), Index{20}, Index{200});
  std::vector<Vector> basis{normals.normalized()};
  Matrix tridiagonal = Matrix::Zero(most, most);
  double residual = 1;
  for (double beta = 0, pivot = 1;;) {
    context_.executor.throw_if_stopped();
    const Index j = count(basis) - 1;
    Vector next = scaled_hessian_times(basis[j]) - beta * basis[std::max(j - 1, Index{0})];
    tridiagonal(j, j) = next.dot(basis[j]);
    next -= tridiagonal(j, j) * basis[j];
    pivot = tridiagonal(j, j) - beta * beta / pivot;
    beta = next.norm();
    residual *= beta / pivot;
    if (!(residual > kResidual) || j + 1 == most) break;
    tridiagonal(j, j + 1) = tridiagonal(j + 1, j) = beta;
    basis.emplace_back(next / beta);
  }
  const Spectrum ritz =
      symmetric_eigen(context_, tridiagonal.topLeftCorner(count(basis), count(basis)));
  const double least = ridge_ * scaling_.cwiseAbs2().minCoeff();
  const Vector roots = ritz.values.array().max(least).rsqrt();
  const Vector mixture = ritz.vectors * roots.cwiseProduct(ritz.vectors.row(0).transpose());
  Vector sum = Vector::Zero(size());
  for (Index j = 0; j < count(basis); ++j) sum += mixture[j] * basis[j];
  sum.array() *= scaling_.array() * (normals.norm() / std::sqrt(data_->totals().weight));
  return ModeProduct(context_, unrotations(design_.bases())).applied(sum);
}

}  // namespace smoothtucker
