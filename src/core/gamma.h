#ifndef SMOOTHTUCKER_GAMMA_H
#define SMOOTHTUCKER_GAMMA_H

#include "tensor.h"

namespace smoothtucker {

// The map from coefficients to cells, with each mode's coefficients rotated so that Gamma' S Gamma
// is diagonal, where S weights the cells by a product of one weight per level of each mode.
// Rotations leave every penalty unchanged, and turn the paper's large inverse into a division.
class Gamma {
 public:
  // An absent basis is sqrt(extent) times the identity.
  Gamma(const Context& context, const Shape& cells, Factors bases,
        const std::vector<Vector>& level_weights);

  const Shape& shape() const { return product_->input_shape(); }
  Index size() const { return cell_count(shape()); }

  // The diagonal of Gamma' S Gamma is the outer product of these.
  const std::vector<Vector>& mode_spectra() const { return spectra_; }
  const Factors& rotations() const { return rotations_; }

  // What Gamma multiplies by, if that is all it does.
  std::optional<double> as_number() const;

  void apply(const VectorIn& coefficients, VectorOut cells);
  void adjoint(const VectorIn& cells, VectorOut coefficients);
  Vector apply(const VectorIn& coefficients);
  Vector adjoint(const VectorIn& cells);

 private:
  Factors rotations_;
  std::vector<Vector> spectra_;
  std::optional<ModeProduct> product_;
  double scale_ = 1;  // of the identity bases, where no matrix could absorb it
  bool only_scales_;
};

}  // namespace smoothtucker

#endif
