#ifndef SMOOTHTUCKER_LINALG_KERNEL_H
#define SMOOTHTUCKER_LINALG_KERNEL_H

#include "linalg/operand.h"

namespace smoothtucker {

enum class Triangle { kBoth, kLower };

// out = a * b, on a processor that has_avx2(). With kLower, entries above the diagonal are
// unspecified.
void kernel_multiply(const Operand& a, const Operand& b, MatrixOut out, Triangle wanted);

}  // namespace smoothtucker

#endif
