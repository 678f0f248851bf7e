// R's calls that learn the local part, krige with it and ask for its posterior.
#include "local/kriging.h"
#include "local/posterior.h"
#include "r_values.h"

namespace st = smoothtucker;
using Rcpp::Named;

namespace {

// Calls visit(number) on each number of the terms, in the order of R's kernel_numbers().
template <typename Visit>
void for_each_number(std::vector<st::Term>& terms, const Visit& visit) {
  const auto visit_all = [&](auto& numbers) {
    std::for_each(numbers.data(), numbers.data() + numbers.size(), visit);
  };
  for (st::Term& term : terms) {
    for (st::Kernel& kernel : term) {
      visit(kernel.constant);
      visit(kernel.trend);
      visit_all(kernel.matern);
      visit(kernel.rate);
      visit_all(kernel.metric);
      for (st::Season& season : kernel.seasons) {
        for (double* number : {&season.weight, &season.frequency, &season.damping}) visit(*number);
      }
      visit_all(kernel.own);
      visit_all(kernel.loadings);
    }
  }
}

// By mode, a vector along a line, or a matrix on a plane.
std::vector<st::Matrix> as_coords(const Rcpp::List& coords) {
  std::vector<st::Matrix> by_mode;
  for (SEXP x : coords)
    by_mode.emplace_back(st::MatrixView(st::read_only(x), Rf_nrows(x), Rf_ncols(x)));
  return by_mode;
}

// `layout` has a column for each kernel: its numbers of seasons, own variances, loadings a level
// and entries in its metric.
st::Process as_process(const Rcpp::List& coords, const Rcpp::IntegerMatrix& layout,
                       const Rcpp::NumericVector& numbers) {
  st::Process process{as_coords(coords), {}};
  for (int j = 0; j < layout.ncol(); ++j) {
    const st::Index mode = j % st::count(process.coords);
    if (mode == 0) process.terms.emplace_back();
    st::Kernel& kernel = process.terms.back().emplace_back();
    kernel.seasons.resize(layout(0, j));
    kernel.own.resize(layout(1, j));
    kernel.loadings.resize(process.coords[mode].rows(), layout(2, j));
    kernel.metric.resize(layout(3, j));
  }
  R_xlen_t next = 0;
  for_each_number(process.terms, [&](double& number) { number = numbers.at(next++); });
  return process;
}

st::Sample as_sample(const Rcpp::List& sample) {
  SEXP levels = sample["levels"];
  return {{INTEGER(levels), Rf_nrows(levels), Rf_ncols(levels)},
          st::view(sample["values"]),
          st::view(sample["weights"])};
}

// Runs work(context, query) for R's local_query().
template <typename Work>
auto with_query(const Rcpp::List& query, int threads, const Work& work) {
  const st::Process process =
      st::on_levels(as_process(query["own_coords"], query["layout"], query["numbers"]),
                    as_coords(query["coords"]));
  const st::Sample sample = as_sample(query);
  const st::Query posed{process, sample, st::as_matrix(query["places"]).value(),
                        Rcpp::as<int>(query["known"]), st::as_matrix(query["taps"]).value()};
  return st::with_context(threads,
                          [&](const st::Context& context) { return work(context, posed); });
}

}  // namespace

