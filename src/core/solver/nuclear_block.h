#ifndef SMOOTHTUCKER_SOLVER_NUCLEAR_BLOCK_H
#define SMOOTHTUCKER_SOLVER_NUCLEAR_BLOCK_H

#include "linalg/subspace.h"
#include "linalg/tensor.h"
#include "solver/block.h"

namespace smoothtucker {

// How a spectral norm is found. The tracked subspace gives an estimate, which may be too small.
// A proof first tries that value times 1 + margin, which must be positive.
struct Proof {
  bool wanted;
  double margin = 0;
};

// strength * |the unfolding along one mode|_*, whose prox shrinks singular values.
class NuclearBlock final : public Block {
 public:
  NuclearBlock(const Context& context, const Shape& shape, Index mode, double weight);

  // Takes the coefficients of an earlier fit as its state.
  void start_from(const Vector& w);

  void prox() override;

  // Adds a piece of gain * (2 z - s) to `out`.
  void add_reflection(Piece piece, double gain, double* out) const;

  // The block's term of the objective at z.
  double value() const { return strength * norm_; }

  Index mode() const { return mode_; }
  double weight() const { return weight_; }
  // Whether the last prox used a full decomposition, so that its multiplier is surely feasible.
  bool exact() const { return subspace_.exact(); }

  // Orthonormal directions along the mode that span z, the last prox.
  Matrix directions() const;

  // The largest t <= 1 at which t * tensor is a feasible multiplier.
  double feasible_scale(const VectorIn& tensor, Proof proof) const;

  double strength = 0;

 private:
  void write_shrunk(const Operand& matrix, const Vector& shrinkage, double* out) const;

  const Context& context_;
  Unfolding unfolding_;
  Index mode_;
  double weight_;
  Subspace subspace_;
  Vector unfolded_;  // z, if cells have to move
  double norm_ = 0;  // of z
};

}  // namespace smoothtucker

#endif
