#include <utility>

#include "data/store.h"
#include "linalg/tensor.h"

namespace smoothtucker {

namespace {

class CellStore final : public Store {
 public:
  explicit CellStore(Sites sites) : Store(std::move(sites)) {
    tally(grid_level_sums());
    separable_ = weights_are_separable();
  }

  std::unique_ptr<TensorMap> sampling(const Context& context, const Maps& maps) const override {
    return std::make_unique<ModeProduct>(context, maps);
  }

  // Any outer product can be diagonalised. That of the shares stops sparsely observed levels from
  // slowing the iteration, but under bounds no level may lose its weight.
  Metric metric(const MetricNeeds& needs) const override {
    std::vector<Vector> shares = level_shares();
    if (!needs.by_site && (needs.identities || separable_)) return {std::move(shares), {}, true};
    for (Vector& share : shares) {
      if (needs.bounded) share.setConstant(1 / static_cast<double>(share.size()));
    }
    return {shares, outer_product(shares), true};
  }

 private:
  std::shared_ptr<Store> clone() const override { return std::make_shared<CellStore>(*this); }

  // Compares slice by slice along the last mode, since most masks fail on the first.
  bool weights_are_separable() const {
    constexpr double kRounding = 1e-11;
    const std::vector<Vector>& shares = level_shares();
    const Vector slice = totals_.weight * outer_product({shares.begin(), shares.end() - 1});
    const MatrixView slices(weights().data(), slice.size(), shares.back().size());
    for (Index j = 0; j < slices.cols(); ++j) {
      const auto seen = slices.col(j).array();
      if (!((shares.back()[j] * slice.array() - seen).abs() <= kRounding * seen).all())
        return false;
    }
    return true;
  }

  bool separable_;
};

}  // namespace

SharedStore cell_store(Sites sites) { return std::make_shared<CellStore>(std::move(sites)); }

}  // namespace smoothtucker
