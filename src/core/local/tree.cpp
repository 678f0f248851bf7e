#include "local/tree.h"

#include <algorithm>
#include <numeric>
#include <queue>
#include <utility>

namespace smoothtucker {

Tree::Tree(Matrix places) : places_(std::move(places)), sorted_(places_.cols()) {
  constexpr Index kMostInLeaf = 128;  // a Cholesky factor then costs about as much as its entries
  while (places_.cols() > leaves_ * kMostInLeaf) leaves_ *= 2;
  std::iota(sorted_.begin(), sorted_.end(), 0);
  nodes_.resize(2 * leaves_ - 1, {0, places_.cols(), {}});
  std::vector<std::pair<double, Index>> keyed(sorted_.size());
  for (Index i = 0; i < count(nodes_); ++i) {
    Node& node = nodes_[i];
    node.box = {Eigen::ArrayXd(places_.rows()), Eigen::ArrayXd(places_.rows())};
    for (Index k = 0; k < places_.rows(); ++k) {
      double low = kInfinity;
      double high = -kInfinity;
      for (Index j = node.first; j < node.last; ++j) {
        low = std::min(low, places_(k, sorted_[j]));
        high = std::max(high, places_(k, sorted_[j]));
      }
      node.box.low[k] = low;
      node.box.high[k] = high;
    }
    if (i >= leaves_ - 1) continue;
    Index widest = 0;
    (node.box.high - node.box.low).maxCoeff(&widest);
    const Index middle = (node.first + node.last) / 2;
    // Beside their keys, so that the comparisons stay in the cache.
    for (Index j = node.first; j < node.last; ++j)
      keyed[j] = {places_(widest, sorted_[j]), sorted_[j]};
    std::nth_element(keyed.begin() + node.first, keyed.begin() + middle, keyed.begin() + node.last);
    for (Index j = node.first; j < node.last; ++j) sorted_[j] = keyed[j].second;
    nodes_[2 * i + 1] = {node.first, middle, {}};
    nodes_[2 * i + 2] = {middle, node.last, {}};
  }
}

Shape Tree::members(Index leaf) const {
  const Node& node = nodes_[leaves_ - 1 + leaf];
  Shape inside(sorted_.begin() + node.first, sorted_.begin() + node.last);
  std::sort(inside.begin(), inside.end());
  return inside;
}

Shape Tree::nearest(const Box& box, Index most, const Filter& is_wanted) const {
  using Ranked = std::pair<double, Index>;
  const auto distance = [&](Index i) {
    return box.squared_distance(nodes_[i].box.low, nodes_[i].box.high);
  };
  std::priority_queue<Ranked> nearest;
  for (Shape open{0}; !open.empty();) {
    const Index i = open.back();
    open.pop_back();
    if (count(nearest) == most && distance(i) > nearest.top().first) continue;
    if (i < leaves_ - 1) {
      const bool left_first = distance(2 * i + 1) <= distance(2 * i + 2);
      open.insert(open.end(), {2 * i + (left_first ? 2 : 1), 2 * i + (left_first ? 1 : 2)});
      continue;
    }
    for (Index j = nodes_[i].first; j < nodes_[i].last; ++j) {
      const auto place = places_.col(sorted_[j]).array();
      const Ranked candidate{box.squared_distance(place, place), sorted_[j]};
      const bool is_nearer = count(nearest) < most || candidate < nearest.top();
      if (is_nearer && is_wanted(sorted_[j], i - (leaves_ - 1))) nearest.push(candidate);
      if (count(nearest) > most) nearest.pop();
    }
  }
  Shape found;
  for (; !nearest.empty(); nearest.pop()) found.push_back(nearest.top().second);
  return found;
}

}  // namespace smoothtucker
