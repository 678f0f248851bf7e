// Conversions between R's objects and the core's, for the bind_*.cpp files. None of these computes.
#ifndef SMOOTHTUCKER_R_VALUES_H
#define SMOOTHTUCKER_R_VALUES_H

#include <Rcpp/Lightest>

#include "basis/recipe.h"
#include "linalg/mode_product.h"
#include "progress_line.h"
#include "r_blas.h"

namespace smoothtucker {

// Runs `work` with threads and linear algebra set up. An interrupt is caught on the main thread,
// stops the workers, and reaches R only when they are gone. R's errors skip destructors, so its
// objects are allocated before or after.
template <typename Work>
auto with_context(int threads, const Work& work, bool show_progress = false) {
  Progress progress;
  ProgressLine line(progress, show_progress);
  const auto interrupted = [&line] {
    line.update();
    return R_ToplevelExec([](void*) { R_CheckUserInterrupt(); }, nullptr) == FALSE;
  };
  // The tests and the benchmarks set this option, to run the back ends that would not be chosen.
  SEXP forced = Rf_GetOption1(Rf_install("smoothtucker.backend"));
  const std::string name = Rf_isNull(forced) ? "" : Rcpp::as<std::string>(forced);
  try {
    const RBlas blas;
    Executor executor(threads, interrupted);
    return work(Context{executor, blas.backend(name), blas, progress});
  } catch (const Interrupted&) {
    throw Rcpp::internal::InterruptedException();
  }
}

// Rcpp's vectors ask for write access, which copies an array that R shares with the user's.
inline const double* read_only(SEXP x) { return Rf_isNull(x) ? nullptr : REAL_RO(x); }

inline VectorView view(SEXP x) { return {read_only(x), Rf_xlength(x)}; }

// NULL if the list has no such entry.
inline SEXP field(const Rcpp::List& list, const char* name) {
  return list.containsElementNamed(name) ? static_cast<SEXP>(list[name]) : R_NilValue;
}

template <typename Value>
std::optional<Value> as_optional(SEXP x) {
  if (Rf_isNull(x)) return std::nullopt;
  return Rcpp::as<Value>(x);
}

inline Shape shape_of(SEXP x) {
  const Rcpp::IntegerVector extent = Rf_getAttrib(x, R_DimSymbol);
  return {extent.begin(), extent.end()};
}

// R's positions, which count from 1.
template <typename Iterator>
Shape as_offsets(Iterator first, Iterator last) {
  Shape offsets(first, last);
  for (Index& offset : offsets) --offset;
  return offsets;
}

inline std::optional<Matrix> as_matrix(SEXP x) {
  if (Rf_isNull(x)) return std::nullopt;
  const Rcpp::NumericMatrix values(x);
  auto copy = allocate<Matrix>(values.nrow(), values.ncol());
  std::copy(values.begin(), values.end(), copy.data());
  return copy;
}

// Maps that act on `tensor`, from a matrix or NULL for each of its modes.
inline Maps as_maps(SEXP tensor, const Rcpp::List& matrices) {
  Factors factors;
  for (SEXP matrix : matrices) factors.push_back(as_matrix(matrix));
  return maps_of(shape_of(tensor), std::move(factors));
}

// From core_recipe() in R.
inline Recipe as_recipe(const Rcpp::List& basis) {
  const auto number = [&](const char* name, double otherwise) {
    return as_optional<double>(field(basis, name)).value_or(otherwise);
  };
  Recipe recipe{basis["family"], Rcpp::as<int>(basis["size"])};
  recipe.decay = {number("decay", 0), number("knee", 1), number("level", 1)};
  recipe.domain = {number("start", 0), number("length", 1)};
  if (const std::optional<Matrix> knots = as_matrix(field(basis, "knots"))) {
    recipe.warp = Warp{knots->col(0), knots->col(1)};
  }
  recipe.moments = static_cast<int>(number("moments", 0));
  recipe.transform = as_matrix(field(basis, "transform"));
  return recipe;
}

inline Rcpp::NumericVector new_array(const Shape& shape) {
  Rcpp::NumericVector array(Rcpp::no_init(cell_count(shape)));
  prefer_huge_pages(array.begin(), array.size());
  array.attr("dim") = Rcpp::IntegerVector(shape.begin(), shape.end());
  return array;
}

inline Eigen::Map<Vector> writable(Rcpp::NumericVector& x) { return {x.begin(), x.size()}; }

inline Rcpp::NumericVector as_array(const double* values, const Shape& shape) {
  Rcpp::NumericVector array = new_array(shape);
  std::copy_n(values, array.size(), array.begin());
  return array;
}

inline Rcpp::NumericVector as_array(const Matrix& x) {
  return as_array(x.data(), {x.rows(), x.cols()});
}

inline Rcpp::NumericVector as_vector(const Vector& x) { return {x.data(), x.data() + x.size()}; }

}  // namespace smoothtucker

#endif
