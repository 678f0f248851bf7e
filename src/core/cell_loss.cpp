#include "cell_loss.h"

#include <cmath>

#include "descent.h"

namespace smoothtucker {

namespace {
constexpr double kTiny = std::numeric_limits<double>::min();
}  // namespace

CellLoss::CellLoss(const Context& context, const Observations& data, Factors bases,
                   const std::vector<Vector>& level_weights)
    : DataTerm(context, data, std::move(bases), level_weights, data.values.size()),
      stiffness_(allocate(size())),
      scratch_(allocate(size())) {
  std::vector<Vector> roots = level_weights;
  for (Vector& root : roots) root = root.cwiseSqrt();
  root_ = outer_product(roots);
  context.executor.for_pieces(size(), [&](Index i, Index n) {
    const auto whole = data.total_weight * root_.segment(i, n).array().square();
    stiffness_.segment(i, n) = data.weights.segment(i, n).array() / whole.max(kTiny);
  });
  pull = allocate(gamma.size());
}

void CellLoss::prox() {
  const bool restrained = data_.huber_threshold < kInfinity || data_.bounded();
  context_.executor.for_pieces(size(), [&](Index first, Index n) {
    const double* root = &root_[first];
    const double* stiffness = &stiffness_[first];
    const double* value = data_.values.data() + first;
    const double* from = &s[first];
    double* to = &z[first];
    run_in_lanes(n, [=, inertia = step](Index i) {
      to[i] = from[i] + (root[i] * value[i] - from[i]) * stiffness[i] / (stiffness[i] + inertia);
    });
    if (restrained) restrain({first, n});
    run_in_lanes(
        n, [=, out = &scratch_[first]](Index i) { out[i] = root[i] * (2 * to[i] - from[i]); });
  });
}

// Huber's loss caps the move towards the observation. In one dimension, the prox under bounds is
// the prox without them, clamped.
void CellLoss::restrain(Piece piece) {
  const auto of = [&](auto& cells) { return cells.segment(piece.first, piece.length).array(); };
  if (data_.huber_threshold < kInfinity) {
    const auto cap = of(root_) * of(stiffness_) * (data_.huber_threshold / step);
    of(z) = of(s) + (of(z) - of(s)).min(cap).max(-cap);
  }
  if (data_.bounded()) {
    of(z) = of(z).max(of(root_) * of(data_.lower)).min(of(root_) * of(data_.upper));
  }
}

void CellLoss::miss(const Vector& /*v*/, Piece piece, double gain, float* out) const {
  const double* root = &root_[piece.first];
  const double* cells = &scratch_[piece.first];
  const double* to = &z[piece.first];
  run_in_lanes(piece.length,
               [=](Index i) { out[i] = static_cast<float>(gain * (root[i] * cells[i] - to[i])); });
}

void CellLoss::start_from(const VectorIn& fitted) {
  const double cap = data_.huber_threshold;
  context_.executor.for_pieces(size(), [&](Index i, Index n) {
    const auto of = [&](auto& cells) { return cells.segment(i, n).array(); };
    const auto slope = (of(fitted) - of(data_.values)).min(cap).max(-cap);
    of(s) = of(root_) * (of(fitted) + of(stiffness_) * slope * (1 / step));
  });
}

bool CellLoss::moves_a_cell(const Eigen::Ref<const Eigen::VectorXf>& move, double limit) const {
  return 0 < context_.executor.sum_pieces(size(), 0.0, [&](Index first, Index n) {
    return sum_in_lanes(n, [limit, by = move.data() + first, root = &root_[first]](Index i) {
      const double excess = std::abs(by[i]) - limit * root[i];
      return excess + std::abs(excess);
    });
  });
}

double CellLoss::cell_loss(Index i, double x) const {
  const double miss = std::abs(data_.values[i] - x);
  const double inner = std::min(miss, data_.huber_threshold);
  return data_.weights[i] * inner * (miss - inner / 2);
}

// sup of slope x - cell_loss(x) within the bounds. It is reached where the slopes match or, if the
// loss is nowhere so steep, at the bound whose multiplier made `slope` that large.
double CellLoss::cell_conjugate(Index i, double slope) const {
  const auto gain = [&](double x) { return slope * x - cell_loss(i, x); };
  const double weight = data_.weights[i];
  const double level = data_.values[i] + (weight > 0 ? slope / weight : 0);
  if (!data_.bounded()) return gain(level);
  const double inside = gain(std::clamp(level, data_.lower[i], data_.upper[i]));
  const double bound = slope > 0 ? data_.upper[i] : data_.lower[i];
  return std::isfinite(bound) ? std::max(inside, gain(bound)) : inside;
}

Misfit CellLoss::misfit(const VectorIn& v) {
  gamma.apply(v, scratch_);
  const double loss = context_.executor.sum_pieces(size(), 0.0, [&](Index first, Index n) {
    double sum = 0;
    for (Index i = first; i < first + n; ++i) sum += cell_loss(i, scratch_[i]);
    return sum;
  });
  const double outside =
      data_.bounded() ? (data_.lower - scratch_).cwiseMax(scratch_ - data_.upper).maxCoeff() : 0;
  return {loss / data_.total_weight, std::max(outside, 0.0)};
}

DualPoint CellLoss::dual_point(const VectorIn& /*v*/) {
  return dual_point_at(evaluate_large(context_.executor, multiplier().cwiseProduct(root_)));
}

// The slopes change as if the fit had moved by x, where (H + shift) x = surplus. Huber's loss has
// none beyond its threshold, except on the side where a bound had already made it so.
std::optional<DualPoint> CellLoss::dual_point_without(const Vector& surplus, double shift) {
  constexpr int kMostSteps = 6;
  Descent descent([this](const Vector& v) { return hessian_times(v, scratch_); }, curvature);
  descent.aim(surplus, shift);
  descent.run(context_.executor, 1e-6 * descent.slack(), kMostSteps);
  gamma.apply(descent.solution(), scratch_);
  const auto share = data_.weights.array() / data_.total_weight;
  const auto slopes = multiplier().array() * root_.array();
  const double threshold = std::min(data_.huber_threshold, std::numeric_limits<double>::max());
  const auto cap = share * threshold;
  const auto moved = (slopes + share * scratch_.array()).min(slopes.max(cap)).max(slopes.min(-cap));
  return dual_point_at(evaluate_large(context_.executor, moved.matrix()));
}

DualPoint CellLoss::dual_point_at(Vector slopes) {
  Vector gradient = gamma.adjoint(slopes);
  gradient *= -1;
  return {std::move(gradient), [this, slopes = std::move(slopes)](double t) {
            return context_.executor.sum_pieces(size(), 0.0, [&](Index first, Index n) {
              double sum = 0;
              for (Index i = first; i < first + n; ++i) {
                sum -= cell_conjugate(i, t * data_.total_weight * slopes[i]);
              }
              return sum / data_.total_weight;
            });
          }};
}

}  // namespace smoothtucker
