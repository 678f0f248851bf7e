#include "solver/design.h"

#include <cmath>
#include <utility>

#include "linalg/tensor.h"

namespace smoothtucker {

namespace {

Maps level_maps(const std::vector<RotatedBasis>& bases) {
  Maps maps;
  for (const RotatedBasis& basis : bases) maps.push_back(basis.map);
  return maps;
}

std::vector<Vector> spectra_of(const std::vector<RotatedBasis>& bases) {
  std::vector<Vector> spectra;
  spectra.reserve(bases.size());
  for (const RotatedBasis& basis : bases) spectra.push_back(basis.spectrum);
  return spectra;
}

}  // namespace

Shape Estimate::shape() const { return input_shape(level_maps(bases)); }

double Estimate::slice_distance(const Context& context, Index mode, Index a, Index b) const {
  const LinearMap& basis = *bases[mode].map;
  const Vector contrast = Vector::Unit(basis.rows(), a) - Vector::Unit(basis.rows(), b);
  Matrix difference(1, basis.cols());
  basis.adjoint(context, contrast, {difference.data(), true});
  Factors factors(bases.size());
  factors[mode] = difference;
  std::vector<Vector> weights = spectra_of(bases);
  weights[mode] = Vector::Ones(1);
  const Vector slice = ModeProduct(context, maps_of(shape(), factors)).applied(coefficients);
  return std::sqrt(outer_product(weights).dot(slice.cwiseAbs2()));
}

Design::Design(const Context& context, const Problem& problem, std::vector<Vector> level_weights)
    : context_(context), level_weights_(std::move(level_weights)), bases_(problem.bases.size()) {
  context.executor.for_each(count(bases_), [&](Index k) {
    bases_[k] = make_basis(context, problem.bases[k])
                    ->at_levels(problem.data->coords()[k], level_weights_[k]);
  });
  shape_ = input_shape(level_maps(bases_));
  map_ = problem.data->sampling(context, level_maps(bases_));
}

Vector Design::diagonal() const { return outer_product(spectra_of(bases_)); }

Estimate Design::estimate(Vector w) {
  Vector fitted = map_->applied(w);
  return {std::move(fitted), std::move(w), bases_};
}

// (Gamma' S Gamma)^-1 Gamma' S Gamma_earlier, mode by mode.
Vector Design::coefficients_of(const Estimate& earlier) const {
  constexpr double kRounding = 1e-14;  // of the diagonal, relative to its largest entry
  Maps overlaps(bases_.size());
  std::vector<Vector> spectra = spectra_of(bases_);
  context_.executor.for_each(count(bases_), [&](Index k) {
    const LinearMap& now = *bases_[k].map;
    const LinearMap& before = *earlier.bases[k].map;
    if (now.as_number() && before.as_number()) {
      overlaps[k] = scaling_map(now.cols());
      spectra[k].setOnes();
      return;
    }
    const Matrix weighted = level_weights_[k].asDiagonal() * before.matrix();
    Matrix overlap(before.cols(), now.cols());
    now.adjoint(context_, weighted, {overlap.data(), true});
    overlaps[k] = matrix_map(overlap.transpose());
  });
  const Vector diagonal = outer_product(spectra);
  return ModeProduct(context_, overlaps).applied(earlier.coefficients).array() /
         (diagonal.array() + kRounding * diagonal.maxCoeff());
}

Vector Design::rotated(const VectorIn& coefficients) const {
  return ModeProduct(context_, unrotations(bases_)).adjoint_applied(coefficients);
}

Maps unrotations(const std::vector<RotatedBasis>& bases) {
  Maps maps;
  for (const RotatedBasis& basis : bases) {
    maps.push_back(basis.rotation ? matrix_map(*basis.rotation) : scaling_map(basis.map->cols()));
  }
  return maps;
}

}  // namespace smoothtucker
