#include "model/turns.h"

#include <algorithm>

#include "linalg/subspace.h"
#include "linalg/tensor.h"

namespace smoothtucker {

Turn take_turn(const Context& context, const Estimate& fit, Index mode, Index earlier,
               double least_share) {
  constexpr Index kSpares = 16;  // the first turn's width, and what later ones keep to grow into
  std::vector<Vector> gains;     // of the other modes' functions, on the data
  for (const RotatedBasis& basis : fit.bases) gains.emplace_back(basis.spectrum.cwiseSqrt());
  gains[mode].setOnes();
  const Vector weighted = fit.coefficients.cwiseProduct(outer_product(gains));
  Vector scratch;
  const Operand unfolded = Unfolding(fit.shape(), mode).of(context, weighted, scratch);
  const Spectrum leading =
      leading_directions(context, unfolded, std::min(2 * earlier + kSpares, unfolded.rows));
  const double least = least_share * leading.values.sum() + std::numeric_limits<double>::min();
  Matrix directions = leading.vectors * leading.values.cwiseMax(least).cwiseSqrt().asDiagonal();
  if (const auto& rotation = fit.bases[mode].rotation)
    directions = multiply(context, *rotation, directions);
  return {std::move(directions), (leading.values.array() > least).count()};
}

}  // namespace smoothtucker
