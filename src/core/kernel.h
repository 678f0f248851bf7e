#ifndef SMOOTHTUCKER_KERNEL_H
#define SMOOTHTUCKER_KERNEL_H

#include "linalg.h"

namespace smoothtucker {

enum class Triangle { kBoth, kLower };

// out = a * b with AVX2, which R's portable compiler flags deny to Eigen. With kLower, entries
// above the diagonal are unspecified. Returns false, having done nothing, on other processors.
bool kernel_multiply(const Operand& a, const Operand& b, MatrixOut out, Triangle wanted);

}  // namespace smoothtucker

#endif
