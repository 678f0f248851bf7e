#include "local/conditionals.h"

#include <cmath>
#include <queue>
#include <random>
#include <utility>

namespace smoothtucker {

namespace {

// A group of about 45 targets then has as many given ones inside its box, and a ring around that.
constexpr Index kMostInBox = 128;
constexpr Index kRing = 40;
// No later stage corrects a prediction, so it is given more.
constexpr Index kGivenForPrediction = 240;
// The first stage is a single group.
constexpr Index kMostExact = 256;

struct Box {
  Eigen::ArrayXd low;
  Eigen::ArrayXd high;

  template <typename Corner>
  double squared_distance(const Corner& other_low, const Corner& other_high) const {
    return (other_low - high).max(low - other_high).max(0).square().sum();
  }
};

// A k-d tree over the observations so far. Node i has the children 2 i + 1 and 2 i + 2.
class Tree {
 public:
  // `places` has a column for each observation, in their order, of which the first `size` count.
  Tree(const Matrix& places, Index size);

  Index leaves() const { return leaves_; }
  // The targets are the leaf's observations from `fresh` onwards. If `in_turn`, those of earlier
  // leaves count as known.
  Conditional conditional(Index leaf, Index fresh, bool in_turn) const;
  bool has_target(Index leaf, Index fresh) const {
    const Node& node = nodes_[leaves_ - 1 + leaf];
    return *std::max_element(sorted_.begin() + node.first, sorted_.begin() + node.last) >= fresh;
  }

 private:
  struct Node {
    Index first;
    Index last;
    Box box;
  };

  Shape nearest_outside(const Node& leaf, Index wanted,
                        const std::function<bool(Index)>& is_known) const;

