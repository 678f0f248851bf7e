// Every matrix product of the package, on the back end that the context names.
#ifndef SMOOTHTUCKER_LINALG_PRODUCTS_H
#define SMOOTHTUCKER_LINALG_PRODUCTS_H

#include "linalg/context.h"

namespace smoothtucker {

// Reading or writing a number costs about this many multiplications inside a large product.
constexpr Index kMultiplicationsPerMove = 12;

void multiply(const Context& context, const Operand& a, const Operand& b, MatrixOut out);
void multiply(const Context& context, const Operand& a, const Operand& b, Destination out);
Matrix multiply(const Context& context, const Operand& a, const Operand& b);

// a * a', and the same with only its lower triangle set.
Matrix gram(const Context& context, const Operand& a);
Matrix gram_triangle(const Context& context, const Operand& a);

// Writes gain times the transpose of `in` to `out`.
void transpose(const Context& context, const MatrixView& in, double* out, double gain = 1);

}  // namespace smoothtucker

#endif
