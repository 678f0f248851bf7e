// R's calls that solve a problem, draw folds and search.
#include "model/draws.h"
#include "model/robust.h"
#include "r_values.h"
#include "solver/fit.h"
#include "tuning/folds.h"
#include "tuning/search.h"

namespace st = smoothtucker;
using Rcpp::Named;

namespace {

st::SharedStore as_store(const Rcpp::List& store) {
  st::Sites sites{{},
                  st::read_only(store["values"]),
                  st::read_only(store["weights"]),
                  Rf_xlength(store["values"])};
  for (SEXP coords : Rcpp::List(store["coords"])) sites.coords.emplace_back(st::view(coords));
  const std::string kind = store["kind"];
  if (kind == "cells") return st::cell_store(std::move(sites));
  if (kind == "summary") {
    const st::Totals totals{static_cast<st::Index>(Rcpp::as<double>(store["observed"])),
                            store["weight"], store["squares"], store["grid_cells"]};
    return st::summary_store(std::move(sites), totals);
  }
  const Rcpp::IntegerMatrix index = store["index"];
  std::vector<st::Shape> levels;
  for (const int* first = index.begin(); first != index.end(); first += index.nrow()) {
    levels.push_back(st::as_offsets(first, first + index.nrow()));
  }
  return st::point_store(std::move(sites), std::move(levels), store["tabulated"]);
}

st::HeldOut as_held_out(const Rcpp::List& fold) {
  if (fold.containsElementNamed("rescaled")) {
    return st::hold_out(as_store(fold["rescaled"]), fold["weight"], fold["least_scale"]);
  }
  const Rcpp::NumericVector sites = fold["sites"];
  const auto part = [&](const char* name) { return st::view(fold[name]); };
  return st::hold_out({st::as_offsets(sites.begin(), sites.end()), part("values"), part("weights"),
                       part("unseen"), part("scales"), part("lower"), part("upper")});
}

st::Splits as_splits(const Rcpp::List& problems) {
  st::Splits splits;
  for (const Rcpp::List problem : problems) {
    splits.training.push_back(as_store(problem["store"]));
    splits.units.push_back(problem["unit"]);
    if (!problem.containsElementNamed("held_out")) continue;
    splits.held_out.push_back(as_held_out(problem["held_out"]));
  }
  return splits;
}

st::SchattenNorm as_norm(const Rcpp::List& model) {
  return {model["latent"], st::view(model["mode_weights"])};
}

st::LossChoice as_loss(const Rcpp::List& model) { return {model["loss"], model["threshold"]}; }

st::Problem as_problem(const Rcpp::List& posed, const Rcpp::List& model) {
  st::Problem problem{as_store(posed["store"]),
                      {},
                      as_loss(model),
                      as_norm(model),
                      {st::view(posed["lower"]), st::view(posed["upper"])},
                      st::view(posed["offset"])};
  for (const Rcpp::List basis : Rcpp::List(model["bases"]))
    problem.bases.push_back(st::as_recipe(basis));
  return problem;
}

std::optional<st::BasisOption> as_option(SEXP x) {
  if (Rf_isNull(x)) return std::nullopt;
  const Rcpp::List option(x);
  return st::BasisOption{st::as_recipe(option["recipe"]),
                         option["learns_size"],
                         option["learns_decay"],
                         option["first_decay"],
                         Rcpp::as<int>(option["spectrum_rounds"]),
                         option["learns_covariance"],
                         Rcpp::as<int>(option["most_dense"])};
}

st::SearchPlan as_plan(const Rcpp::List& plan) {
  std::vector<st::ModeOptions> modes;
  for (const Rcpp::List mode : Rcpp::List(plan["modes"])) {
    modes.push_back({as_option(mode["usual"]).value(), as_option(st::field(mode, "periodic")),
                     as_option(st::field(mode, "evened")), mode["periodic_ratio"]});
  }
  return {std::move(modes),
          as_norm(plan),
          plan["lambda"],
          plan["mu"],
          st::as_optional<int>(plan["adapt"]),
          as_loss(plan),
          plan["learns_threshold"]};
}

// The option that was chosen, and the fields of its recipe that can be learned.
Rcpp::List as_list(const st::Recipe& recipe, const st::ModePrior& prior,
                   const st::ModeOptions& options) {
  const auto is = [&](const auto& option) { return option && &*option == &prior.option(); };
  const char* alternative = is(options.periodic) ? "periodic" : "evened";
  return Rcpp::List::create(
      Named("option") = &prior.option() == &options.usual ? "usual" : alternative,
      Named("size") = static_cast<int>(recipe.size), Named("decay") = recipe.decay.rate,
      Named("knee") = recipe.decay.knee, Named("level") = recipe.decay.level,
      Named("transform") =
          recipe.transform ? Rcpp::RObject(st::as_array(*recipe.transform)) : Rcpp::RObject());
}

Rcpp::List as_list(const st::Candidate& candidate) {
  Rcpp::List misses;
  for (const st::Vector& fold : candidate.score.misses) misses.push_back(st::as_vector(fold));
  return Rcpp::List::create(Named("adapt") = static_cast<int>(candidate.adaptations),
                            Named("lambda") = candidate.penalties.lambda,
                            Named("mu") = candidate.penalties.mu,
                            Named("error") = candidate.score.error,
                            Named("fold_squares") = st::as_vector(candidate.score.fold_squares),
                            Named("misses") = misses);
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_search(const Rcpp::List& problems, const Rcpp::List& options,
                      const Rcpp::List& control) {
  st::Splits splits = as_splits(problems);
  const st::SearchPlan plan = as_plan(options);
  const st::SearchResult result = st::with_context(
      control["threads"],
      [&](const st::Context& context) { return st::search(context, std::move(splits), plan); },
      control["progress"]);
  Rcpp::List bases;
  for (st::Index k = 0; k < st::count(plan.modes); ++k) {
    bases.push_back(as_list(result.bases[k], result.model.modes[k], plan.modes[k]));
  }
  Rcpp::List candidates;
  for (const st::Candidate& candidate : result.candidates) candidates.push_back(as_list(candidate));
  return Rcpp::List::create(Named("bases") = bases, Named("candidates") = candidates,
                            Named("chosen") = static_cast<int>(result.chosen + 1),
                            Named("threshold") = result.model.loss.threshold,
                            Named("gain_unit") = result.gain_unit,
                            Named("coefficients") = st::as_vector(result.coefficients));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_folds(const Rcpp::IntegerVector& cells, const std::vector<bool>& ordered, int folds,
                     double share, int seed) {
  st::Mask mask{st::shape_of(cells), {}, ordered};
  for (const int cell : cells) mask.cells.push_back(static_cast<st::Cell>(cell));
  Rcpp::List offsets;
  for (const auto& fold : st::draw_folds(mask, {folds, share, static_cast<std::uint64_t>(seed)})) {
    offsets.push_back(Rcpp::NumericVector(fold.begin(), fold.end()));
  }
  return offsets;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit(const Rcpp::List& posed, const Rcpp::List& model, const Rcpp::List& control,
                   SEXP start) {
  st::Problem problem = as_problem(posed, model);
  const st::Penalties penalties{model["lambda"], model["mu"]};
  const st::Stopping stopping{control["tol"], Rcpp::as<int>(control["max_iter"])};
  const bool learns_threshold = model["learns_threshold"];
  const st::VectorView first = st::view(start);
  const st::Fit fit = st::with_context(
      control["threads"],
      [&](const st::Context& context) {
        if (learns_threshold)
          problem.loss.threshold = st::settle_huber_threshold(context, problem, penalties);
        return st::fit(context, problem, penalties, stopping, first);
      },
      control["progress"]);
  return Rcpp::List::create(
      Named("coefficients") = st::as_array(fit.coefficients.data(), fit.shape),
      Named("ranks") = Rcpp::IntegerVector(fit.ranks.begin(), fit.ranks.end()),
      Named("threshold") = problem.loss.threshold, Named("objective") = fit.solution.objective,
      Named("gap") = fit.solution.gap, Named("violation") = fit.solution.violation,
      Named("infeasible") = fit.solution.status == st::Status::kInfeasible,
      Named("converged") = fit.solution.status == st::Status::kConverged,
      Named("iterations") = static_cast<int>(fit.solution.iterations));
}

// `normals` has a column for each draw, and at least a row for each coefficient. So has the result.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_ridge_errors(const Rcpp::List& posed, const Rcpp::List& model, SEXP normals,
                                     int threads) {
  const st::Problem problem = as_problem(posed, model);
  const double mu = model["mu"];
  st::Matrix draws = st::as_matrix(normals).value();
  st::with_context(threads, [&](const st::Context& context) {
    st::RidgePosterior posterior(context, problem, mu);
    for (st::Index j = 0; j < draws.cols(); ++j) {
      const st::Vector own = draws.col(j).head(posterior.size());
      draws.col(j) = own.isZero(0) ? st::Vector::Zero(draws.rows()) : posterior.error(own);
    }
  });
  return st::as_array(draws);
}
