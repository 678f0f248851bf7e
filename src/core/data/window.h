#ifndef SMOOTHTUCKER_DATA_WINDOW_H
#define SMOOTHTUCKER_DATA_WINDOW_H

#include "runtime/types.h"

namespace smoothtucker {

// Replaces each cell by a weighted sum of all cells, in time linear in their number. links[k][i]
// joins levels i and i + 1 of mode k, and one cell counts for another by the product of the links
// between them. So links of 0 keep the levels of a mode apart, and links of 1 pool them.
void sum_in_windows(const Shape& shape, const std::vector<Vector>& links, VectorOut tensor);

}  // namespace smoothtucker

#endif
