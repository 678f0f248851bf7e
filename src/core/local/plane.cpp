#include "local/plane.h"

#include <cmath>
#include <complex>
#include <stdexcept>
#include <unsupported/Eigen/FFT>

namespace smoothtucker {

namespace {

// In units in which the distance is Euclid's, times the rate.
struct Stretched {
  Stretched(const Kernel& kernel, const Matrix& coords)
      : x(kernel.rate * (kernel.metric[0] * coords.col(0) + kernel.metric[1] * coords.col(1))),
        y(kernel.rate / kernel.metric[0] * coords.col(1)) {}

  Eigen::ArrayXd x;
  Eigen::ArrayXd y;
};

// exp(-u), held clear of subnormal numbers.
Eigen::ArrayXd decay_at(const Eigen::ArrayXd& u) {
  return (-u.min(-std::log(kLeastCorrelation))).exp();
}

Eigen::ArrayXd materns_at(const Kernel& kernel, const Eigen::ArrayXd& u) {
  const Eigen::Vector3d p = kernel.polynomial();
  return decay_at(u) * (p[0] + u * (p[1] + u * p[2]));
}

// The least multiple of 4 from n onwards with no prime factor above 5, whose transform is fast.
Index fast_length(Index n) {
  for (Index length = 4 * ceil_divide(n, 4);; length += 4) {
    Index rest = length;
    for (const Index factor : {2, 3, 5}) {
      while (rest % factor == 0) rest /= factor;
    }
    if (rest == 1) return length;
  }
}

// The image is padded with zeros as far as the Materns reach, so that nothing wraps around.
class Lattice final : public LinearMap {
 public:
  Lattice(const Kernel& kernel, const Matrix& coords);

  Index rows() const override { return rows_ * columns_; }
  Index cols() const override { return rows(); }
  Matrix matrix() const override { throw std::logic_error("a lattice has no dense matrix"); }
  void apply(const Context& context, const Operand& in, Destination out) const override;
  void adjoint(const Context& context, const Operand& in, Destination out) const override {
    apply(context, in, out);
  }

 private:
  using Transform = Eigen::FFT<double>;

  static Transform real_transform() { return {Transform::impl_type(), Transform::HalfSpectrum}; }
  // The transform of each column, as a row.
  Eigen::MatrixXcd transform_columns(Transform& fft, const Matrix& image) const;
  Matrix convolve(Transform& fft, const Matrix& image) const;

