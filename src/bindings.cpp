// Converts between R's objects and the core's. No computation belongs here.
#include <Rcpp/Lightest>

#include "core/basis.h"
#include "core/fit.h"
#include "core/folds.h"
#include "core/moments.h"
#include "core/points.h"
#include "core/search.h"
#include "core/tensor.h"
#include "core/units.h"
#include "core/validation.h"
#include "core/window.h"
#include "progress_line.h"
#include "r_blas.h"

namespace st = smoothtucker;

namespace {

// Runs `work` with threads and linear algebra set up. An interrupt is caught on the main thread,
// stops the workers, and reaches R only when they are gone.
template <typename Work>
auto with_context(int threads, const Work& work, bool show_progress = false) {
  st::Progress progress;
  st::ProgressLine line(progress, show_progress);
  const auto interrupted = [&line] {
    line.update();
    return R_ToplevelExec([](void*) { R_CheckUserInterrupt(); }, nullptr) == FALSE;
  };
  try {
    const st::RBlas blas;
    st::Executor executor(threads, interrupted);
    return work(st::Context{executor, blas.optimised() ? &blas : nullptr, progress});
  } catch (const st::Interrupted&) {
    throw Rcpp::internal::InterruptedException();
  }
}

st::VectorView view(const Rcpp::NumericVector& x) { return {x.begin(), x.size()}; }

// Rcpp's vectors ask for write access, which copies an array that R shares with the user's.
const double* read_only(SEXP x) { return Rf_isNull(x) ? nullptr : REAL_RO(x); }

st::VectorView borrow(SEXP x) { return {read_only(x), Rf_xlength(x)}; }

st::Shape shape_of(SEXP x) {
  const Rcpp::IntegerVector extent = Rf_getAttrib(x, R_DimSymbol);
  return {extent.begin(), extent.end()};
}

st::Matrix as_matrix(const Rcpp::NumericMatrix& x) {
  auto copy = st::allocate<st::Matrix>(x.nrow(), x.ncol());
  std::copy(x.begin(), x.end(), copy.data());
  return copy;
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
  st::prefer_huge_pages(array.begin(), array.size());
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

Rcpp::RObject as_array(const std::optional<st::Matrix>& x) {
  return x ? Rcpp::RObject(as_array(*x)) : Rcpp::RObject();
}

std::optional<st::Summary> as_summary(const Rcpp::List& problem) {
  if (!problem.containsElementNamed("summary")) return std::nullopt;
  const Rcpp::NumericVector totals = problem["summary"];
  return st::Summary{static_cast<st::Index>(totals["observed"]), totals["squares"],
                     totals["cells"]};
}

st::Observations as_observations(const Rcpp::List& problem) {
  st::Observations data{shape_of(problem["values"]), borrow(problem["values"]),
                        borrow(problem["weights"]),  problem["threshold"],
                        borrow(problem["lower"]),    borrow(problem["upper"]),
                        as_summary(problem)};
  data.summarise();
  return data;
}

st::Repeated as_repeated(SEXP term, const st::Shape& shape) {
  if (Rf_xlength(term) == 1) return {REAL(term), st::Shape(shape.size(), 1)};
  return {REAL(term), shape.size() == 1 ? shape : shape_of(term)};
}

st::Readings as_readings(const Rcpp::List& data, SEXP center, SEXP scale) {
  SEXP values = data["values"];
  SEXP weights = data["weights"];
  const st::Shape shape = shape_of(values);
  return {shape, REAL(values), Rf_isNull(weights) ? nullptr : REAL(weights),
          as_repeated(center, shape), as_repeated(scale, shape)};
}

st::Model as_model(const Rcpp::List& problem) {
  return {as_factors(problem["bases"]),
          Rcpp::as<bool>(problem["latent"]) ? st::Norm::kLatent : st::Norm::kOverlapped,
          view(problem["mode_weights"])};
}

template <typename Value>
std::optional<Value> as_optional(SEXP x) {
  if (Rf_isNull(x)) return std::nullopt;
  return Rcpp::as<Value>(x);
}

st::Family as_family(const Rcpp::List& family) {
  return {std::move(as_factors(family["functions"])[0]),
          view(family["frequency"]),
          as_optional<double>(family["decay"]),
          family["first_decay"],
          family["learn_size"],
          Rcpp::as<int>(family["spectrum_rounds"]),
          family["learns_covariance"]};
}

st::SearchPlan as_plan(const Rcpp::List& plan) {
  std::vector<st::ModeOptions> modes;
  for (const Rcpp::List mode : Rcpp::List(plan["modes"])) {
    const auto family = [&](const char* name) -> std::optional<st::Family> {
      if (!mode.containsElementNamed(name)) return std::nullopt;
      return as_family(mode[name]);
    };
    modes.push_back(
        {as_family(mode["usual"]), family("periodic"), family("evened"), mode["periodic_ratio"]});
  }
  return {std::move(modes),
          as_model(plan),
          plan["lambda"],
          plan["mu"],
          as_optional<int>(plan["adapt"]),
          plan["robust"],
          plan["learn_threshold"]};
}

st::HeldOut as_held_out(const Rcpp::List& fold) {
  st::HeldOut held_out;
  if (fold.containsElementNamed("summary")) {
    held_out.summary.emplace(as_observations(fold));
    held_out.scales = view(fold["scales"]);
    return held_out;
  }
  const Rcpp::NumericVector cells = fold["offsets"];
  return {{cells.begin(), cells.end()}, view(fold["values"]), view(fold["weights"]),
          view(fold["unseen"]),         view(fold["scales"]), view(fold["lower"]),
          view(fold["upper"]),          std::nullopt};
}

st::Points as_points(const Rcpp::List& factors, const Rcpp::NumericVector& slices) {
  st::Points points{{}, {slices.begin(), slices.end()}};
  for (const Rcpp::NumericVector factor : factors) {
    points.factors.emplace_back(factor.begin(), slices.size(), shape_of(factor)[1]);
  }
  return points;
}

st::Splits as_splits(const Rcpp::List& problems) {
  st::Splits splits;
  for (const Rcpp::List problem : problems) {
    splits.training.push_back(as_observations(problem));
    splits.units.push_back(problem["unit"]);
    if (!problem.containsElementNamed("held_out")) continue;
    splits.held_out.push_back(as_held_out(problem["held_out"]));
  }
  return splits;
}

Rcpp::NumericVector as_vector(const st::Vector& x) { return {x.data(), x.data() + x.size()}; }

using Rcpp::Named;

Rcpp::List as_list(const st::ModeBasis& basis, const st::ModeOptions& options,
                   const std::optional<st::Matrix>& matrix) {
  const auto is = [&](const auto& family) { return family && &*family == &basis.family(); };
  return Rcpp::List::create(
      Named("family") = is(options.periodic) ? "periodic"
                        : is(options.evened) ? "evened"
                                             : "usual",
      Named("size") = static_cast<int>(basis.size()), Named("decay") = basis.decay().rate,
      Named("knee") = basis.decay().knee, Named("level") = basis.decay().level,
      Named("transform") = as_array(basis.transform()), Named("matrix") = as_array(matrix));
}

Rcpp::List as_list(const st::Trial& trial) {
  return Rcpp::List::create(Named("adapt") = static_cast<int>(trial.adaptations),
                            Named("lambda") = trial.penalties.lambda,
                            Named("mu") = trial.penalties.mu, Named("error") = trial.score.error,
                            Named("fold_squares") = as_vector(trial.score.fold_squares),
                            Named("misses") = as_vector(trial.score.misses));
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_search(const Rcpp::List& problems, const Rcpp::List& options,
                      const Rcpp::List& control) {
  st::Splits splits = as_splits(problems);
  const st::SearchPlan plan = as_plan(options);
  const st::SearchResult result = with_context(
      control["threads"],
      [&](const st::Context& context) { return st::search(context, std::move(splits), plan); },
      control["progress"]);
  Rcpp::List bases;
  for (st::Index k = 0; k < st::count(plan.modes); ++k) {
    bases.push_back(as_list(result.belief.bases[k], plan.modes[k], result.matrices[k]));
  }
  Rcpp::List trials;
  for (const st::Trial& trial : result.trials) trials.push_back(as_list(trial));
  return Rcpp::List::create(Named("bases") = bases, Named("trials") = trials,
                            Named("chosen") = static_cast<int>(result.chosen + 1),
                            Named("threshold") = result.belief.huber_threshold,
                            Named("fitted") = as_vector(result.belief.fitted));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_folds(const Rcpp::IntegerVector& cells, int folds, double share, int seed) {
  const Rcpp::IntegerVector extent = cells.attr("dim");
  st::Mask mask{{extent.begin(), extent.end()}, {}};
  for (const int cell : cells) mask.cells.push_back(static_cast<st::Cell>(cell));
  Rcpp::List offsets;
  for (const auto& fold : st::draw_folds(mask, {folds, share, static_cast<std::uint64_t>(seed)})) {
    offsets.push_back(Rcpp::NumericVector(fold.begin(), fold.end()));
  }
  return offsets;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit(const Rcpp::List& problem, const Rcpp::List& control,
                   const Rcpp::NumericVector& start) {
  const st::Observations data = as_observations(problem);
  st::Model model = as_model(problem);
  const st::Penalties penalties{problem["lambda"], problem["mu"]};
  const st::Stopping stopping{control["tol"], Rcpp::as<int>(control["max_iter"])};
  const st::Fit fit = with_context(
      control["threads"],
      [&](const st::Context& context) {
        return st::fit(context, data, std::move(model), penalties, stopping, view(start));
      },
      control["progress"]);
  return Rcpp::List::create(
      Named("coefficients") = as_array(fit.coefficients.data(), fit.shape),
      Named("ranks") = Rcpp::IntegerVector(fit.ranks.begin(), fit.ranks.end()),
      Named("objective") = fit.solution.objective, Named("gap") = fit.solution.gap,
      Named("violation") = fit.solution.violation,
      Named("infeasible") = fit.solution.status == st::Status::kInfeasible,
      Named("converged") = fit.solution.status == st::Status::kConverged,
      Named("iterations") = static_cast<int>(fit.solution.iterations));
}

// [[Rcpp::export(rng = false)]]
double cpp_huber_threshold(const Rcpp::NumericVector& sizes) {
  return st::huber_threshold_for(view(sizes));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_expand(const Rcpp::NumericVector& w, const Rcpp::List& factors,
                               int threads) {
  st::Factors matrices = as_factors(factors);
  // R allocates before any thread starts, since its errors skip destructors.
  Rcpp::NumericVector out = new_array(st::product_shape(shape_of(w), matrices));
  with_context(threads, [&](const st::Context& context) {
    st::ModeProduct(context, shape_of(w), std::move(matrices))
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

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_decay_weights(const Rcpp::NumericVector& frequency, double decay,
                                      double knee, double level) {
  return as_vector(st::decay_weights({decay, knee, level}, view(frequency)));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_trigonometric(const Rcpp::NumericVector& u, bool periodic,
                                      const Rcpp::NumericVector& weights, int deriv,
                                      SEXP transform) {
  const st::Index columns = Rf_isNull(transform) ? weights.size() : Rf_ncols(transform);
  Rcpp::NumericVector out = new_array({u.size(), columns});
  st::TrigonometricSeries series{periodic, view(weights), {}};
  if (!Rf_isNull(transform)) series.transform = as_matrix(transform);
  with_context(1, [&](const st::Context& context) {
    st::evaluate_series(context, series, view(u), deriv,
                        Eigen::Map<st::Matrix>(out.begin(), u.size(), columns));
  });
  return out;
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_points(const Rcpp::NumericVector& core, const Rcpp::List& factors,
                               const Rcpp::NumericVector& slices, int threads) {
  const st::Points points = as_points(factors, slices);
  const st::Vector values = with_context(threads, [&](const st::Context& context) {
    return st::evaluate_points(context, view(core), points);
  });
  return as_vector(values);
}

// Overwrites `x` if nothing else refers to it, as R's own arithmetic does.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_restore_units(SEXP x, const Rcpp::List& units, int threads) {
  Rcpp::NumericVector values(MAYBE_SHARED(x) ? Rf_duplicate(x) : x);
  const st::Shape shape = values.hasAttribute("dim") ? shape_of(values) : st::Shape{values.size()};
  const auto repeated = [&](const char* name) { return as_repeated(units[name], shape); };
  const st::Units terms{repeated("center"), repeated("scale"), repeated("lower"),
                        repeated("upper")};
  with_context(threads, [&](const st::Context& context) {
    st::restore_units(context.executor, terms, shape,
                      Eigen::Map<st::Vector>(values.begin(), values.size()));
  });
  return values;
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_window_sums(const Rcpp::NumericVector& x, const Rcpp::List& links) {
  Rcpp::NumericVector sums = Rcpp::clone(x);
  std::vector<st::Vector> by_mode;
  for (const Rcpp::NumericVector mode : links) by_mode.emplace_back(view(mode));
  st::sum_in_windows(shape_of(x), by_mode, Eigen::Map<st::Vector>(sums.begin(), sums.size()));
  return sums;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_grid_moments(SEXP values, SEXP weights, double origin, const Rcpp::List& products,
                            const Rcpp::List& functions, int threads) {
  const st::GridCells cells{shape_of(values), read_only(values), read_only(weights), origin};
  const std::array<st::Factors, 2> factors{as_factors(products), as_factors(functions)};
  const auto sums = with_context(threads, [&](const st::Context& context) {
    return std::array<st::Vector, 3>{st::grid_moments(context, cells, factors[0], false),
                                     st::grid_moments(context, cells, factors[1], true),
                                     st::grid_totals(context.executor, cells)};
  });
  return Rcpp::List::create(
      Named("weights") = as_array(sums[0].data(), st::product_shape(cells.shape, factors[0])),
      Named("values") = as_array(sums[1].data(), st::product_shape(cells.shape, factors[1])),
      Named("totals") = as_vector(sums[2]));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_point_moments(const Rcpp::NumericVector& terms, const Rcpp::List& factors,
                                      const Rcpp::NumericVector& slices, double size, int threads) {
  const st::Points points = as_points(factors, slices);
  Rcpp::NumericVector sums(static_cast<R_xlen_t>(size));
  with_context(threads, [&](const st::Context& context) {
    st::accumulate_points(context, view(terms), points,
                          Eigen::Map<st::Vector>(sums.begin(), sums.size()));
  });
  return sums;
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_totals(SEXP x) {
  const Rcpp::RObject values = Rf_coerceVector(x, REALSXP);
  const st::GridCells cells{{Rf_xlength(values)}, read_only(values), nullptr, 0};
  const st::Vector totals = with_context(
      1, [&](const st::Context& context) { return st::grid_totals(context.executor, cells); });
  return Rcpp::NumericVector::create(Named("count") = totals[0], Named("sum") = totals[2]);
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_level_moments(const Rcpp::List& data, const Rcpp::IntegerVector& levels,
                                      const Rcpp::NumericVector& center,
                                      const Rcpp::NumericVector& scale) {
  return as_array(
      st::level_moments(as_readings(data, center, scale), {levels.begin(), levels.end()}));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_level_counts(SEXP values, int mode) {
  return as_vector(st::level_counts(read_only(values), shape_of(values), mode - 1));
}

// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector cpp_empty_levels(SEXP x, int mode) {
  const Rcpp::RObject values = Rf_coerceVector(x, REALSXP);
  Rcpp::IntegerVector levels =
      Rcpp::wrap(st::empty_levels(read_only(values), shape_of(x), mode - 1));
  for (int& level : levels) ++level;
  return levels;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_standardise(const Rcpp::List& data, const Rcpp::NumericVector& center,
                           const Rcpp::NumericVector& scale) {
  const st::Readings readings = as_readings(data, center, scale);
  Rcpp::NumericVector values = new_array(readings.shape);
  Rcpp::NumericVector weights = new_array(readings.shape);
  st::standardise(readings, Eigen::Map<st::Vector>(values.begin(), values.size()),
                  Eigen::Map<st::Vector>(weights.begin(), weights.size()));
  return Rcpp::List::create(Named("values") = values, Named("weights") = weights);
}