// Each comes back as the number that are given, and then the members.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_conditionals(SEXP places, int most, int threads) {
  const st::Matrix at = st::as_matrix(places).value();
  const auto groups = st::with_context(threads, [&](const st::Context& context) {
    return st::sample_conditionals(st::plan_conditionals(context.executor, at), most);
  });
  Rcpp::List result;
  for (const st::Conditional& group : groups) {
    Rcpp::IntegerVector members(group.members.begin(), group.members.end());
    members.push_front(static_cast<int>(group.given));
    result.push_back(members);
  }
  return result;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_deviance(const Rcpp::List& sample, const Rcpp::IntegerMatrix& layout,
                        const Rcpp::NumericVector& numbers, int threads, bool with_gradient) {
  const st::Process process = as_process(sample["coords"], layout, numbers);
  std::vector<st::Conditional> groups;
  for (const Rcpp::IntegerVector group : Rcpp::List(sample["conditionals"])) {
    groups.push_back({{group.begin() + 1, group.end()}, group[0], 0});
  }
  const st::Sample observations = as_sample(sample);
  st::ProcessDeviance found = st::with_context(threads, [&](const st::Context& context) {
    return st::deviance(context, process, observations, groups, with_gradient);
  });
  Rcpp::NumericVector gradient(numbers.size());
  double* next = gradient.begin();
  for_each_number(found.gradient, [&](double number) { *next++ = number; });
  return Rcpp::List::create(Named("value") = found.value, Named("gradient") = gradient);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_krige(const Rcpp::List& sample, const Rcpp::IntegerMatrix& layout,
                     const Rcpp::NumericVector& numbers, const Rcpp::List& control,
                     bool certified) {
  const st::Process process = as_process(sample["coords"], layout, numbers);
  const st::Sample observations = as_sample(sample);
  const st::Matrix places = st::as_matrix(sample["places"]).value();
  const st::KrigingAccuracy accuracy{control["tol"], Rcpp::as<int>(control["max_iter"]), certified};
  const st::Kriging found = st::with_context(
      control["threads"],
      [&](const st::Context& context) {
        return st::krige(context, process, observations,
                         st::plan_conditionals(context.executor, places), accuracy);
      },
      control["progress"]);
  return Rcpp::List::create(Named("field") = st::as_vector(found.field),
                            Named("dual") = st::as_vector(found.dual), Named("gap") = found.gap,
                            Named("iterations") = static_cast<int>(found.iterations));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_local_moments(const Rcpp::List& query, int most, int threads) {
  const st::Moments found = with_query(query, threads, [&](const auto& context, const auto& posed) {
    return st::posterior_moments(context, posed, most);
  });
  return Rcpp::List::create(Named("mean") = st::as_vector(found.mean),
                            Named("variance") = st::as_vector(found.variance),
                            Named("noise") = st::as_vector(found.noise));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_local_errors(const Rcpp::List& query, SEXP normals, int threads) {
  st::Matrix draws = st::as_matrix(normals).value();
  with_query(query, threads, [&](const auto& context, const auto& posed) {
    st::draw_errors(context, posed, draws);
  });
  return st::as_array(draws);
}

// At the query's targets, from the kriging's `dual` at its observations.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_local_means(const Rcpp::List& query, SEXP dual, int threads) {
  const st::VectorView known = st::view(dual);
  return st::as_vector(with_query(query, threads, [&](const auto& context, const auto& posed) {
    st::Vector alpha = st::Vector::Zero(posed.sample.size());
    alpha.head(known.size()) = known;
    return st::Vector(
        st::signal_times(context, posed.process, posed.sample, alpha).tail(posed.taps.cols()));
  }));
}

// Each is a matrix with a row per mode and a column per term.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_kernel_moments(const Rcpp::List& sample, const Rcpp::IntegerMatrix& layout,
                              const Rcpp::NumericVector& numbers) {
  const st::Process process = as_process(sample["coords"], layout, numbers);
  st::Matrix variance(process.coords.size(), process.terms.size());
  st::Matrix spread = variance;
  st::Matrix step = variance;
  for (st::Index t = 0; t < variance.cols(); ++t) {
    for (st::Index k = 0; k < variance.rows(); ++k) {
      const st::KernelMoments moments = st::moments_of(process.terms[t][k], process.coords[k]);
      variance(k, t) = moments.variance;
      spread(k, t) = moments.spread;
      step(k, t) = moments.step;
    }
  }
  return Rcpp::List::create(Named("variance") = st::as_array(variance),
                            Named("spread") = st::as_array(spread),
                            Named("step") = st::as_array(step));
}
