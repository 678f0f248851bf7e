#include <utility>

#include "data/store.h"
#include "linalg/point_product.h"

namespace smoothtucker {

namespace {

class PointStore final : public Store {
 public:
  PointStore(Sites sites, std::vector<Shape> levels, const std::vector<bool>& tabulated)
      : Store(std::move(sites)),
        layout_(std::make_shared<const PointLayout>(shape(), std::move(levels), tabulated)) {
    tally(level_sums(weights()));
  }

  std::unique_ptr<TensorMap> sampling(const Context& context, const Maps& maps) const override {
    return std::make_unique<PointProduct>(context, maps, layout_);
  }

  // No weights on scattered points are an outer product, so nothing is gained by splitting off a
  // squared loss.
  Metric metric(const MetricNeeds& needs) const override {
    if (!needs.by_site) return {level_shares(), {}, false};
    Vector split = weights() / totals_.weight;
    if (needs.bounded) split.setConstant(1 / static_cast<double>(split.size()));
    return {level_sums(split), split, false};
  }

 private:
  std::shared_ptr<Store> clone() const override { return std::make_shared<PointStore>(*this); }

  std::vector<Vector> level_sums(const VectorIn& terms) const {
    std::vector<Vector> sums;
    for (Index k = 0; k < count(coords()); ++k) {
      Vector& sum = sums.emplace_back(Vector::Zero(coords()[k].size()));
      for (Index i = 0; i < terms.size(); ++i) sum[layout_->levels[k][i]] += terms[i];
    }
    return sums;
  }

  std::shared_ptr<const PointLayout> layout_;
};

}  // namespace

SharedStore point_store(Sites sites, std::vector<Shape> levels,
                        const std::vector<bool>& tabulated) {
  return std::make_shared<PointStore>(std::move(sites), std::move(levels), tabulated);
}

}  // namespace smoothtucker