  const Matrix& places_;
  Shape sorted_;
  Index leaves_ = 1;
  std::vector<Node> nodes_;
};

Tree::Tree(const Matrix& places, Index size) : places_(places), sorted_(size) {
  while (size > leaves_ * kMostInBox) leaves_ *= 2;
  std::iota(sorted_.begin(), sorted_.end(), 0);
  nodes_.resize(2 * leaves_ - 1, {0, size, {}});
  for (Index i = 0; i < count(nodes_); ++i) {
    Node& node = nodes_[i];
    node.box = {places.col(sorted_[node.first]), places.col(sorted_[node.first])};
    for (Index j = node.first; j < node.last; ++j) {
      node.box.low = node.box.low.min(places.col(sorted_[j]).array());
      node.box.high = node.box.high.max(places.col(sorted_[j]).array());
    }
    if (i >= leaves_ - 1) continue;
    Index widest = 0;
    (node.box.high - node.box.low).maxCoeff(&widest);
    const Index middle = (node.first + node.last) / 2;
    std::nth_element(sorted_.begin() + node.first, sorted_.begin() + middle,
                     sorted_.begin() + node.last, [&](Index a, Index b) {
                       return std::pair(places(widest, a), a) < std::pair(places(widest, b), b);
                     });
    nodes_[2 * i + 1] = {node.first, middle, {}};
    nodes_[2 * i + 2] = {middle, node.last, {}};
  }
}

// `is_known` is asked about positions in `sorted_`.
Shape Tree::nearest_outside(const Node& leaf, Index wanted,
                            const std::function<bool(Index)>& is_known) const {
  using Ranked = std::pair<double, Index>;
  std::priority_queue<Ranked> nearest;
  for (Shape open{0}; !open.empty();) {
    const Index i = open.back();
    open.pop_back();
    const Node& node = nodes_[i];
    const bool too_far =
        count(nearest) == wanted &&
        leaf.box.squared_distance(node.box.low, node.box.high) > nearest.top().first;
    if (too_far || &node == &leaf) continue;
    if (i < leaves_ - 1) {
      const bool left_first = leaf.first < nodes_[2 * i + 1].last;
      open.insert(open.end(), {2 * i + (left_first ? 2 : 1), 2 * i + (left_first ? 1 : 2)});
      continue;
    }
    for (Index j = node.first; j < node.last; ++j) {
      const auto place = places_.col(sorted_[j]).array();
      const Ranked candidate{leaf.box.squared_distance(place, place), sorted_[j]};
      if ((count(nearest) < wanted || candidate < nearest.top()) && is_known(j))
        nearest.push(candidate);
      if (count(nearest) > wanted) nearest.pop();
    }
  }
  Shape found;
  for (; !nearest.empty(); nearest.pop()) found.push_back(nearest.top().second);
  return found;
}

// The condition is the known observations in the leaf, and a ring of the nearest to its box.
Conditional Tree::conditional(Index leaf, Index fresh, bool in_turn) const {
  const Node& own = nodes_[leaves_ - 1 + leaf];
  Shape inside(sorted_.begin() + own.first, sorted_.begin() + own.last);
  std::sort(inside.begin(), inside.end());
  const Index known = std::lower_bound(inside.begin(), inside.end(), fresh) - inside.begin();
  Shape members = nearest_outside(own, in_turn ? kRing : kGivenForPrediction - known, [&](Index j) {
    return sorted_[j] < fresh || (in_turn && j < own.first);
  });
  const Index given = count(members) + known;
  members.insert(members.end(), inside.begin(), inside.end());
  return {std::move(members), given, 0};
}

// The standard shuffle differs between compilers; the engine does not.
Shape random_order(Index n) {
  Shape order(n);
  std::iota(order.begin(), order.end(), 0);
  std::mt19937_64 engine(n);
  for (Index i = n - 1; i > 0; --i)
    std::swap(order[i], order[engine() % static_cast<std::uint64_t>(i + 1)]);
  return order;
}

}  // namespace

std::vector<Conditional> plan_conditionals(Executor& executor, const Matrix& places) {
  const Shape order = random_order(places.rows());
  Matrix ordered(places.cols(), places.rows());
  for (Index i = 0; i < count(order); ++i) ordered.col(i) = places.row(order[i]).transpose();
  Shape sizes{count(order)};
  while (sizes.back() > kMostExact) sizes.push_back(ceil_divide(sizes.back(), 2));
  std::reverse(sizes.begin(), sizes.end());

  std::vector<Conditional> plan{{Shape(order.begin(), order.begin() + sizes[0]), 0, 0}};
  for (Index stage = 1; stage < count(sizes); ++stage) {
    const Tree tree(ordered, sizes[stage]);
    const Index known = count(plan);
    plan.resize(known + tree.leaves());
    executor.for_each(tree.leaves(), [&](Index leaf) {
      Conditional& group = plan[known + leaf] = tree.conditional(leaf, sizes[stage - 1], true);
      group.stage = stage;
      for (Index& member : group.members) member = order[member];
    });
  }
  return plan;
}

std::vector<Conditional> plan_predictions(Executor& executor, const Matrix& places, Index known,
                                          Index most) {
  const Matrix by_column = places.transpose();
  const Tree tree(by_column, places.rows());
  Shape leaves;
  for (const Index leaf : random_order(tree.leaves())) {
    if (count(leaves) < most && tree.has_target(leaf, known)) leaves.push_back(leaf);
  }
  std::vector<Conditional> plan(leaves.size());
  executor.for_each(count(plan),
                    [&](Index i) { plan[i] = tree.conditional(leaves[i], known, false); });
  return plan;
}

// Each stage keeps a number in proportion to the square root of those that it has.
std::vector<Conditional> sample_conditionals(std::vector<Conditional> all, Index most) {
  if (count(all) <= most) return all;
  Eigen::ArrayXd sizes = Eigen::ArrayXd::Zero(all.back().stage + 1);
  for (const Conditional& group : all) ++sizes[group.stage];
  const Eigen::ArrayXd wanted =
      (static_cast<double>(most) * sizes.sqrt() / sizes.sqrt().sum()).round().max(1).min(sizes);
  std::vector<Conditional> sample;
  for (Index stage = 0, first = 0; stage < sizes.size();
       first += static_cast<Index>(sizes[stage++])) {
    const Shape order = random_order(static_cast<Index>(sizes[stage]));
    for (Index i = 0; i < static_cast<Index>(wanted[stage]); ++i)
      sample.push_back(std::move(all[first + order[i]]));
  }
  return sample;
}

}  // namespace smoothtucker
