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

  // Calls visit(in, out, step) on each level in turn, with the kind of step that led to it.
  template <typename Visit>
  void traverse(const Fibres& fibres, bool forwards, const Visit& visit) const {
    for (Index passed = 0; passed < rows(); ++passed) {
      const Index level = forwards ? passed : rows() - 1 - passed;
      visit(fibres.in + level * fibres.stride, fibres.out + level * fibres.stride,
            kinds_[forwards ? level : level + 1]);
    }
  }

  void add_materns(const Fibres& fibres, bool forwards) const;
  void add_seasons(const Fibres& fibres, bool forwards) const;
  void multiply_fibres(const Fibres& fibres) const;

  Kernel kernel_;
  Vector coords_;
  // By step between levels, with one before the first and one after the last. Steps in a row that
  // are equally long are of one kind, so even levels have next to no tables to read.
  Shape kinds_;
  Eigen::ArrayXd lengths_;  // by kind, times the rate
  Eigen::ArrayXd decays_;
  // With a row for each season, up to whole strips, and a column for each kind: the damped turn.
  Matrix cosines_;
  Matrix sines_;
  Vector weights_;
};

Sweep::Sweep(Kernel kernel, const Vector& coords) : kernel_(std::move(kernel)), coords_(coords) {
  constexpr double kRounding = 1e-9;  // of coordinates whose mean step is 1
  std::vector<double> distinct;
  for (Index i = 0; i <= rows(); ++i) {
    const double step = i == 0 || i == rows() ? 0 : coords[i] - coords[i - 1];
    if (distinct.empty() || std::abs(step - distinct.back()) > kRounding * step)
      distinct.push_back(step);
    kinds_.push_back(count(distinct) - 1);
  }
  const Eigen::ArrayXd steps = VectorView(distinct.data(), count(distinct));
  lengths_ = kernel_.rate * steps;
  decays_ = (-lengths_).exp() + kLeastCorrelation;
  weights_.setZero(in_whole_strips(count(kernel_.seasons)));
  cosines_ = sines_ = Matrix::Zero(weights_.size(), steps.size());
  for (Index h = 0; h < count(kernel_.seasons); ++h) {
    const Season& season = kernel_.seasons[h];
    weights_[h] = season.weight;
    cosines_.row(h) = (-season.damping * steps).exp() * (season.frequency * steps).cos();
    sines_.row(h) = (-season.damping * steps).exp() * (season.frequency * steps).sin();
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
  in_lanes(
      [&, p0 = p[0], p1 = p[1], p2 = p[2], s0 = &sums(0, 0), s1 = &sums(0, 1), s2 = &sums(0, 2)] {
        traverse(fibres, forwards, [&](const double* in, double* out, Index kind) {
          across_strips(fibres.size, [=, u = lengths_[kind], decay = decays_[kind]](Index i) {
            s2[i] = decay * (s2[i] + u * (2 * s1[i] + u * s0[i]));
            s1[i] = decay * (s1[i] + u * s0[i]);
            out[i] += p0 * decay * s0[i] + p1 * s1[i] + p2 * s2[i];
            s0[i] = decay * s0[i] + in[i] + kLeastCorrelation;
          });
        });
      });
}

// A long series is one fibre with dozens of seasons, so those are the inner loop.
void Sweep::add_seasons(const Fibres& fibres, bool forwards) const {
  Matrix real = Matrix::Zero(weights_.size(), fibres.size);
  Matrix imaginary = real;
  in_lanes([&] {
    traverse(fibres, forwards, [&](const double* in, double* out, Index kind) {
      for (Index i = 0; i < fibres.size; ++i) {
        Strip totals{};
        for (Index first = 0; first < weights_.size(); first += kStrip) {
          across_strip([&, x = &real(first, i), y = &imaginary(first, i), w = &weights_[first],
                        c = &cosines_(first, kind), s = &sines_(first, kind),
                        input = in[i] + kLeastCorrelation](Index h) {
            const double turned = c[h] * x[h] - s[h] * y[h];
            y[h] = s[h] * x[h] + c[h] * y[h];
            x[h] = turned + input;
            totals[h] += w[h] * turned;
          });
        }
        out[i] += std::reduce(totals.begin(), totals.end());
      }
    });
  });
}

void Sweep::multiply_fibres(const Fibres& fibres) const {
  const Eigen::OuterStride<> stride(fibres.stride);
  const Eigen::Map<const Matrix, 0, Eigen::OuterStride<>> in(fibres.in, fibres.size, rows(),
                                                             stride);
  Eigen::Map<Matrix, 0, Eigen::OuterStride<>> out(fibres.out, fibres.size, rows(), stride);
  double variance = kernel_.matern.sum();
  for (const Season& season : kernel_.seasons) variance += season.weight;
  Vector shared = Vector::Zero(fibres.size);
  Vector slope = shared;
  in_lanes([&, sum = shared.data(), moment = slope.data()] {
    for (Index j = 0; j < rows(); ++j) {
      across_strips(fibres.size, [=, x = fibres.in + j * fibres.stride, at = coords_[j]](Index i) {
        sum[i] += x[i];
        moment[i] += at * x[i];
      });
    }
    for (Index j = 0; j < rows(); ++j) {
      across_strips(fibres.size,
                    [=, x = fibres.in + j * fibres.stride, y = fibres.out + j * fibres.stride,
                     constant = kernel_.constant, trend = kernel_.trend * coords_[j],
                     own = variance + kernel_.own_at(j)](Index i) {
                      y[i] = constant * sum[i] + trend * moment[i] + own * x[i];
                    });
    }
  });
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
