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
  for (Index i = 0; i < count(nodes_); ++i) {
    nodes_[i].box = box_of(nodes_[i]);
    if (i < leaves_ - 1) split(i);
  }
}

Box Tree::box_of(const Node& node) const {
  Box box{Eigen::ArrayXd(places_.rows()), Eigen::ArrayXd(places_.rows())};
  for (Index k = 0; k < places_.rows(); ++k) {
    const auto along = places_.row(k).segment(node.first, node.last - node.first);
    box.low[k] = along.minCoeff();
    box.high[k] = along.maxCoeff();
  }
  return box;
}

// At the median of its widest side. Ties go by member, so the halves do not depend on the order.
void Tree::split(Index node) {
  const Index first = nodes_[node].first;
  const Index last = nodes_[node].last;
  const Index middle = (first + last) / 2;
  Index widest = 0;
  (nodes_[node].box.high - nodes_[node].box.low).maxCoeff(&widest);
  const auto key = [&](Index j) { return std::pair(places_(widest, j), sorted_[j]); };
  std::vector<std::pair<double, Index>> keys(last - first);
  for (Index j = first; j < last; ++j) keys[j - first] = key(j);
  std::nth_element(keys.begin(), keys.begin() + (middle - first), keys.end());
  const auto median = keys[middle - first];
  for (Index left = first, right = middle; left < middle; ++left) {
    if (key(left) < median) continue;
    while (!(key(right) < median)) ++right;
    std::swap(sorted_[left], sorted_[right]);
    std::swap_ranges(&places_(0, left), &places_(0, left) + places_.rows(), &places_(0, right));
  }
  nodes_[2 * node + 1] = {first, middle, {}};
  nodes_[2 * node + 2] = {middle, last, {}};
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
      const auto place = places_.col(j).array();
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
