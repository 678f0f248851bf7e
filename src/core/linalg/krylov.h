#ifndef SMOOTHTUCKER_LINALG_KRYLOV_H
#define SMOOTHTUCKER_LINALG_KRYLOV_H

#include "linalg/decompositions.h"

namespace smoothtucker {

// Orthonormal directions that grow a block at a time, and their image under matrix'.
class KrylovSpace {
 public:
  // With room for `capacity` directions, all of which have to be added.
  KrylovSpace(const Context& context, const Operand& matrix, Index capacity);

  void start(const Matrix& orthonormal, const Matrix& others);
  // Adds matrix * matrix' times `n` of the directions.
  void extend(Index first, Index n);

  Index size() const { return known_; }
  const Matrix& basis() const { return basis_; }
  const Matrix& image() const { return image_; }

 private:
  void append(const Matrix& directions);
  double remove_overlap(MatrixOut directions) const;
  void find_image(Index first);

  const Context& context_;
  Operand matrix_;
  Matrix basis_;
  Matrix image_;
  Index known_ = 0;
};

}  // namespace smoothtucker

#endif
