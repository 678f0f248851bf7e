#include "data/window.h"

namespace smoothtucker {

namespace {

// Fibres that are summed side by side: `n` of them, `gap` cells apart, with levels `step` apart.
struct Fibres {
  double* cells;
  Index n;
  Index gap;
  Index step;
};

// to = kept * to + link * from, at one level of every fibre.
void blend(const Fibres& fibres, double* to, const double* from, double kept, double link) {
  if (fibres.gap == 1) {
    Eigen::Map<Vector> level(to, fibres.n);
    level = kept * level + link * VectorView(from, fibres.n);
    return;
  }
  for (Index i = 0; i < fibres.n * fibres.gap; i += fibres.gap)
    to[i] = kept * to[i] + link * from[i];
}

// The first pass leaves the sum over each level and those before it. The second adds the next
// level's total, less the part that came from this side.
void sum_along(const Fibres& fibres, const Vector& links) {
  const auto level = [&](Index i) { return fibres.cells + i * fibres.step; };
  for (Index i = 0; i < links.size(); ++i) blend(fibres, level(i + 1), level(i), 1, links[i]);
  for (Index i = links.size() - 1; i >= 0; --i) {
    blend(fibres, level(i), level(i + 1), 1 - links[i] * links[i], links[i]);
  }
}

}  // namespace

void sum_in_windows(const Shape& shape, const std::vector<Vector>& links, VectorOut tensor) {
  Index rows = 1;
  for (Index k = 0; k < count(shape); rows *= shape[k], ++k) {
    if (links[k].isZero(0)) continue;
    // Alone, a fibre of the first mode would wait for each of its own sums.
    constexpr Index kTogether = 16;
    const Index span = (rows == 1 ? kTogether : rows) * shape[k];
    for (Index first = 0; first < tensor.size(); first += span) {
      const Index n = std::min(span, tensor.size() - first) / shape[k];
      sum_along({&tensor[first], n, rows == 1 ? shape[k] : 1, rows}, links[k]);
    }
  }
}

}  // namespace smoothtucker
