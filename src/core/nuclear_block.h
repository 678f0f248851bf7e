#ifndef SMOOTHTUCKER_NUCLEAR_BLOCK_H
#define SMOOTHTUCKER_NUCLEAR_BLOCK_H

#include "block.h"
#include "tensor.h"

namespace smoothtucker {

// How a spectral norm is found. The tracked subspace gives a hopeful value, which may be too small.
// A proof first tries that value times 1 + margin, which must be positive.
struct Rigour {
  bool proof;
  double margin = 0;
};

// strength * |the unfolding along one mode|_*, whose prox shrinks singular values.
class NuclearBlock final : public Block {
 public:
  NuclearBlock(const Context& context, const Shape& shape, Index mode, double weight);

  void prox() override;

  // Adds a piece of gain * (2 z - s) to `out`.
  void add_pull(Piece piece, double gain, double* out) const;

  // The block's term of the objective at z.
  double value() const { return strength * norm_; }

  Index mode() const { return mode_; }
  double weight() const { return weight_; }
  // Whether the last prox used a full decomposition, so that its multiplier is surely feasible.
  bool exact() const { return exact_; }

  // Orthonormal directions along the mode that span z, the last prox.
  Matrix directions() const;

  // The largest t <= 1 at which t * tensor is a feasible multiplier.
  double feasible_scale(const VectorIn& tensor, Rigour rigour) const;

  double strength = 0;

 private:
  Spectrum refine_subspace(const Operand& matrix);
  Spectrum leading_spectrum(const Operand& matrix, double threshold);
  void write_shrunk(const Operand& matrix, const Vector& shrinkage, double* out) const;

  const Context& context_;
  Unfolding unfolding_;
  Index mode_;
  double weight_;
  Matrix subspace_;  // leading singular vectors of the short side: `rank_`, and a few to spare
  Matrix image_;     // the matrix's transpose times them, if they were tracked
  Vector unfolded_;  // scratch
  Index rank_ = 0;
  double norm_ = 0;  // of z
  bool exact_ = true;
};

}  // namespace smoothtucker

#endif
