#ifndef SMOOTHTUCKER_LOCAL_SEASONS_H
#define SMOOTHTUCKER_LOCAL_SEASONS_H

#include "local/kernel.h"

namespace smoothtucker {

// Adds the seasons to `table`, above its diagonal.
void add_season_covariances(const std::vector<Season>& seasons, const Vector& coords,
                            Matrix& table);

// `pairs` holds, above its diagonal, the sum of the weights on (i, j) and (j, i).
void add_season_gradients(const std::vector<Season>& seasons, const Vector& coords,
                          const Matrix& pairs, std::vector<Season>& gradients);

}  // namespace smoothtucker

#endif
