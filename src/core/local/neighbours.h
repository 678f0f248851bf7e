// What a prediction is conditioned on: all that is near, and ever fewer of what is further away.
// The far ones carry the trend, the main effects and the other side of a hole.
#ifndef SMOOTHTUCKER_LOCAL_NEIGHBOURS_H
#define SMOOTHTUCKER_LOCAL_NEIGHBOURS_H

#include <optional>

#include "local/tree.h"

namespace smoothtucker {

// Some places, in a tree each for all of them, for an eighth, for a sixty-fourth, and so on.
class Pyramid {
 public:
  // `places` has a column each.
  explicit Pyramid(const Matrix& places);

  // The `near` nearest to `box` among those that `is_wanted`, and a few more from each thinning.
  Shape around(const Box& box, Index near, const std::function<bool(Index)>& is_wanted) const;

 private:
  Shape order_;  // each tree holds the first so many
  std::vector<Tree> trees_;
};

// Targets that lie together, and what is given for them.
struct Neighbourhood {
  Shape observations;
  Shape earlier;  // targets of the neighbourhoods before it, if these are to be drawn in turn
  Shape targets;
};

// The neighbourhoods of the targets, each made when it is asked for.
class Neighbourhoods {
 public:
  // `places` has a column for each of the `known` observations, and then one for each target.
  Neighbourhoods(const Matrix& places, Index known, bool in_turn);

  Index size() const { return count(leaves_); }
  Neighbourhood operator[](Index i) const;

 private:
  Index known_;
  Tree tree_;
  Shape leaves_;  // those with a target
  Pyramid observations_;
  std::optional<Pyramid> targets_;
  Shape turn_;  // by target
};

}  // namespace smoothtucker

#endif
