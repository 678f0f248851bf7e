#include "model/subjects.h"

#include "linalg/decompositions.h"
#include "linalg/products.h"

namespace smoothtucker {

// With L L' = I + R' X' X R, the posterior covariance is H' H for H = L^-1 R', and the subject
// explains I - L^-T L^-1.
SubjectPosteriors subject_posteriors(const Context& context, const SubjectData& data,
                                     const Matrix& root) {
  const Index size = root.rows();
  const Matrix identity = Matrix::Identity(size, size);
  SubjectPosteriors found{Matrix(count(data.rows), size), Matrix(size * size, count(data.rows)),
                          Matrix::Zero(size, size), Vector(data.values.size())};
  double seen = 0;
  for (Index subject = 0; subject < count(data.rows); ++subject) {
    context.executor.throw_if_stopped();
    const Shape& rows = data.rows[subject];
    const Matrix design = Matrix::NullaryExpr(
        count(rows), size, [&](Index i, Index j) { return data.design(rows[i], j); });
    const Vector values =
        Vector::NullaryExpr(count(rows), [&](Index i) { return data.values[rows[i]]; });
    Matrix precision = identity;
    if (!rows.empty()) precision += gram(context, transposed(multiply(context, design, root)));
    const Matrix inverse = invert_lower(context, cholesky(context, precision));
    const Matrix half = multiply(context, inverse, transposed(root));
    const Matrix covariance = gram(context, transposed(half));
    const Vector mean = covariance * (design.transpose() * values);
    found.means.row(subject) = mean;
    found.covariances.col(subject) = VectorView(covariance.data(), covariance.size());
    if (rows.empty()) continue;
    ++seen;
    found.explained += identity - gram(context, transposed(inverse));
    const Vector squares = (values - design * mean).cwiseAbs2() +
                           multiply(context, design, transposed(half)).rowwise().squaredNorm();
    for (Index i = 0; i < count(rows); ++i) found.squares[rows[i]] = squares[i];
  }
  found.explained /= seen;
  return found;
}

}  // namespace smoothtucker
