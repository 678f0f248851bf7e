#ifndef SMOOTHTUCKER_DATA_STORE_H
#define SMOOTHTUCKER_DATA_STORE_H

#include "linalg/mode_product.h"

namespace smoothtucker {

// Where a store's numbers lie. Its sites are cells of the grid that the modes' levels span.
struct Sites {
  std::vector<Vector> coords;  // by mode, those of the levels
  const double* values;        // of order 1, and zero where the weight is
  const double* weights;       // zero where nothing was observed
  Index size;
};

struct Totals {
  Index observed = 0;
  double weight = 0;
  double squares = 0;  // sum_i w_i y_i^2
  // The size of the grid of which the observations are taken to be a random sample.
  double grid_cells = 0;
};

// What the solver asks of a metric.
struct MetricNeeds {
  bool by_site;     // the loss or the bounds have to be handled one site at a time
  bool bounded;     // so sites without an observation matter too
  bool identities;  // every basis is the plain identity
};

// Weights M on the sites. With Gamma the map from coefficients to sites, each iteration of the
// solver solves a linear system in Gamma' M Gamma.
struct Metric {
  // By mode. Their outer product S is close to M, and the bases are rotated to diagonalise S.
  std::vector<Vector> level_weights;
  // M, if the loss is to be split off site by site. If empty, M is the data's own weights over
  // their total, and the system holds the whole squared loss.
  Vector split_weights;
  // Whether Gamma' M Gamma comes out diagonal. If not, S only preconditions the system.
  bool diagonal;
};

// Observations held as cells, as points or as a summary. The kinds differ in cost, and nothing
// outside this folder can tell them apart. Their numbers belong to someone else.
class Store {
 public:
  virtual ~Store() = default;

  const std::vector<Vector>& coords() const { return sites_.coords; }
  Shape shape() const;
  VectorView values() const { return {sites_.values, sites_.size}; }
  VectorView weights() const { return {sites_.weights, sites_.size}; }
  const Totals& totals() const { return totals_; }
  // Each level's share of the total weight. Their outer product is the best separable imitation of
  // the weights, and equals them when only whole slices are missing.
  const std::vector<Vector>& level_shares() const { return level_shares_; }

  // Gamma: the maps take each mode's coefficients to its levels, and this takes them to the sites.
  virtual std::unique_ptr<TensorMap> sampling(const Context& context, const Maps& maps) const = 0;
  virtual Metric metric(const MetricNeeds& needs) const = 0;

  // gain * w_i y_i at each site.
  virtual Vector weighted_values(Executor& executor, double gain) const;
  // sum_i w_i (y_i - gain * fitted_i)^2
  virtual double squares_about(Executor& executor, const VectorIn& fitted, double gain) const;

  // The same sites and weights with other values.
  std::shared_ptr<const Store> with_values(Vector values) const;

 protected:
  explicit Store(Sites sites) : sites_(std::move(sites)) {}
  virtual std::shared_ptr<Store> clone() const = 0;

  // Sets the shares and the totals from the sums of the weights by level, for stores that hold
  // their observations one by one.
  void tally(std::vector<Vector> level_sums);
  // The sums by level, for stores whose sites are the whole grid.
  std::vector<Vector> grid_level_sums() const;

  Totals totals_;

 private:
  Sites sites_;
  std::vector<Vector> level_shares_;
  std::shared_ptr<const Vector> own_values_;
};

using SharedStore = std::shared_ptr<const Store>;

// A site for every cell of the grid.
SharedStore cell_store(Sites sites);

// Sites at some cells only: `levels` holds theirs by mode. See PointLayout for `tabulated`.
SharedStore point_store(Sites sites, std::vector<Shape> levels, const std::vector<bool>& tabulated);

// Products of two basis functions lie in a small space, so their values at a few nodes determine
// them. Under the squared loss, any observations are thus equivalent to their totals and a grid of
// nodes whose weights, of either sign, stand for the w_i and whose values stand for the w_i y_i.
SharedStore summary_store(Sites nodes, const Totals& totals);

}  // namespace smoothtucker

#endif
