// R's calls that learn the local part and krige with it.
#include "local/kriging.h"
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
      visit_all(kernel.matern);
      visit(kernel.rate);
      for (st::Season& season : kernel.seasons) {
        for (double* number : {&season.weight, &season.frequency, &season.damping}) visit(*number);
      }
      visit_all(kernel.own);
      visit_all(kernel.loadings);
    }
  }
}

// `layout` has a column for each kernel: its numbers of seasons, own variances and loadings a
// level.
st::Process as_process(const Rcpp::List& coords, const Rcpp::IntegerMatrix& layout,
                       const Rcpp::NumericVector& numbers) {
  st::Process process;
  for (SEXP levels : coords) process.coords.emplace_back(st::view(levels));
  for (int j = 0; j < layout.ncol(); ++j) {
    const st::Index mode = j % st::count(process.coords);
    if (mode == 0) process.terms.emplace_back();
    st::Kernel& kernel = process.terms.back().emplace_back();
    kernel.seasons.resize(layout(0, j));
    kernel.own.resize(layout(1, j));
    kernel.loadings.resize(process.coords[mode].size(), layout(2, j));
  }
  const double* next = numbers.begin();
  for_each_number(process.terms, [&](double& number) { number = *next++; });
  return process;
}

st::Sample as_sample(const Rcpp::List& sample) {
  SEXP levels = sample["levels"];
  return {{INTEGER(levels), Rf_nrows(levels), Rf_ncols(levels)},
          st::view(sample["values"]),
          st::view(sample["weights"])};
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
                        const Rcpp::NumericVector& numbers, int threads) {
  const st::Process process = as_process(sample["coords"], layout, numbers);
  std::vector<st::Conditional> groups;
  for (const Rcpp::IntegerVector group : Rcpp::List(sample["conditionals"])) {
    groups.push_back({{group.begin() + 1, group.end()}, group[0], 0});
  }
  const st::Sample observations = as_sample(sample);
  st::ProcessDeviance found = st::with_context(threads, [&](const st::Context& context) {
    return st::deviance(context, process, observations, groups);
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
Rcpp::NumericVector cpp_nearby_misses(const Rcpp::List& sample, const Rcpp::List& local, int known,
                                      int most, int threads) {
  const st::Process process = as_process(sample["coords"], local["layout"], local["numbers"]);
  const st::Sample observations = as_sample(sample);
  const st::Matrix places = st::as_matrix(sample["places"]).value();
  return st::as_vector(st::with_context(threads, [&](const st::Context& context) {
    return st::conditional_misses(context, process, observations,
                                  st::plan_predictions(context.executor, places, known, most));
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
