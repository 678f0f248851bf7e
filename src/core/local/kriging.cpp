#include "local/kriging.h"

#include <utility>

#include "linalg/conjugate_gradients.h"
#include "linalg/mode_product.h"
#include "local/unshared.h"
#include "runtime/lanes.h"

namespace smoothtucker {

namespace {

// One term's covariance between the observations and the cells. Along a mode whose kernel is
// constant, it works on the sum over the levels, so a main effect costs little.
class TermCovariance {
 public:
  TermCovariance(const Context& context, const Process& process, const Term& term,
                 const Sample& sample)
      : product_(context, maps_of(term, process)),
        cells_(sample.size(), 0),
        spread_(product_.input_size()),
        part_(allocate(spread_.size())) {
    Index stride = 1;
    for (Index k = 0; k < count(term); ++k) {
      strides_.push_back(term[k].is_constant() ? 0 : stride);
      if (!term[k].is_constant()) stride *= process.coords[k].rows();
      for (Index i = 0; i < sample.size(); ++i) cells_[i] += strides_[k] * sample.levels(i, k);
    }
  }

  // These add the term's part of K alpha to `out`.
  void add_at_sample(const Vector& alpha, Vector& out) {
    multiply(alpha);
    for (Index i = 0; i < out.size(); ++i) out[i] += part_[cells_[i]];
  }

  void add_on_grid(const Vector& alpha, const Shape& shape, Vector& out) {
    multiply(alpha);
    for (Index fibre = 0; fibre * shape[0] < out.size(); ++fibre) {
      Index first = 0;
      for (Index k = 1, rest = fibre; k < count(shape); rest /= shape[k++])
        first += rest % shape[k] * strides_[k];
      for (Index i = 0; i < shape[0]; ++i)
        out[fibre * shape[0] + i] += part_[first + i * strides_[0]];
    }
  }

 private:
  static Maps maps_of(const Term& term, const Process& process) {
    Maps maps;
    for (Index k = 0; k < count(term); ++k) {
      if (!term[k].is_constant()) maps.push_back(covariance_map(term[k], process.coords[k]));
    }
    return maps;
  }

  void multiply(const Vector& alpha) {
    spread_.setZero();
    for (Index i = 0; i < alpha.size(); ++i) spread_[cells_[i]] += alpha[i];
    product_.apply(spread_, part_);
  }

  ModeProduct product_;
  Shape strides_;
  Shape cells_;
  Vector spread_;
  Vector part_;
};

// K alpha on the whole grid, less the `white` variance's share of it at the observations.
Vector field_of(std::vector<TermCovariance>& terms, const Process& process, const Sample& sample,
                const Vector& alpha, const Vector& white) {
  Shape shape;
  for (const Matrix& coords : process.coords) shape.push_back(coords.rows());
  Vector field = Vector::Zero(cell_count(shape));
  for (TermCovariance& term : terms) term.add_on_grid(alpha, shape, field);
  for (Index i = 0; i < sample.size(); ++i) {
    Index cell = 0;
    for (Index k = count(shape) - 1; k >= 0; --k) cell = cell * shape[k] + sample.levels(i, k);
    field[cell] -= white[i] * alpha[i];
  }
  return field;
}

// Replaces `values` by U U' values. The columns of U are padded to whole strips, and column j is 0
// after row given + j.
void whiten_twice(const Eigen::MatrixXf& whitening, Index given, double* values) {
  Vector product = Vector::Zero(whitening.rows());
  in_lanes([&whitening, given, values, out = product.data()] {
    for (Index j = 0; j < whitening.cols(); ++j) {
      const float* u = &whitening(0, j);
      Strip sums{};
      for (Index row = 0; row <= given + j; row += kStrip)
        across_strip([&](Index i) { sums[i] += u[row + i] * values[row + i]; });
      const double innovation = std::reduce(sums.begin(), sums.end());
      for (Index row = 0; row <= given + j; row += kStrip)
        across_strip([&](Index i) { out[row + i] += innovation * u[row + i]; });
    }
  });
  std::copy_n(product.data(), product.size(), values);
}

// U U', where U holds the whitening of every conditional, is nearly the inverse of K + D. Single
// precision halves its memory, and leaves it as positive definite as before.
class Precision {
 public:
  Precision(const Context& context, const Process& process, const Sample& sample,
            const std::vector<Conditional>& groups)
      : executor_(context.executor), groups_(groups), whitenings_(groups.size()), starts_{0} {
    executor_.for_each(count(groups), [&](Index g) {
      const FactoredGroup group(context, process, sample, groups[g]);
      const Matrix& whitening = group.whitening();
      whitenings_[g].setZero(in_whole_strips(whitening.rows()), whitening.cols());
      whitenings_[g].topRows(whitening.rows()) = whitening.cast<float>();
    });
    for (const auto& whitening : whitenings_) starts_.push_back(starts_.back() + whitening.rows());
    parts_.setZero(starts_.back());
  }

