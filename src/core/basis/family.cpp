#include "basis/family.h"

#include <stdexcept>
#include <utility>

namespace smoothtucker {

const Family& family_of(const Recipe& recipe) {
  if (recipe.family == "bspline") return bspline_family();
  if (recipe.family == "cosine") return cosine_family();
  if (recipe.family == "fourier") return fourier_family();
  if (recipe.family == "wavelet") return wavelet_family();
  throw std::invalid_argument("there is no family of bases called " + recipe.family);
}

Vector Family::frequencies(Index size) const {
  return Vector::LinSpaced(size, 0, static_cast<double>(size - 1));
}

Functions combine_local(LocalFunctions local, Index taps, Matrix coefficients) {
  coefficients.transposeInPlace();
  return [local = std::move(local), taps, by_function = std::move(coefficients)](const VectorIn& u,
                                                                                 MatrixOut out) {
    const Index size = by_function.cols();
    Vector values(taps);
    Vector row(out.cols());
    for (Index i = 0; i < u.size(); ++i) {
      const Index first = local(u[i], values) % size + size;
      row.setZero();
      for (Index j = 0; j < taps; ++j) row += values[j] * by_function.col((first + j) % size);
      out.row(i) = row.transpose();
    }
  };
}

}  // namespace smoothtucker