  Index rows_;
  Index columns_;
  double own_;
  Matrix planes_;  // a root of the constant and the trend
  Index padded_rows_;
  Matrix spectrum_;  // with a row for each frequency across the columns
};

Lattice::Lattice(const Kernel& kernel, const Matrix& coords)
    : rows_(std::lround(coords.col(0).maxCoeff() - coords(0, 0)) + 1),
      columns_(coords.rows() / rows_),
      own_(kernel.own[0]),
      planes_(coords.rows(), 3) {
  planes_ << Vector::Constant(coords.rows(), std::sqrt(kernel.constant)),
      std::sqrt(kernel.trend) * coords;
  constexpr double kReach = 36;  // times 1 / rate, beyond which a correlation is below 1e-12
  const double a = kernel.metric[0];
  const auto padded = [&](Index extent, double unit) {
    const double reach = std::min(kReach * unit / kernel.rate, static_cast<double>(extent));
    return fast_length(extent + static_cast<Index>(reach) + 1);
  };
  padded_rows_ = padded(rows_, std::hypot(1 / a, kernel.metric[1]));
  Matrix by_lag(padded_rows_, padded(columns_, a));
  const auto lag = [](Index i, Index n) { return static_cast<double>(2 * i > n ? i - n : i); };
  Matrix lags = Matrix::NullaryExpr(padded_rows_, 2,
                                    [&](Index i, Index /*j*/) { return lag(i, padded_rows_); });
  for (Index j = 0; j < by_lag.cols(); ++j) {
    lags.col(1).setConstant(lag(j, by_lag.cols()));
    const Stretched at(kernel, lags);
    by_lag.col(j) = materns_at(kernel, (at.x.square() + at.y.square()).sqrt());
  }
  Transform fft = real_transform();
  const Eigen::MatrixXcd half = transform_columns(fft, by_lag);
  spectrum_.resize(half.rows(), half.cols());
  Eigen::VectorXcd waves(half.rows());
  for (Index j = 0; j < half.cols(); ++j) {
    fft.fwd(waves.data(), &half(0, j), half.rows());
    spectrum_.col(j) = waves.real();
  }
}

Eigen::MatrixXcd Lattice::transform_columns(Transform& fft, const Matrix& image) const {
  Eigen::MatrixXcd half(padded_rows_ / 2 + 1, image.cols());
  Vector padded = Vector::Zero(padded_rows_);
  for (Index j = 0; j < image.cols(); ++j) {
    padded.head(image.rows()) = image.col(j);
    fft.fwd(&half(0, j), padded.data(), padded_rows_);
  }
  return half.transpose();
}

Matrix Lattice::convolve(Transform& fft, const Matrix& image) const {
  Eigen::MatrixXcd half = transform_columns(fft, image);
  Eigen::VectorXcd padded(spectrum_.rows());
  Eigen::VectorXcd waves(spectrum_.rows());
  for (Index j = 0; j < half.cols(); ++j) {
    padded << half.col(j), Eigen::VectorXcd::Zero(padded.size() - columns_);
    fft.fwd(waves.data(), padded.data(), padded.size());
    waves.array() *= spectrum_.col(j).array();
    fft.inv(padded.data(), waves.data(), padded.size());
    half.col(j) = padded.head(columns_);
  }
  half.transposeInPlace();
  Matrix result = own_ * image;
  Eigen::Map<Vector>(result.data(), rows()) +=
      planes_ * (planes_.transpose() * VectorView(image.data(), rows()));
  Vector column(padded_rows_);
  for (Index j = 0; j < columns_; ++j) {
    fft.inv(column.data(), &half(0, j), padded_rows_);
    result.col(j) += column.head(rows_);
  }
  return result;
}

void Lattice::apply(const Context& context, const Operand& in, Destination out) const {
  using Strided = Eigen::Map<const Vector, 0, Eigen::InnerStride<>>;
  context.executor.for_each(in.cols, [&](Index j) {
    Transform fft = real_transform();
    Matrix image(rows_, columns_);
    Eigen::Map<Vector>(image.data(), rows()) =
        Strided(in.data + j * in.col_step(), rows(), Eigen::InnerStride<>(in.row_step()));
    const Matrix result = convolve(fft, image);
    double* first = out.data + (out.transposed ? j : j * rows());
    for (Index i = 0; i < rows(); ++i) first[out.transposed ? i * in.cols : i] = result(i);
  });
}

}  // namespace

void add_planar_covariances(const Kernel& kernel, const Matrix& coords, Matrix& table) {
  const Stretched at(kernel, coords);
  for (Index j = 1; j < table.cols(); ++j) {
    table.col(j).head(j).array() += materns_at(
        kernel, ((at.x.head(j) - at.x[j]).square() + (at.y.head(j) - at.y[j]).square()).sqrt());
  }
}

// With (X, Y) for the stretched difference and u for its length, each number of the metric enters
// through the sums of X^2, X Y and Y^2 times the covariance's slope over u.
void add_planar_gradient(const Kernel& kernel, const Matrix& coords, const Matrix& pairs,
                         Kernel& gradient) {
  const Stretched at(kernel, coords);
  const Eigen::Vector3d p = kernel.polynomial();
  Eigen::Vector3d m = Eigen::Vector3d::Zero();  // the sums of weight * exp(-u) * u^p
  Eigen::Vector3d s = Eigen::Vector3d::Zero();
  for (Index j = 1; j < pairs.cols(); ++j) {
    const Eigen::ArrayXd x = at.x.head(j) - at.x[j];
    const Eigen::ArrayXd y = at.y.head(j) - at.y[j];
    const Eigen::ArrayXd u = (x.square() + y.square()).sqrt() + kLeastCorrelation;
    Eigen::ArrayXd term = pairs.col(j).head(j).array() * decay_at(u);
    m += Eigen::Vector3d(term.sum(), (term * u).sum(), (term * u.square()).sum());
    term *= (p[1] - p[0]) / u + 2 * p[2] - p[1] - p[2] * u;
    s += Eigen::Vector3d((term * x * x).sum(), (term * x * y).sum(), (term * y * y).sum());
  }
  const double a = kernel.metric[0];
  gradient.matern += Eigen::Vector3d(m[0], m[0] + m[1], m[0] + m[1] + m[2] / 3);
  gradient.rate += (s[0] + s[2]) / kernel.rate;
  gradient.metric += Eigen::Vector2d((s[0] - s[2]) / a - kernel.metric[1] * s[1], a * s[1]);
}

SharedMap lattice_map(const Kernel& kernel, const Matrix& coords) {
  return std::make_shared<Lattice>(kernel, coords);
}

}  // namespace smoothtucker