  Vector times(const Vector& residual) {
    executor_.for_each(count(groups_), [&](Index g) {
      double* part = &parts_[starts_[g]];
      const Shape& members = groups_[g].members;
      for (Index i = 0; i < count(members); ++i) part[i] = residual[members[i]];
      whiten_twice(whitenings_[g], groups_[g].given, part);
    });
    Vector product = Vector::Zero(residual.size());
    for (Index g = 0; g < count(groups_); ++g) {
      const double* part = &parts_[starts_[g]];
      for (const Index member : groups_[g].members) product[member] += *part++;
    }
    return product;
  }

 private:
  Executor& executor_;
  const std::vector<Conditional>& groups_;
  std::vector<Eigen::MatrixXf> whitenings_;
  Shape starts_;  // of each group's part
  Vector parts_;
};

}  // namespace

Kriging krige(const Context& context, const Process& process, const Sample& sample,
              const std::vector<Conditional>& groups, const KrigingAccuracy& accuracy) {
  std::vector<TermCovariance> terms;
  for (Index t = 1; t < count(process.terms); ++t)
    terms.emplace_back(context, process, process.terms[t], sample);
  Precision precision(context, process, sample, groups);
  Vector noise(sample.size());
  Vector white(sample.size());
  for (Index i = 0; i < sample.size(); ++i) {
    noise[i] = sample.noise(process, i);
    white[i] = sample.white(process, i);
  }
  const auto total_covariance = [&](const Vector& alpha) {
    Vector image = noise.cwiseProduct(alpha);
    for (TermCovariance& term : terms) term.add_at_sample(alpha, image);
    return image;
  };
  ConjugateGradients system(
      total_covariance,
      [&](const Vector& residual, double /*shift*/) { return precision.times(residual); },
      sample.size());
  system.set_system(sample.values, 0);
  // The objective counts each observation as about one unit, and so it does an error of one
  // posterior deviation over a whole hole. With many observations, the gap alone would allow that.
  constexpr double kMostUnits = 1000;
  constexpr Index kPatience = 150;  // ten times what images need; spiky signal can take thousands
  Kriging result{{}, {}, kInfinity, 0};
  for (;; ++result.iterations, ++context.progress.iterations) {
    const Vector& residual = system.residual();
    const double bound = system.solution().dot(sample.values + residual);
    const double excess = accuracy.certified
                              ? (residual.array().square() / (noise + white).array()).sum()
                              : system.remaining();
    result.gap = excess > 0 ? excess / std::max(bound, 0.0) : 0;
    const bool holes_settled =
        system.remaining() <= kMostUnits * accuracy.tolerance || result.iterations >= kPatience;
    const bool converged = result.gap <= accuracy.tolerance && holes_settled;
    if (converged || result.iterations == accuracy.max_iterations) break;
    system.run(context.executor, 0, 1);
  }
  result.dual = system.solution();
  result.field = field_of(terms, process, sample, result.dual,
                          white + unshared_variance(context, process, sample));
  return result;
}

Vector signal_times(const Context& context, const Process& process, const Sample& sample,
                    const Vector& alpha) {
  Vector product = Vector::Zero(sample.size());
  for (Index t = 1; t < count(process.terms); ++t)
    TermCovariance(context, process, process.terms[t], sample).add_at_sample(alpha, product);
  return product;
}

}  // namespace smoothtucker
