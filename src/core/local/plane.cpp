#include "local/plane.h"

#include <cmath>
#include <complex>
#include <stdexcept>
#include <unsupported/Eigen/FFT>
#include <utility>

#include "runtime/lanes.h"

namespace smoothtucker {

namespace {

// In units in which the distance is Euclid's, times the rate.
struct Stretched {
  Stretched(const Kernel& kernel, const Matrix& coords)
      : x(kernel.rate * (kernel.metric[0] * coords.col(0) + kernel.metric[1] * coords.col(1))),
        y(kernel.rate / kernel.metric[0] * coords.col(1)),
        z(kernel.rate * coords.rightCols(coords.cols() - 2).rowwise().sum()) {}

  Eigen::ArrayXd distances_to(Index j) const {
    return ((x - x[j]).square() + (y - y[j]).square() + (z - z[j]).square()).sqrt();
  }

  Eigen::ArrayXd x;
  Eigen::ArrayXd y;
  Eigen::ArrayXd z;
};

// x_i - x_j for the pairs i < j, column by column.
Eigen::ArrayXd differences(const Eigen::ArrayXd& x) {
  Eigen::ArrayXd pairs(x.size() * (x.size() - 1) / 2);
  for (Index j = 1, first = 0; j < x.size(); first += j++)
    pairs.segment(first, j) = x.head(j) - x[j];
  return pairs;
}

// Times 1 / rate. Longer distances count as this one, at which correlations are below 1e-14.
constexpr double kReach = 40;

// exp(-u) up to the reach, as the 256th power of a Taylor series. Its relative error is below
// 1e-13, and unlike the library's it runs in wide lanes.
inline double decay_at(double u) {
  const double r = u * (-1. / 256);
  const double r2 = r * r;
  const double high =
      (1. / 720 + r * (1. / 5040)) + r2 * ((1. / 40320 + r * (1. / 362880)) + r2 * (1. / 3628800));
  const double middle = (1. / 2 + r * (1. / 6)) + r2 * ((1. / 24 + r * (1. / 120)) + r2 * high);
  const auto to_the_fourth = [](double x) { return (x * x) * (x * x); };
  return to_the_fourth(to_the_fourth(to_the_fourth(to_the_fourth(1 + (r + r2 * middle)))));
}

Eigen::ArrayXd materns_at(const Kernel& kernel, Eigen::ArrayXd distances) {
  const Eigen::Vector3d p = kernel.polynomial();
  distances = distances.min(kReach);
  run_in_lanes(distances.size(), [u = distances.data(), p0 = p[0], p1 = p[1], p2 = p[2]](Index i) {
    u[i] = decay_at(u[i]) * (p0 + u[i] * (p1 + u[i] * p2));
  });
  return distances;
}

// The stretched differences of the pairs i < j, column by column, and their lengths.
struct Separations {
  explicit Separations(const Stretched& at) : x(differences(at.x)), y(differences(at.y)) {
    u = x.square() + y.square();
    if (!at.z.isZero(0)) u += differences(at.z).square();
    u = u.sqrt().min(kReach) + kLeastCorrelation;
  }

  Eigen::ArrayXd x;
  Eigen::ArrayXd y;
  Eigen::ArrayXd u;
};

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
    block.col(j).array() += kernel_.constant + materns_at(kernel_, at_.distances_to(first + j));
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
  const Eigen::ArrayXd materns = materns_at(kernel, Separations(Stretched(kernel, coords)).u);
  for (Index j = 1, first = 0; j < table.cols(); first += j++)
    table.col(j).head(j).array() += materns.segment(first, j);
}

// With (X, Y) for the stretched difference and u for its length, each number of the metric enters
// through the sums of X^2, X Y, Y^2 and u^2 times the covariance's slope over u.
void add_planar_gradient(const Kernel& kernel, const Matrix& coords, const Matrix& pairs,
                         Kernel& gradient) {
  const Separations apart(Stretched(kernel, coords));
  const Eigen::Vector3d p = kernel.polynomial();
  Eigen::ArrayXd terms(apart.u.size());
  for (Index j = 1, first = 0; j < pairs.cols(); first += j++)
    terms.segment(first, j) = pairs.col(j).head(j);
  double* term = terms.data();
  const double* u = apart.u.data();
  const auto sum_times = [&](const double* a, const double* b) {
    return sum_in_lanes(terms.size(), [=](Index i) { return term[i] * a[i] * b[i]; });
  };
  // The sums of weight * exp(-u) * u^p.
  Eigen::Vector3d m;
  m[0] = sum_in_lanes(terms.size(), [=](Index i) { return term[i] *= decay_at(u[i]); });
  m[1] = sum_in_lanes(terms.size(), [=](Index i) { return term[i] * u[i]; });
  m[2] = sum_times(u, u);
  run_in_lanes(terms.size(), [=, p0 = p[0], p1 = p[1], p2 = p[2]](Index i) {
    term[i] *= (p1 - p0) / u[i] + 2 * p2 - p1 - p2 * u[i];
  });
  const double* x = apart.x.data();
  const double* y = apart.y.data();
  const Eigen::Vector4d s(sum_times(x, x), sum_times(x, y), sum_times(y, y), sum_times(u, u));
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
