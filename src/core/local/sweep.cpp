#include <cmath>
#include <utility>

#include "local/plane.h"
#include "runtime/lanes.h"

namespace smoothtucker {

namespace {

// A polynomial times an exponential of the distance can be summed over all earlier levels by
// carrying a few numbers from each level to the next. One sweep each way thus multiplies by the
// covariance matrix exactly, on any coordinates.
class Sweep final : public LinearMap {
 public:
  Sweep(Kernel kernel, const Vector& coords);

  Index rows() const override { return coords_.size(); }
  Index cols() const override { return rows(); }
  Matrix matrix() const override;
  void apply(const Context& context, const Operand& in, Destination out) const override;
  void adjoint(const Context& context, const Operand& in, Destination out) const override {
    apply(context, in, out);
  }

 private:
  // Fibres side by side, with a column for each level.
  struct Fibres {
    const double* in;
    double* out;
    Index size;
    Index stride;
  };

  // Calls visit(in, out, gap) on each level in turn, where `gap` numbers the step that led to it.
  template <typename Visit>
  void traverse(const Fibres& fibres, bool forwards, const Visit& visit) const {
    for (Index step = 0; step < rows(); ++step) {
      const Index level = forwards ? step : rows() - 1 - step;
      visit(fibres.in + level * fibres.stride, fibres.out + level * fibres.stride,
            forwards ? level : level + 1);
    }
  }

  void add_materns(const Fibres& fibres, bool forwards) const;
  void add_seasons(const Fibres& fibres, bool forwards) const;
  void multiply_fibres(const Fibres& fibres) const;

  Kernel kernel_;
  Vector coords_;
  // By step between levels, with one before the first and one after the last.
  Eigen::ArrayXd lengths_;  // times the rate
  Eigen::ArrayXd decays_;
  Matrix turns_;  // a column each: the damped cosine and sine of each season
};

Sweep::Sweep(Kernel kernel, const Vector& coords)
    : kernel_(std::move(kernel)),
      coords_(coords),
      turns_(2 * count(kernel_.seasons), coords.size() + 1) {
  Eigen::ArrayXd gaps = Eigen::ArrayXd::Zero(rows() + 1);
  gaps.segment(1, rows() - 1) = coords.tail(rows() - 1) - coords.head(rows() - 1);
  lengths_ = kernel_.rate * gaps;
  decays_ = (-lengths_).exp() + kLeastCorrelation;
  for (Index h = 0; h < count(kernel_.seasons); ++h) {
    const Season& season = kernel_.seasons[h];
    turns_.row(2 * h) = (-season.damping * gaps).exp() * (season.frequency * gaps).cos();
    turns_.row(2 * h + 1) = (-season.damping * gaps).exp() * (season.frequency * gaps).sin();
  }
}

Matrix Sweep::matrix() const {
  Levels all{Shape(rows()), coords_};
  std::iota(all.index.begin(), all.index.end(), 0);
  return covariances(kernel_, all);
}

// Column p of `sums` is the sum of u^p exp(-u) times the input over the levels passed.
void Sweep::add_materns(const Fibres& fibres, bool forwards) const {
  const Eigen::Vector3d p = kernel_.polynomial();
  Matrix sums = Matrix::Zero(fibres.size, 3);
  traverse(fibres, forwards, [&](const double* in, double* out, Index gap) {
    run_in_lanes(fibres.size,
                 [in, out, u = lengths_[gap], decay = decays_[gap], p0 = p[0], p1 = p[1], p2 = p[2],
                  s0 = &sums(0, 0), s1 = &sums(0, 1), s2 = &sums(0, 2)](Index i) {
                   s2[i] = decay * (s2[i] + u * (2 * s1[i] + u * s0[i]));
                   s1[i] = decay * (s1[i] + u * s0[i]);
                   out[i] += p0 * decay * s0[i] + p1 * s1[i] + p2 * s2[i];
                   s0[i] = decay * s0[i] + in[i] + kLeastCorrelation;
                 });
  });
}

// A long series is one fibre with dozens of seasons, so those are the inner loop.
void Sweep::add_seasons(const Fibres& fibres, bool forwards) const {
  const Index seasons = count(kernel_.seasons);
  Matrix sums = Matrix::Zero(2 * seasons, fibres.size);
  traverse(fibres, forwards, [&](const double* in, double* out, Index gap) {
    const double* turn = &turns_(0, gap);
    for (Index i = 0; i < fibres.size; ++i) {
      double* sum = &sums(0, i);
      double total = 0;
      for (Index h = 0; h < seasons; ++h) {
        const double turned = turn[2 * h] * sum[2 * h] - turn[2 * h + 1] * sum[2 * h + 1];
        sum[2 * h + 1] = turn[2 * h + 1] * sum[2 * h] + turn[2 * h] * sum[2 * h + 1];
        sum[2 * h] = turned + in[i] + kLeastCorrelation;
        total += kernel_.seasons[h].weight * turned;
      }
      out[i] += total;
    }
  });
}

void Sweep::multiply_fibres(const Fibres& fibres) const {
  const Eigen::OuterStride<> stride(fibres.stride);
  const Eigen::Map<const Matrix, 0, Eigen::OuterStride<>> in(fibres.in, fibres.size, rows(),
                                                             stride);
  Eigen::Map<Matrix, 0, Eigen::OuterStride<>> out(fibres.out, fibres.size, rows(), stride);
  double variance = kernel_.matern.sum();
  for (const Season& season : kernel_.seasons) variance += season.weight;
  const Vector shared = kernel_.constant * (in * Vector::Ones(rows()));
  const Vector slope = kernel_.trend * (in * coords_);
  for (Index j = 0; j < rows(); ++j)
    out.col(j) = shared + coords_[j] * slope + (variance + kernel_.own_at(j)) * in.col(j);
  if (kernel_.loadings.size() > 0) out += (in * kernel_.loadings) * kernel_.loadings.transpose();
  for (const bool forwards : {true, false}) {
    if (kernel_.is_smooth()) add_materns(fibres, forwards);
    if (!kernel_.seasons.empty()) add_seasons(fibres, forwards);
  }
}

// The sweeps want the fibres side by side, so either the input or the result is transposed.
void Sweep::apply(const Context& context, const Operand& in, Destination out) const {
  constexpr Index kFibresAtOnce = 256;  // whose sums stay in the first level of cache
  Vector scratch = allocate(in.rows * in.cols);
  if (!in.transposed) transpose(context, MatrixView(in.data, in.rows, in.cols), scratch.data());
  const double* from = in.transposed ? in.data : scratch.data();
  double* to = in.transposed ? scratch.data() : out.data;
  context.executor.for_each_if_large(
      scratch.size(), ceil_divide(in.cols, kFibresAtOnce), [&](Index part) {
        const Index first = part * kFibresAtOnce;
        multiply_fibres(
            {from + first, to + first, std::min(kFibresAtOnce, in.cols - first), in.cols});
      });
  if (in.transposed) transpose(context, MatrixView(to, in.cols, in.rows), out.data);
}

}  // namespace

SharedMap covariance_map(const Kernel& kernel, const Matrix& coords) {
  if (kernel.is_planar()) return planar_map(kernel, coords);
  constexpr Index kMostDense = 100;  // levels, up to which a matrix product is faster
  const auto sweep = std::make_shared<Sweep>(kernel, coords.col(0));
  return coords.rows() <= kMostDense ? matrix_map(sweep->matrix()) : sweep;
}

}  // namespace smoothtucker
