#include "data_term.h"

#include "cell_loss.h"
#include "quadratic_loss.h"

namespace smoothtucker {

namespace {

// Each level's share of the total weight. Their outer product is the best separable imitation of
// the weights, and equals them when only whole slices are missing.
std::vector<Vector> level_shares(const Observations& data) {
  std::vector<Vector> shares;
  for (Index k = 0; k < count(data.shape); ++k) {
    const Vector sums = Unfolding(data.shape, k).level_sums(data.weights);
    shares.emplace_back(sums / sums.sum());
  }
  return shares;
}

std::vector<Vector> equal_shares(const Shape& shape) {
  std::vector<Vector> shares;
  for (const Index extent : shape) {
    shares.emplace_back(Vector::Constant(extent, 1 / static_cast<double>(extent)));
  }
  return shares;
}

bool is_separable(const Vector& weights, const std::vector<Vector>& shares) {
  const double total = weights.sum();
  return ((total * outer_product(shares) - weights).array().abs() <= 1e-11 * weights.array()).all();
}

}  // namespace

std::unique_ptr<DataTerm> make_data_term(const Context& context, const Observations& data,
                                         const Factors& bases) {
  // Bounds also hold where nothing was observed, so there no level may lose its weight.
  const std::vector<Vector> shares = data.bounded() ? equal_shares(data.shape) : level_shares(data);
  const bool quadratic = !data.bounded() && data.huber_threshold == kInfinity;
  if (quadratic && (all_identities(bases) || is_separable(data.weights, shares))) {
    return std::make_unique<QuadraticLoss>(context, data, bases, shares);
  }
  return std::make_unique<CellLoss>(context, data, bases, shares);
}

}  // namespace smoothtucker
