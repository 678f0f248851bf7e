#ifndef SMOOTHTUCKER_SOLVER_PENALTY_H
#define SMOOTHTUCKER_SOLVER_PENALTY_H

#include <memory>

#include "solver/data_term.h"
#include "solver/nuclear_block.h"

namespace smoothtucker {

// Coefficients of exactly low rank: w is the core, multiplied by orthonormal directions.
struct LowRank {
  Vector w;
  Vector core;
  Shape core_shape;
  double norm = 0;  // Schatten
};

// The Schatten norm and the ridge. It owns the variable, and so the linear solve, and knows how to
// make a dual point feasible.
class Penalty {
 public:
  Penalty(const Context& context, Shape shape) : context_(context), shape_(std::move(shape)) {}
  virtual ~Penalty() = default;

  // Minimises mu |w|^2 + sum over all blocks of step / 2 |A v - (2 z - s)|^2.
  virtual void linear_solve(DataTerm& data) = 0;
  // The part of the variable that a nuclear block acts on.
  virtual const Vector& operand(Index block) const = 0;
  // The share of w that a block starts with.
  virtual double share_of_block() const = 0;
  // The variable, cut down to the directions that each block's prox kept.
  virtual LowRank low_rank(const std::vector<Matrix>& directions) const = 0;
  // A lower bound on the optimum, from the data's dual point and the blocks' multipliers.
  virtual double lower_bound(const DualPoint& dual, Proof proof) const = 0;

  std::vector<NuclearBlock> blocks;
  double mu = 0;
  Vector w;

 protected:
  // Projects along each mode that has directions.
  LowRank project(const Vector& tensor, const Factors& directions) const;
  double nuclear_norm(const LowRank& projection, const NuclearBlock& block) const;

  const Context& context_;
  Shape shape_;
};

std::unique_ptr<Penalty> make_penalty(const Context& context, const Shape& shape,
                                      const SchattenNorm& norm);

}  // namespace smoothtucker

#endif
