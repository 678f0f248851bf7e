#include <stdexcept>
#include <utility>

#include "data/store.h"

namespace smoothtucker {

namespace {

class SummaryStore final : public Store {
 public:
  SummaryStore(Sites nodes, const Totals& totals) : Store(std::move(nodes)) {
    tally(grid_level_sums());
    totals_ = totals;
  }

  std::unique_ptr<TensorMap> sampling(const Context& context, const Maps& maps) const override {
    return std::make_unique<ModeProduct>(context, maps);
  }

  Metric metric(const MetricNeeds& needs) const override {
    if (needs.by_site) throw std::invalid_argument("a summary holds only the squared loss");
    return {level_shares(), {}, needs.identities};
  }

  Vector weighted_values(Executor& executor, double gain) const override {
    return evaluate_large(executor, gain * values());
  }

  double squares_about(Executor& /*executor*/, const VectorIn& fitted, double gain) const override {
    return std::max(0.0, totals_.squares + gain * fitted.dot(gain * weights().cwiseProduct(fitted) -
                                                             2 * values()));
  }

 private:
  std::shared_ptr<Store> clone() const override { return std::make_shared<SummaryStore>(*this); }
};

}  // namespace

SharedStore summary_store(Sites nodes, const Totals& totals) {
  return std::make_shared<SummaryStore>(std::move(nodes), totals);
}

}  // namespace smoothtucker
