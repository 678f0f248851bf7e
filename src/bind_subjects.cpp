// R's call for the posteriors of a mixed model.
#include "model/subjects.h"
#include "r_values.h"

namespace st = smoothtucker;
using Rcpp::Named;

// `observed` has the `design`, the `values`, and each row's `subject` from 1 to their `count`.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_subject_posteriors(const Rcpp::List& observed, SEXP root) {
  st::SubjectData data{st::as_matrix(observed["design"]).value(), st::view(observed["values"]),
                       std::vector<st::Shape>(Rcpp::as<int>(observed["count"]))};
  const Rcpp::IntegerVector subject = observed["subject"];
  for (R_xlen_t i = 0; i < subject.size(); ++i) data.rows.at(subject[i] - 1).push_back(i);
  const st::Matrix prior = st::as_matrix(root).value();
  const st::SubjectPosteriors found = st::with_context(
      1, [&](const st::Context& context) { return st::subject_posteriors(context, data, prior); });
  return Rcpp::List::create(Named("means") = st::as_array(found.means),
                            Named("covariances") = st::as_array(found.covariances),
                            Named("explained") = st::as_array(found.explained),
                            Named("squares") = st::as_vector(found.squares));
}
