#ifndef SMOOTHTUCKER_LOCAL_TREE_H
#define SMOOTHTUCKER_LOCAL_TREE_H

#include <functional>

#include "runtime/types.h"

namespace smoothtucker {

struct Box {
  Eigen::ArrayXd low;
  Eigen::ArrayXd high;

  template <typename Corner>
  double squared_distance(const Corner& other_low, const Corner& other_high) const {
    return (other_low - high).max(low - other_high).max(0).square().sum();
  }
};

// A k-d tree whose members are the columns of `places`, with 64 to 128 of them in each leaf.
class Tree {
 public:
  using Filter = std::function<bool(Index member, Index leaf)>;

  explicit Tree(Matrix places);

  Index leaves() const { return leaves_; }
  const Box& box(Index leaf) const { return nodes_[leaves_ - 1 + leaf].box; }
  Shape members(Index leaf) const;  // ascending
  // The members nearest to `box` among those that `is_wanted`, the furthest first.
  Shape nearest(const Box& box, Index most, const Filter& is_wanted) const;

 private:
  // Node i has the children 2 i + 1 and 2 i + 2.
  struct Node {
    Index first;
    Index last;
    Box box;
  };

  Box box_of(const Node& node) const;
  void split(Index node);

  Matrix places_;  // in the order of `sorted_`, so that each node's lie together in memory
  Shape sorted_;
  Index leaves_ = 1;
  std::vector<Node> nodes_;
};

}  // namespace smoothtucker

#endif
