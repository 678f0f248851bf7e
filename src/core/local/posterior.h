// The posterior of the process anywhere, from the observations around each group of targets.
#ifndef SMOOTHTUCKER_LOCAL_POSTERIOR_H
#define SMOOTHTUCKER_LOCAL_POSTERIOR_H

#include "linalg/context.h"
#include "local/process.h"

namespace smoothtucker {

// The sample's rows are the `known` observations, and then the points of each target in turn. A
// target is a combination of the signal at its points: one for a value, and more for a derivative.
struct Query {
  const Process& process;
  const Sample& sample;
  Matrix places;  // a column for each observation and each target
  Index known;
  Matrix taps;  // the weights of the points, with a column for each target
};

// By target. The signal is what is not white in every mode.
struct Moments {
  Vector mean;
  Vector variance;
  Vector noise;  // the variance that an observation at its first point adds
};

// For the targets of at most `most` groups, which are spread over all. Others get NaN.
Moments posterior_moments(const Context& context, const Query& query, Index most);

// Turns independent normal `draws`, with a row for each target, into joint draws of the signal less
// its posterior mean. Each group is drawn given those before it.
void draw_errors(const Context& context, const Query& query, MatrixOut draws);

// The same process on other levels, which include its own. Along a line, what it has by level is
// interpolated.
Process on_levels(Process process, std::vector<Matrix> coords);

}  // namespace smoothtucker

#endif
