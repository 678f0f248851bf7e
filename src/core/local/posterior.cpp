#include "local/posterior.h"

#include <algorithm>
#include <utility>

#include "linalg/decompositions.h"
#include "local/conditionals.h"
#include "local/group.h"
#include "local/neighbours.h"

namespace smoothtucker {

namespace {

// The joint covariance of a neighbourhood's observations, earlier targets and targets.
Matrix joint_covariance(const Query& query, const Neighbourhood& around) {
  const Index taps = query.taps.rows();
  const Index seen = count(around.observations);
  Shape targets = around.earlier;
  targets.insert(targets.end(), around.targets.begin(), around.targets.end());
  Shape members = around.observations;
  for (const Index target : targets) {
    for (Index tap = 0; tap < taps; ++tap) members.push_back(query.known + target * taps + tap);
  }
  const GroupCovariance group(query.process, query.sample, members);
  Matrix joint = group.lower_triangle();
  for (Index i = 0; i < count(members); ++i) {
    const double white = query.sample.white(query.process, members[i]);
    for (Index j = 0; j < i && white > 0; ++j) joint(i, j) -= group.share_a_cell(i, j) ? white : 0;
    joint(i, i) += i < seen ? query.sample.noise(query.process, members[i]) : -white;
  }
  joint.triangularView<Eigen::StrictlyUpper>() = joint.transpose();
  for (int side = 0; side < 2 && taps > 1; ++side) {
    for (Index t = 0; t < count(targets); ++t)
      joint.col(seen + t) = joint.middleCols(seen + t * taps, taps) * query.taps.col(targets[t]);
    joint = Matrix(joint.leftCols(seen + count(targets)).transpose());
  }
  return joint;
}

// With L the Cholesky factor of the first `given` members, this holds L and L^-1 times their
// covariances with the others.
struct Conditioning {
  Conditioning(const Context& context, const Matrix& joint, Index given)
      : factor(joint.topLeftCorner(given, given)),
        explained(joint.topRightCorner(given, joint.cols() - given)) {
    factor.diagonal() *= 1 + kAboveRounding;
    factor = cholesky(context, std::move(factor));
    solve_lower(context, factor, explained);
  }

  Matrix factor;
  Matrix explained;
};

Matrix interpolate_rows(const Matrix& rows, const Vector& from, const Vector& to) {
  Matrix found(to.size(), rows.cols());
  for (Index i = 0; i < to.size(); ++i) {
    const Index next =
        std::upper_bound(from.data() + 1, from.data() + from.size() - 1, to[i]) - from.data();
    const double share =
        std::clamp((to[i] - from[next - 1]) / (from[next] - from[next - 1]), 0., 1.);
    found.row(i) = (1 - share) * rows.row(next - 1) + share * rows.row(next);
  }
  return found;
}

}  // namespace

Moments posterior_moments(const Context& context, const Query& query, Index most) {
  const Vector unknown =
      Vector::Constant(query.taps.cols(), std::numeric_limits<double>::quiet_NaN());
  Moments moments{unknown, unknown, unknown};
  const Neighbourhoods all(query.places, query.known, false);
  const Shape order = random_order(all.size());
  context.executor.for_each(std::min(most, all.size()), [&](Index g) {
    const Neighbourhood around = all[order[g]];
    const Index seen = count(around.observations);
    const Matrix joint = joint_covariance(query, around);
    const Conditioning given(context, joint, seen);
    const Vector innovations =
        given.factor.triangularView<Eigen::Lower>().solve(Vector::NullaryExpr(
            seen, [&](Index i) { return query.sample.values[around.observations[i]]; }));
    for (Index t = 0; t < count(around.targets); ++t) {
      const Index target = around.targets[t];
      const Index point = query.known + target * query.taps.rows();
      const double prior = joint(seen + t, seen + t);
      moments.mean[target] = given.explained.col(t).dot(innovations);
      moments.variance[target] =
          std::max(prior - given.explained.col(t).squaredNorm(), kAboveRounding * std::abs(prior));
      moments.noise[target] =
          query.sample.noise(query.process, point) + query.sample.white(query.process, point);
    }
  });
  return moments;
}

// Earlier groups saw other observations, so their errors are not quite those that this one expects.
// A smooth process would magnify the difference, unless they are taken with a little noise.
void draw_errors(const Context& context, const Query& query, MatrixOut draws) {
  constexpr double kSlack = 1e-3;  // of their variance
  const Neighbourhoods all(query.places, query.known, true);
  for (Index g = 0; g < all.size(); ++g) {
    context.executor.throw_if_stopped();
    const Neighbourhood around = all[g];
    const Index earlier = count(around.earlier);
    const Index fresh = count(around.targets);
    const Matrix joint = joint_covariance(query, around);
    const Conditioning given(context, joint, count(around.observations));
    const auto prior = joint.bottomRightCorner(earlier + fresh, earlier + fresh);
    Matrix errors = prior - gram(context, transposed(given.explained));
    errors.diagonal() =
        errors.diagonal().cwiseMax(0) + kAboveRounding * prior.diagonal().cwiseAbs();
    errors.diagonal().array() += kLeastCorrelation;
    errors.diagonal().head(earlier) *= 1 + kSlack;
    const Matrix root = cholesky(context, std::move(errors));
    Matrix past(earlier, draws.cols());
    for (Index i = 0; i < earlier; ++i) past.row(i) = draws.row(around.earlier[i]);
    if (earlier > 0) solve_lower(context, root.topLeftCorner(earlier, earlier), past);
    Matrix normals(earlier + fresh, draws.cols());
    normals.topRows(earlier) = past;
    for (Index t = 0; t < fresh; ++t) normals.row(earlier + t) = draws.row(around.targets[t]);
    const Matrix drawn = multiply(context, root.bottomRows(fresh), normals);
    for (Index t = 0; t < fresh; ++t) draws.row(around.targets[t]) = drawn.row(t);
  }
}

Process on_levels(Process process, std::vector<Matrix> coords) {
  for (Term& term : process.terms) {
    for (Index k = 0; k < count(term); ++k) {
      const auto at_new = [&](const Matrix& rows) {
        return interpolate_rows(rows, process.coords[k].col(0), coords[k].col(0));
      };
      if (term[k].own.size() > 1) term[k].own = at_new(term[k].own);
      if (term[k].loadings.cols() > 0) term[k].loadings = at_new(term[k].loadings);
    }
  }
  process.coords = std::move(coords);
  return process;
}

}  // namespace smoothtucker
