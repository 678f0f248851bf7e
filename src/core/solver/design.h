#ifndef SMOOTHTUCKER_SOLVER_DESIGN_H
#define SMOOTHTUCKER_SOLVER_DESIGN_H

#include "basis/basis.h"
#include "solver/problem.h"

namespace smoothtucker {

// A fit in a form that outlives its solver, and can start one with other bases.
struct Estimate {
  Vector fitted;        // at the sites
  Vector coefficients;  // for the maps
  std::vector<RotatedBasis> bases;

  Shape shape() const;
  // The distance between the fit's slices at two levels of a mode, weighted as the data are.
  double slice_distance(const Context& context, Index mode, Index a, Index b) const;
};

// Gamma, the map from coefficients to sites. Each mode's coefficients are rotated so that
// Gamma' S Gamma is diagonal, where S weights the grid by a product of one weight per level of each
// mode. Rotations leave every penalty unchanged, and turn the paper's large inverse into a
// division.
class Design {
 public:
  Design(const Context& context, const Problem& problem, std::vector<Vector> level_weights);

  const Shape& shape() const { return shape_; }
  TensorMap& map() { return *map_; }
  const std::vector<RotatedBasis>& bases() const { return bases_; }
  // The diagonal of Gamma' S Gamma.
  Vector diagonal() const;

  Estimate estimate(Vector w);
  // The coefficients that come closest, under S, to an earlier fit on the same levels.
  Vector coefficients_of(const Estimate& earlier) const;

  // From coefficients for the recipes' own functions to the rotated ones.
  Vector rotated(const VectorIn& coefficients) const;

 private:
  const Context& context_;
  std::vector<Vector> level_weights_;
  std::vector<RotatedBasis> bases_;
  Shape shape_;
  std::unique_ptr<TensorMap> map_;
};

// Takes rotated coefficients to those of the recipes' own functions.
Maps unrotations(const std::vector<RotatedBasis>& bases);

}  // namespace smoothtucker

#endif
