#include "local/plane.h"

#include <cmath>
#include <complex>
#include <stdexcept>
#include <unsupported/Eigen/FFT>
#include <utility>

namespace smoothtucker {

namespace {

// In units in which the distance is Euclid's, times the rate.
struct Stretched {
  Stretched(const Kernel& kernel, const Matrix& coords)
      : x(kernel.rate * (kernel.metric[0] * coords.col(0) + kernel.metric[1] * coords.col(1))),
        y(kernel.rate / kernel.metric[0] * coords.col(1)),
        z(kernel.rate * coords.rightCols(coords.cols() - 2).rowwise().sum()) {}

  // From the first n places to place j.
  Eigen::ArrayXd distances(Index n, Index j) const {
    return ((x.head(n) - x[j]).square() + (y.head(n) - y[j]).square() + (z.head(n) - z[j]).square())
        .sqrt();
  }

  Eigen::ArrayXd x;
  Eigen::ArrayXd y;
  Eigen::ArrayXd z;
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
      planes_(coords.rows(), 4) {
  planes_ << Vector::Constant(coords.rows(), std::sqrt(kernel.constant)),
      trend_root(kernel, coords);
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

bool is_lattice(const Matrix& coords) {
  const Index rows = std::lround(coords.col(0).maxCoeff() - coords(0, 0)) + 1;
  if (coords.cols() != 2 || coords.rows() % rows != 0) return false;
  for (Index i = 0; i < coords.rows(); ++i) {
    const Eigen::Matrix<Index, 1, 2> cell(i % rows, i / rows);
    if (coords.row(i) != coords.row(0) + cell.cast<double>()) return false;
  }
  return true;
}

// Places anywhere, whose covariances are formed a block of columns at a time.
class Anywhere final : public LinearMap {
 public:
  Anywhere(Kernel kernel, const Matrix& coords)
      : kernel_(std::move(kernel)), trend_(trend_root(kernel_, coords)), at_(kernel_, coords) {}

  Index rows() const override { return trend_.rows(); }
  Index cols() const override { return rows(); }
  Matrix matrix() const override { return columns(0, rows()); }
  void apply(const Context& context, const Operand& in, Destination out) const override;
  void adjoint(const Context& context, const Operand& in, Destination out) const override {
    apply(context, in, out);
  }

 private:
  Matrix columns(Index first, Index n) const;

  Kernel kernel_;
  Matrix trend_;
  Stretched at_;
};

Matrix Anywhere::columns(Index first, Index n) const {
  Matrix block = trend_.lazyProduct(trend_.middleRows(first, n).transpose());
  for (Index j = 0; j < n; ++j) {
    block.col(j).array() +=
        kernel_.constant + materns_at(kernel_, at_.distances(rows(), first + j));
    block(first + j, j) += kernel_.own[0];
  }
  return block;
}

void Anywhere::apply(const Context& context, const Operand& in, Destination out) const {
  constexpr Index kBlock = 64;  // columns, enough for a fast product
  context.executor.for_each(ceil_divide(rows(), kBlock), [&](Index block) {
    const Index first = block * kBlock;
    const Matrix part =
        multiply(context, transposed(in), columns(first, std::min(kBlock, rows() - first)));
    if (out.transposed) {
      Eigen::Map<Matrix>(out.data, in.cols, rows()).middleCols(first, part.cols()) = part;
    } else {
      Eigen::Map<Matrix>(out.data, rows(), in.cols).middleRows(first, part.cols()) =
          part.transpose();
    }
  });
}

}  // namespace

void add_planar_covariances(const Kernel& kernel, const Matrix& coords, Matrix& table) {
  const Stretched at(kernel, coords);
  for (Index j = 1; j < table.cols(); ++j) {
    table.col(j).head(j).array() += materns_at(kernel, at.distances(j, j));
  }
}

// With (X, Y) for the stretched difference and u for its length, each number of the metric enters
// through the sums of X^2, X Y, Y^2 and u^2 times the covariance's slope over u.
void add_planar_gradient(const Kernel& kernel, const Matrix& coords, const Matrix& pairs,
                         Kernel& gradient) {
  const Stretched at(kernel, coords);
  const Eigen::Vector3d p = kernel.polynomial();
  Eigen::Vector3d m = Eigen::Vector3d::Zero();  // the sums of weight * exp(-u) * u^p
  Eigen::Vector4d s = Eigen::Vector4d::Zero();
  for (Index j = 1; j < pairs.cols(); ++j) {
    const Eigen::ArrayXd x = at.x.head(j) - at.x[j];
    const Eigen::ArrayXd y = at.y.head(j) - at.y[j];
    const Eigen::ArrayXd u = at.distances(j, j) + kLeastCorrelation;
    Eigen::ArrayXd term = pairs.col(j).head(j).array() * decay_at(u);
    m += Eigen::Vector3d(term.sum(), (term * u).sum(), (term * u.square()).sum());
    term *= (p[1] - p[0]) / u + 2 * p[2] - p[1] - p[2] * u;
    s += Eigen::Vector4d((term * x * x).sum(), (term * x * y).sum(), (term * y * y).sum(),
                         (term * u * u).sum());
  }
  const double a = kernel.metric[0];
  gradient.matern += Eigen::Vector3d(m[0], m[0] + m[1], m[0] + m[1] + m[2] / 3);
  gradient.rate += s[3] / kernel.rate;
  gradient.metric += Eigen::Vector2d((s[0] - s[2]) / a - kernel.metric[1] * s[1], a * s[1]);
}

SharedMap planar_map(const Kernel& kernel, const Matrix& coords) {
  if (is_lattice(coords)) return std::make_shared<Lattice>(kernel, coords);
  constexpr Index kMostDense = 2048;  // places, whose matrix takes 32 MB
  const auto anywhere = std::make_shared<Anywhere>(kernel, coords);
  return coords.rows() <= kMostDense ? matrix_map(anywhere->matrix()) : anywhere;
}

}  // namespace smoothtucker
