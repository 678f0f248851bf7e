#include "local/neighbours.h"

#include <algorithm>

#include "local/conditionals.h"

namespace smoothtucker {

namespace {

// A condition then has about 170 members, and costs about what the leaf's own covariances do.
constexpr Index kNearRing = 64;
constexpr Index kAroundHole = 224;  // whose rim is long
constexpr Index kFromEachThinning = 16;
constexpr Index kThinning = 8;

}  // namespace

Pyramid::Pyramid(const Matrix& places) : order_(random_order(places.cols())) {
  for (Index size = places.cols(); trees_.empty() || size >= kFromEachThinning; size /= kThinning) {
    trees_.emplace_back(Matrix::NullaryExpr(
        places.rows(), size, [&](Index i, Index j) { return places(i, order_[j]); }));
  }
}

Shape Pyramid::around(const Box& box, Index near,
                      const std::function<bool(Index)>& is_wanted) const {
  Shape found;
  for (const Tree& tree : trees_) {
    const Shape more = tree.nearest(
        box, found.empty() ? near : kFromEachThinning, [&](Index member, Index /*leaf*/) {
          return is_wanted(order_[member]) &&
                 !std::binary_search(found.begin(), found.end(), order_[member]);
        });
    for (const Index member : more) found.push_back(order_[member]);
    std::sort(found.begin(), found.end());
  }
  return found;
}

Neighbourhoods::Neighbourhoods(const Matrix& places, Index known, bool in_turn)
    : known_(known),
      tree_(places),
      observations_(places.leftCols(known)),
      turn_(places.cols() - known) {
  for (Index leaf = 0; leaf < tree_.leaves(); ++leaf) {
    const Shape members = tree_.members(leaf);
    for (const Index member : members) {
      if (member >= known) turn_[member - known] = size();
    }
    if (members.back() >= known) leaves_.push_back(leaf);
  }
  if (in_turn) targets_.emplace(places.rightCols(count(turn_)));
}

Neighbourhood Neighbourhoods::operator[](Index i) const {
  Neighbourhood found;
  const Shape members = tree_.members(leaves_[i]);
  for (const Index member : members) {
    if (member >= known_) found.targets.push_back(member - known_);
  }
  const Box& box = tree_.box(leaves_[i]);
  const Index inside = count(members) - count(found.targets);
  const Index near =
      known_ <= kMostExact ? known_ : std::max(inside + kNearRing, kAroundHole - 2 * inside);
  found.observations = observations_.around(box, near, [](Index /*observation*/) { return true; });
  if (targets_ && i > 0) {
    const Index earlier = count(turn_) <= kMostExact ? kMostExact : kNearRing;
    found.earlier = targets_->around(box, earlier, [&](Index target) { return turn_[target] < i; });
  }
  return found;
}

}  // namespace smoothtucker
