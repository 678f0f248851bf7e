// Converts between R's objects and the core's. No computation belongs here.
#include <Rcpp/Lightest>

#include "core/tensor.h"
#include "r_blas.h"

namespace st = smoothtucker;

namespace {

// Runs `work` with threads and linear algebra set up. An interrupt is caught on the main thread,
// stops the workers, and reaches R only when they are gone.
template <typename Work>
auto with_context(int threads, const Work& work) {
  const auto interrupted = [] {
    return R_ToplevelExec([](void*) { R_CheckUserInterrupt(); }, nullptr) == FALSE;
  };
  try {
    const st::RBlas blas;
    st::Executor executor(threads, interrupted);
    return work(st::Context{executor, blas.optimised() ? &blas : nullptr});
  } catch (const st::Interrupted&) {
    throw Rcpp::internal::InterruptedException();
  }
}

st::VectorView view(const Rcpp::NumericVector& x) { return {x.begin(), x.size()}; }

st::Shape shape_of(const Rcpp::NumericVector& x) {
  const Rcpp::IntegerVector extent = x.attr("dim");
  return {extent.begin(), extent.end()};
}

st::Matrix as_matrix(const Rcpp::NumericMatrix& x) {
  return st::MatrixView(x.begin(), x.nrow(), x.ncol());
}

st::Factors as_factors(const Rcpp::List& matrices) {
  st::Factors factors(matrices.size());
  for (R_xlen_t k = 0; k < matrices.size(); ++k) {
    if (!Rf_isNull(matrices[k])) factors[k] = as_matrix(matrices[k]);
  }
  return factors;
}

Rcpp::NumericVector new_array(const st::Shape& shape) {
  Rcpp::NumericVector array(Rcpp::no_init(st::cell_count(shape)));
  array.attr("dim") = Rcpp::IntegerVector(shape.begin(), shape.end());
  return array;
}

Rcpp::NumericVector as_array(const double* values, const st::Shape& shape) {
  Rcpp::NumericVector array = new_array(shape);
  std::copy_n(values, array.size(), array.begin());
  return array;
}

Rcpp::NumericVector as_array(const st::Matrix& x) {
  return as_array(x.data(), {x.rows(), x.cols()});
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_expand(const Rcpp::NumericVector& w, const Rcpp::List& factors,
                               int threads) {
  const st::Factors matrices = as_factors(factors);
  // R allocates before any thread starts, since its errors skip destructors.
  Rcpp::NumericVector out = new_array(st::product_shape(shape_of(w), matrices));
  with_context(threads, [&](const st::Context& context) {
    st::ModeProduct(context, shape_of(w), matrices)
        .apply(view(w), Eigen::Map<st::Vector>(out.begin(), out.size()));
  });
  return out;
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_mode_gram(const Rcpp::NumericVector& w, int mode) {
  return as_array(with_context(1, [&](const st::Context& context) {
    return st::mode_gram(context, view(w), shape_of(w), mode - 1);
  }));
}
