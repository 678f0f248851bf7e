#ifndef SMOOTHTUCKER_NUCLEAR_BLOCK_H
#define SMOOTHTUCKER_NUCLEAR_BLOCK_H

#include "block.h"
#include "tensor.h"

namespace smoothtucker {

enum class Rigour { kHopeful, kProof };

// strength * |the unfolding along one mode|_*, whose prox shrinks singular values.
class NuclearBlock final : public Block {
 public:
  NuclearBlock(const Context& context, const Shape& shape, Index mode, double weight);

  Index size() const override { return pull.size(); }
  bool is_identity() const override { return !unfolding_.moves_cells(); }
  void apply(const VectorIn& v, VectorOut out) override { unfolding_.unfold(context_, v, out); }
  void adjoint(const VectorIn& in, VectorOut v) override { unfolding_.fold(context_, in, v); }
  void prox(const VectorIn& s, VectorOut z) override;

  Index mode() const { return mode_; }
  double weight() const { return weight_; }
  // Whether the last prox used a full decomposition, so that its multiplier is surely feasible.
  bool exact() const { return exact_; }

  // Orthonormal directions along the mode that span z, the last prox.
  Matrix directions(const VectorIn& z) const;

  // The largest t <= 1 at which t * tensor is a feasible multiplier. A hopeful answer looks only in
  // the tracked subspace, and so may be too large.
  double feasible_scale(const VectorIn& tensor, Rigour rigour) const;

  double strength = 0;

 private:
  Spectrum refine_subspace(const Operand& matrix);
  Spectrum leading_spectrum(const Operand& matrix, double threshold);

  const Context& context_;
  Unfolding unfolding_;
  Index mode_;
  double weight_;
  Matrix subspace_;  // leading singular vectors of the short side: `rank_`, and a few to spare
  Index rank_ = 0;
  bool exact_ = true;
};

}  // namespace smoothtucker

#endif
