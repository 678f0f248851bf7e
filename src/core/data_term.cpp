#include "data_term.h"

#include "cell_loss.h"
#include "summary_loss.h"

namespace smoothtucker {

namespace {

std::vector<Vector> equal_shares(const Shape& shape) {
  std::vector<Vector> shares;
  for (const Index extent : shape) {
    shares.emplace_back(Vector::Constant(extent, 1 / static_cast<double>(extent)));
  }
  return shares;
}

}  // namespace

Vector DataTerm::coefficients_of(const VectorIn& fitted) {
  const Vector spectrum = outer_product(gamma.mode_spectra());
  const Vector weighted = outer_product(level_weights_).cwiseProduct(fitted);
  return gamma.adjoint(weighted).array() / (spectrum.array() + 1e-14 * spectrum.maxCoeff());
}

Vector DataTerm::hessian_times(const VectorIn& v, Vector& cells) {
  gamma.apply(v, cells);
  assign(context_.executor, cells, cells.cwiseProduct(data_.weights) * (1 / data_.total_weight));
  return gamma.adjoint(cells);
}

std::unique_ptr<DataTerm> make_data_term(const Context& context, const Observations& data,
                                         Factors bases) {
  if (data.summary) return std::make_unique<SummaryLoss>(context, data, std::move(bases));
  // Bounds also hold where nothing was observed, so there no level may lose its weight.
  const std::vector<Vector> shares = data.bounded() ? equal_shares(data.shape) : data.level_shares;
  const bool quadratic = !data.bounded() && data.huber_threshold == kInfinity;
  if (quadratic && (all_identities(bases) || data.separable)) {
    return std::make_unique<QuadraticLoss>(context, data, std::move(bases), shares);
  }
  return std::make_unique<CellLoss>(context, data, std::move(bases), shares);
}

}  // namespace smoothtucker
