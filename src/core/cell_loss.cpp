#include "cell_loss.h"

#include <cmath>

namespace smoothtucker {

CellLoss::CellLoss(const Context& context, const Observations& data, const Factors& bases,
                   const std::vector<Vector>& level_weights)
    : DataTerm(context, data, bases, level_weights),
      context_(context),
      data_(data),
      root_(outer_product(level_weights)),
      scratch_(root_.size()) {
  constexpr double kTiny = std::numeric_limits<double>::min();
  stiffness_ = data.weights.array() / (data_.total_weight * root_.array()).max(kTiny);
  root_ = root_.cwiseSqrt();
  pull.resize(gamma.size());
}

void CellLoss::apply(const VectorIn& v, VectorOut out) {
  gamma.apply(v, out);
  context_.executor.for_pieces(
      size(), [&](Index i, Index n) { out.segment(i, n).array() *= root_.segment(i, n).array(); });
}

void CellLoss::adjoint(const VectorIn& in, VectorOut v) {
  context_.executor.for_pieces(size(), [&](Index i, Index n) {
    scratch_.segment(i, n) = in.segment(i, n).cwiseProduct(root_.segment(i, n));
  });
  gamma.adjoint(scratch_, v);
}

// Huber's loss caps the move towards the observation. In one dimension, the prox under bounds is
// the prox without them, clamped.
void CellLoss::prox(const VectorIn& s, VectorOut z) {
  context_.executor.for_pieces(size(), [&](Index i, Index n) {
    const auto root = root_.segment(i, n).array();
    const auto stiffness = stiffness_.segment(i, n).array();
    const auto from = s.segment(i, n).array();
    const auto move =
        (root * data_.values.segment(i, n).array() - from) * stiffness / (stiffness + step);
    auto to = z.segment(i, n).array();
    if (data_.huber_threshold == kInfinity) {
      to = from + move;
    } else {
      const auto cap = root * stiffness * (data_.huber_threshold / step);
      to = from + move.min(cap).max(-cap);
    }
    if (data_.bounded()) {
      to = to.max(root * data_.lower.segment(i, n).array())
               .min(root * data_.upper.segment(i, n).array());
    }
  });
}

void CellLoss::resting_state(const VectorIn& fitted, VectorOut s) const {
  const double cap = data_.huber_threshold;
  const auto slope = (fitted - data_.values).array().min(cap).max(-cap);
  s = root_.array() * (fitted.array() + stiffness_.array() * slope / step);
}

double CellLoss::largest_cell(const VectorIn& move) const {
  return (move.array().abs() / root_.array().max(std::numeric_limits<double>::min())).maxCoeff();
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

DualPoint CellLoss::dual_point(const VectorIn& multiplier, const VectorIn& /*v*/) {
  Vector slopes = multiplier.cwiseProduct(root_);
  const Vector gradient = -gamma.adjoint(slopes);
  return {gradient, [this, slopes = std::move(slopes)](double t) {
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
