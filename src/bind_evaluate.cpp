// R's calls that evaluate bases and multiply tensors.
#include "basis/basis.h"
#include "linalg/decompositions.h"
#include "linalg/points.h"
#include "linalg/tensor.h"
#include "r_values.h"
#include "runtime/lanes.h"

namespace st = smoothtucker;
using Rcpp::Named;

namespace {

st::Points as_points(const Rcpp::List& factors, const Rcpp::NumericVector& slices) {
  st::Points points{{}, st::as_offsets(slices.begin(), slices.end())};
  for (SEXP factor : factors)
    points.factors.emplace_back(st::read_only(factor), slices.size(), Rf_ncols(factor));
  return points;
}

}  // namespace

// The back end in use, and whether this processor can run the kernel.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_backend() {
  const st::Backend used =
      st::with_context(1, [](const st::Context& context) { return context.backend; });
  return Rcpp::List::create(Named("used") = st::backend_name(used),
                            Named("has_kernel") = st::has_avx2());
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_family(const Rcpp::List& basis) {
  const st::Recipe recipe = st::as_recipe(basis);
  const st::Family& family = st::family_of(recipe);
  const std::optional<st::ProductSpace> products = family.products(recipe.size);
  return Rcpp::List::create(
      Named("label") = family.label(), Named("derivatives") = family.highest_derivative(recipe),
      Named("nested") = family.is_nested(),
      Named("nodes") = st::as_vector(products ? products->nodes : st::Vector()));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_basis(const Rcpp::List& basis, const Rcpp::NumericVector& at, int deriv) {
  const st::Recipe recipe = st::as_recipe(basis);
  Rcpp::NumericVector out = st::new_array({at.size(), recipe.functions()});
  const Eigen::Map<st::Matrix> values(out.begin(), at.size(), recipe.functions());
  st::with_context(1, [&](const st::Context& context) {
    st::make_basis(context, recipe)->evaluate(st::view(at), deriv, values);
  });
  return out;
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_basis_products(const Rcpp::List& basis, const Rcpp::NumericVector& at) {
  const st::Recipe recipe = st::as_recipe(basis);
  const st::Index span = st::family_of(recipe).products(recipe.size).value().nodes.size();
  Rcpp::NumericVector out = st::new_array({at.size(), span});
  const Eigen::Map<st::Matrix> values(out.begin(), at.size(), span);
  st::with_context(1, [&](const st::Context& context) {
    st::evaluate_products(context, recipe, st::view(at), values);
  });
  return out;
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_expand(const Rcpp::NumericVector& w, const Rcpp::List& factors,
                               int threads) {
  const st::Maps maps = st::as_maps(w, factors);
  Rcpp::NumericVector out = st::new_array(st::output_shape(maps));
  st::with_context(threads, [&](const st::Context& context) {
    st::ModeProduct(context, maps).apply(st::view(w), st::writable(out));
  });
  return out;
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_mode_gram(const Rcpp::NumericVector& w, int mode) {
  return st::as_array(st::with_context(1, [&](const st::Context& context) {
    return st::mode_gram(context, st::view(w), st::shape_of(w), mode - 1);
  }));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_solve_tridiagonal(const Rcpp::NumericVector& diagonal,
                                          const Rcpp::NumericVector& beside,
                                          const Rcpp::NumericMatrix& right) {
  const Eigen::Map<const st::Matrix> rows(right.begin(), right.nrow(), right.ncol());
  return st::as_array(st::solve_tridiagonal(st::view(diagonal), st::view(beside), rows));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_points(const Rcpp::NumericVector& core, const Rcpp::List& factors,
                               const Rcpp::NumericVector& slices, int threads) {
  const st::Points points = as_points(factors, slices);
  return st::as_vector(st::with_context(threads, [&](const st::Context& context) {
    return st::evaluate_points(context, st::view(core), points);
  }));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_point_moments(const Rcpp::NumericVector& terms, const Rcpp::List& factors,
                                      const Rcpp::NumericVector& slices, double size, int threads) {
  const st::Points points = as_points(factors, slices);
  Rcpp::NumericVector sums(static_cast<R_xlen_t>(size));
  st::with_context(threads, [&](const st::Context& context) {
    st::accumulate_points(context, st::view(terms), points, st::writable(sums));
  });
  return sums;
}
