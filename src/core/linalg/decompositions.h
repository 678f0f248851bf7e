#ifndef SMOOTHTUCKER_LINALG_DECOMPOSITIONS_H
#define SMOOTHTUCKER_LINALG_DECOMPOSITIONS_H

#include "linalg/products.h"

namespace smoothtucker {

struct Spectrum {
  Vector values;  // largest first
  Matrix vectors;
};

Spectrum symmetric_eigen(const Context& context, Matrix matrix);
Vector symmetric_eigenvalues(const Context& context, Matrix matrix);

// From the Gram matrix, so those below about 1e-8 of the largest are rounding.
Vector singular_values(const Context& context, const Operand& a);

// No less than the largest singular value: the first of guess * (1 + margin * 4^k) that a Cholesky
// factorisation proves to be so, which is far cheaper than finding the value.
double spectral_norm_bound(const Context& context, const Operand& a, double guess, double margin);

// An orthonormal basis, with as many columns, that spans those of `a`.
Matrix orthonormalise(const Context& context, const Matrix& a);

// The solution x of matrix * x = right, for a positive definite matrix.
Vector solve_positive(const Matrix& matrix, const Vector& right);

// The x that minimises |matrix * x - right|, for a matrix of full column rank.
Vector least_squares(const Matrix& matrix, const Vector& right);

// These overwrite `right` with the solution x of lower * x = right, and of lower' * x = right.
void solve_lower(const Context& context, const Matrix& lower, Matrix& right);
void solve_transposed_lower(const Context& context, const Matrix& lower, Matrix& right);

// The solution x of x * T = right, where T is symmetric, tridiagonal and diagonally dominant.
Matrix solve_tridiagonal(Vector diagonal, const Vector& beside, Matrix right);

Matrix invert_lower(const Context& context, const Matrix& lower);
Matrix invert_positive(const Context& context, const Matrix& matrix);

// The lower triangular L with L * L' = matrix, whose diagonal is raised just enough to outweigh
// rounding.
Matrix cholesky(const Context& context, Matrix matrix);

// The zeros of the polynomial whose coefficients, from the constant up, are given.
Eigen::VectorXcd polynomial_roots(const Vector& coefficients);

}  // namespace smoothtucker

#endif
