#include "local/conditionals.h"

#include <cmath>
#include <random>
#include <utility>

#include "local/tree.h"

namespace smoothtucker {

namespace {

// A group of about 45 targets then has as many given ones inside its box, and a ring around that.
constexpr Index kRing = 40;

// The condition is the known observations in the leaf, and a ring of the nearest to its box. Those
// before `fresh` are known, and so are those of earlier leaves.
Conditional conditional_of(const Tree& tree, Index leaf, Index fresh) {
  const Shape inside = tree.members(leaf);
  Shape members = tree.nearest(tree.box(leaf), kRing, [&](Index member, Index its_leaf) {
    return its_leaf < leaf || (its_leaf > leaf && member < fresh);
  });
  const Index known = std::lower_bound(inside.begin(), inside.end(), fresh) - inside.begin();
  const Index given = count(members) + known;
  members.insert(members.end(), inside.begin(), inside.end());
  return {std::move(members), given, 0};
}

}  // namespace

// The standard shuffle differs between compilers; the engine does not.
Shape random_order(Index n) {
  Shape order(n);
  std::iota(order.begin(), order.end(), 0);
  std::mt19937_64 engine(n);
  for (Index i = n - 1; i > 0; --i)
    std::swap(order[i], order[engine() % static_cast<std::uint64_t>(i + 1)]);
  return order;
}

std::vector<Conditional> plan_conditionals(Executor& executor, const Matrix& places) {
  const Shape order = random_order(places.rows());
  Matrix ordered(places.cols(), places.rows());
  for (Index i = 0; i < count(order); ++i) ordered.col(i) = places.row(order[i]).transpose();
  Shape sizes{count(order)};
  while (sizes.back() > kMostExact) sizes.push_back(ceil_divide(sizes.back(), 2));
  std::reverse(sizes.begin(), sizes.end());

  std::vector<Conditional> plan{{Shape(order.begin(), order.begin() + sizes[0]), 0, 0}};
  for (Index stage = 1; stage < count(sizes); ++stage) {
    const Tree tree(ordered.leftCols(sizes[stage]));
    const Index known = count(plan);
    plan.resize(known + tree.leaves());
    executor.for_each(tree.leaves(), [&](Index leaf) {
      Conditional& group = plan[known + leaf] = conditional_of(tree, leaf, sizes[stage - 1]);
      group.stage = stage;
      for (Index& member : group.members) member = order[member];
    });
  }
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
