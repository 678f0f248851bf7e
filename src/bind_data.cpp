// R's calls that pass over observations.
#include "data/moments.h"
#include "data/readings.h"
#include "data/window.h"
#include "r_values.h"

namespace st = smoothtucker;
using Rcpp::Named;

namespace {

st::Repeated as_repeated(SEXP term, const st::Shape& shape) {
  if (Rf_xlength(term) == 1) return {REAL(term), st::Shape(shape.size(), 1)};
  return {REAL(term), shape.size() == 1 ? shape : st::shape_of(term)};
}

st::Readings as_readings(const Rcpp::List& readings, SEXP center, SEXP scale) {
  const Rcpp::IntegerVector extent = readings["extent"];
  const st::Shape shape(extent.begin(), extent.end());
  SEXP index = readings["index"];
  const bool points = !Rf_isNull(index);
  return {
      shape,
      {points ? INTEGER(index) : nullptr, points ? Rf_nrows(index) : 0, points ? extent.size() : 0},
      st::read_only(readings["values"]),
      st::read_only(readings["weights"]),
      as_repeated(center, shape),
      as_repeated(scale, shape)};
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_totals(SEXP x) {
  const Rcpp::RObject values = Rf_coerceVector(x, REALSXP);
  const st::GridCells cells{{Rf_xlength(values)}, st::read_only(values), nullptr, 0};
  const st::Vector totals = st::with_context(
      1, [&](const st::Context& context) { return st::grid_totals(context.executor, cells); });
  return Rcpp::NumericVector::create(Named("count") = totals[0], Named("sum") = totals[1]);
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_grid_moments(const Rcpp::List& piece, double origin,
                                     const Rcpp::List& factors, int power, int threads) {
  SEXP values = piece["values"];
  const st::GridCells cells{st::shape_of(values), st::read_only(values),
                            st::read_only(st::field(piece, "weights")), origin};
  const st::Maps maps = st::as_maps(values, factors);
  const st::Vector sums = st::with_context(threads, [&](const st::Context& context) {
    return st::grid_moments(context, cells, maps, power);
  });
  return st::as_array(sums.data(), st::output_shape(maps));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_level_moments(const Rcpp::List& readings, const Rcpp::IntegerVector& levels,
                                      const Rcpp::NumericVector& center,
                                      const Rcpp::NumericVector& scale) {
  return st::as_array(
      st::level_moments(as_readings(readings, center, scale), {levels.begin(), levels.end()}));
}

// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector cpp_empty_levels(SEXP x, int mode) {
  const Rcpp::RObject values = Rf_coerceVector(x, REALSXP);
  Rcpp::IntegerVector levels =
      Rcpp::wrap(st::empty_levels(st::read_only(values), st::shape_of(x), mode - 1));
  for (int& level : levels) ++level;
  return levels;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_standardise(const Rcpp::List& readings, const Rcpp::NumericVector& center,
                           const Rcpp::NumericVector& scale) {
  const st::Readings given = as_readings(readings, center, scale);
  const st::Shape shape = given.points.cols() > 0 ? st::Shape{given.points.rows()} : given.shape;
  Rcpp::NumericVector values = st::new_array(shape);
  Rcpp::NumericVector weights = st::new_array(shape);
  st::standardise(given, st::writable(values), st::writable(weights));
  return Rcpp::List::create(Named("values") = values, Named("weights") = weights);
}

// Overwrites `x` if nothing else refers to it, as R's own arithmetic does.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_restore_units(SEXP x, const Rcpp::List& units, int threads) {
  Rcpp::NumericVector values(MAYBE_SHARED(x) ? Rf_duplicate(x) : x);
  const st::Shape shape =
      values.hasAttribute("dim") ? st::shape_of(values) : st::Shape{values.size()};
  const auto repeated = [&](const char* name) { return as_repeated(units[name], shape); };
  const st::Units terms{repeated("center"), repeated("scale"), repeated("lower"),
                        repeated("upper")};
  st::with_context(threads, [&](const st::Context& context) {
    st::restore_units(context.executor, terms, shape, st::writable(values));
  });
  return values;
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_window_sums(const Rcpp::NumericVector& x, const Rcpp::List& links) {
  Rcpp::NumericVector sums = Rcpp::clone(x);
  std::vector<st::Vector> by_mode;
  for (const Rcpp::NumericVector mode : links) by_mode.emplace_back(st::view(mode));
  st::sum_in_windows(st::shape_of(x), by_mode, st::writable(sums));
  return sums;
}
