#include "solver/nuclear_block.h"

namespace smoothtucker {

NuclearBlock::NuclearBlock(const Context& context, const Shape& shape, Index mode, double weight)
    : Block(context.executor, cell_count(shape)),
      context_(context),
      unfolding_(shape, mode),
      mode_(mode),
      weight_(weight),
      subspace_(context, std::min(shape[mode], size() / shape[mode])),
      unfolded_(allocate(unfolding_.moves_cells() ? size() : 0)) {}

void NuclearBlock::start_from(const Vector& w) {
  assign(context_.executor, s, w);
  subspace_.widen_at_once();
}

// Writes U diag(shrinkage) U' matrix, laid out as `matrix` is.
void NuclearBlock::write_shrunk(const Operand& matrix, const Vector& shrinkage, double* out) const {
  const auto kept = subspace_.vectors();
  Matrix left = kept * shrinkage.asDiagonal();
  Matrix image;
  const bool low_rank = 2 * kept.cols() < matrix.rows;
  if (low_rank) {
    image = subspace_.image(matrix);
  } else {
    left = multiply(context_, left, transposed(kept));
  }
  const Operand second = low_rank ? transposed(image) : matrix;
  multiply(context_, left, second, Destination{out, matrix.transposed});
}

// With U the leading singular vectors of the short side, z = U diag(1 - threshold / sigma) U' s.
// If cells have to move, z lends its storage to the unfolded s.
void NuclearBlock::prox() {
  if (norm_ == 0 && exact() && s.norm() <= strength / step) {  // as at a cold start
    z.setZero();
    return;
  }
  const Operand matrix = wide(unfolding_.of(context_, s, z));
  const double threshold = strength / step;
  subspace_.update(matrix, threshold);
  const Eigen::ArrayXd& sigma = subspace_.values();
  norm_ = (sigma - threshold).sum();
  write_shrunk(matrix, 1 - threshold / sigma,
               unfolding_.moves_cells() ? unfolded_.data() : z.data());
  if (unfolding_.moves_cells()) unfolding_.refold(context_, unfolded_, z);
}

void NuclearBlock::add_reflection(Piece piece, double gain, double* out) const {
  run_in_lanes(piece.length, [=, from = &s[piece.first], to = &z[piece.first]](Index i) {
    out[i] += gain * (2 * to[i] - from[i]);
  });
}

Matrix NuclearBlock::directions() const {
  const Operand matrix = unfolding_.matrix(unfolding_.moves_cells() ? unfolded_.data() : z.data());
  if (matrix.rows <= matrix.cols) return subspace_.vectors();
  return orthonormalise(context_, multiply(context_, matrix, subspace_.vectors()));
}

double NuclearBlock::feasible_scale(const VectorIn& tensor, Proof proof) const {
  Vector scratch;
  const Operand matrix = wide(unfolding_.of(context_, tensor, scratch));
  double norm = exact() ? singular_values(context_, matrix)[0] : subspace_.estimate_norm(matrix);
  if (!exact() && proof.wanted) {
    const double least = strength / (1 + proof.margin);  // any bound up to `strength` is as good
    norm = spectral_norm_bound(context_, matrix, std::max(norm, least), proof.margin);
  }
  return norm > strength ? strength / norm : 1;
}

}  // namespace smoothtucker
