#include "window.h"

namespace smoothtucker {

namespace {

// `cells` holds `rows` interleaved fibres. The first pass leaves the sum over each level and those
// before it. The second adds the next level's total, less the part that came from this side.
void sum_along_fibres(const Vector& links, Index rows, double* cells) {
  for (Index i = 0; i < links.size(); ++i) {
    double* level = cells + i * rows;
    for (Index r = 0; r < rows; ++r) level[rows + r] += links[i] * level[r];
  }
  for (Index i = links.size() - 1; i >= 0; --i) {
    double* level = cells + i * rows;
    const double kept = 1 - links[i] * links[i];
    for (Index r = 0; r < rows; ++r) level[r] = kept * level[r] + links[i] * level[rows + r];
  }
}

}  // namespace

void sum_in_windows(const Shape& shape, const std::vector<Vector>& links, VectorOut tensor) {
  Index rows = 1;
  for (Index k = 0; k < count(shape); rows *= shape[k], ++k) {
    if (links[k].isZero(0)) continue;
    for (Index first = 0; first < tensor.size(); first += rows * shape[k]) {
      sum_along_fibres(links[k], rows, tensor.data() + first);
    }
  }
}

}  // namespace smoothtucker
