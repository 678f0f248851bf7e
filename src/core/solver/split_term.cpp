#include "solver/split_term.h"

#include <cmath>
#include <utility>

namespace smoothtucker {

namespace {
constexpr double kTiny = std::numeric_limits<double>::min();  // makes 0 / 0 come out as 0
}  // namespace

SplitTerm::SplitTerm(const Context& context, const Problem& problem, const Metric& metric)
    : DataTerm(context, problem, metric),
      loss_(make_loss(problem.loss)),
      bounds_(problem.bounds),
      offset_(problem.offset),
      root_(allocate(size())),
      stiffness_(allocate(size())) {
  context.executor.for_pieces(size(), [&](Index i, Index n) {
    const auto split = metric.split_weights.segment(i, n).array();
    root_.segment(i, n) = split.sqrt();
    stiffness_.segment(i, n) =
        data_->weights().segment(i, n).array() / (data_->totals().weight * split).max(kTiny);
  });
  right_side = allocate(diagonal.size());
}

Vector SplitTerm::with_offset(Piece piece, Vector fitted, double sign) const {
  if (offset_.size() > 0) fitted += sign * offset_.segment(piece.first, piece.length);
  return fitted;
}

// Weighted, and 0 where nothing was observed.
Vector SplitTerm::losses(Piece piece, const VectorIn& fitted) const {
  const auto of = [&](const auto& sites) { return sites.segment(piece.first, piece.length); };
  const Vector each = loss_->values(of(data_->values()), with_offset(piece, fitted));
  return (of(data_->weights()).array() > 0).select(of(data_->weights()).cwiseProduct(each), 0);
}

// In one dimension, the prox under bounds is the prox without them, clamped.
void SplitTerm::prox() {
  context_.executor.for_pieces(size(), [&](Index first, Index n) {
    const double* root = &root_[first];
    const double* from = &s[first];
    double* to = &z[first];
    const auto of = [&](auto& sites) { return sites.segment(first, n).array(); };
    const SplitSites sites{data_->values().data() + first, root, &stiffness_[first], n};
    if (offset_.size() > 0) {
      const Vector shifted = of(s) + of(root_) * of(offset_);
      loss_->prox(sites, step, shifted.data(), to);
      of(z) -= of(root_) * of(offset_);
    } else {
      loss_->prox(sites, step, from, to);
    }
    if (bounds_.any()) {
      of(z) = of(z).max(of(root_) * of(bounds_.lower)).min(of(root_) * of(bounds_.upper));
    }
    run_in_lanes(
        n, [=, out = &at_sites_[first]](Index i) { out[i] = root[i] * (2 * to[i] - from[i]); });
  });
}

void SplitTerm::residual(const Vector& /*v*/, Piece piece, double gain, float* out) const {
  const double* root = &root_[piece.first];
  const double* fitted = &at_sites_[piece.first];
  const double* to = &z[piece.first];
  run_in_lanes(piece.length,
               [=](Index i) { out[i] = static_cast<float>(gain * (root[i] * fitted[i] - to[i])); });
}

// At rest, z is the fit and the multiplier is the loss's gradient in z.
void SplitTerm::start_from(const Estimate& earlier) {
  DataTerm::start_from(earlier);
  context_.executor.for_pieces(size(), [&](Index i, Index n) {
    const auto fitted = earlier.fitted.segment(i, n);
    const Vector slopes = loss_->slopes(data_->values().segment(i, n), with_offset({i, n}, fitted));
    s.segment(i, n) = root_.segment(i, n).cwiseProduct(
        fitted + stiffness_.segment(i, n).cwiseProduct(slopes) * (1 / step));
  });
}

bool SplitTerm::moves_a_site(const Eigen::Ref<const Eigen::VectorXf>& move, double limit) const {
  return 0 < context_.executor.sum_pieces(size(), 0.0, [&](Index first, Index n) {
    return sum_in_lanes(n, [limit, by = move.data() + first, root = &root_[first]](Index i) {
      const double excess = std::abs(by[i]) - limit * root[i];
      return excess + std::abs(excess);
    });
  });
}

Misfit SplitTerm::misfit(const VectorIn& v) {
  design.map().apply(v, at_sites_);
  const double loss = context_.executor.sum_pieces(size(), 0.0, [&](Index i, Index n) {
    return losses({i, n}, at_sites_.segment(i, n)).sum();
  });
  const double outside =
      bounds_.any() ? (bounds_.lower - at_sites_).cwiseMax(at_sites_ - bounds_.upper).maxCoeff()
                    : 0;
  return {loss / data_->totals().weight, std::max(outside, 0.0)};
}

// The sum of sup slope * x - w * loss(y, x) within the bounds. Each is reached where the slopes
// match or, if the loss is nowhere so steep, at the bound whose multiplier made `slope` that large.
double SplitTerm::conjugate(Piece piece, const Vector& slopes) const {
  const auto of = [&](const auto& sites) { return sites.segment(piece.first, piece.length); };
  const Vector values = of(data_->values());
  const Eigen::ArrayXd weights = of(data_->weights());
  const auto gains = [&](const Vector& x) -> Eigen::ArrayXd {
    return slopes.array() * x.array() - losses(piece, x).array();
  };
  const Vector matching = with_offset(
      piece, loss_->with_slopes(values, (weights > 0).select(slopes.array() / weights, 0)), -1);
  if (!bounds_.any()) return gains(matching).sum();
  const Vector inside = matching.cwiseMax(of(bounds_.lower)).cwiseMin(of(bounds_.upper));
  const Vector pressed = (slopes.array() > 0).select(of(bounds_.upper), of(bounds_.lower));
  return gains(inside).max(gains(pressed.array().isFinite().select(pressed, inside))).sum();
}

DualPoint SplitTerm::dual_point(const VectorIn& /*v*/) {
  return dual_point_at(evaluate_large(context_.executor, multiplier().cwiseProduct(root_)));
}

// The slopes change as if the fit had moved by x, where (H + shift) x = excess. None may pass the
// loss's steepest, except on the side where a bound had already made it so.
std::optional<DualPoint> SplitTerm::dual_point_less(const Vector& excess, double shift) {
  constexpr int kMostSteps = 6;  // which cost about as much as the rest of a certificate
  constexpr double kReduction = 1e-6;
  ConjugateGradients system([this](const Vector& v) { return hessian_times(v); }, diagonal);
  system.set_system(excess, shift);
  system.run(context_.executor, kReduction * system.remaining(), kMostSteps);
  design.map().apply(system.solution(), at_sites_);
  const VectorView weights = data_->weights();
  const auto share = weights.array() / data_->totals().weight;
  const auto slopes = multiplier().array() * root_.array();
  const auto cap = [&](double side) -> Eigen::ArrayXd {
    return (share > 0).select(share * loss_->steepest_slopes(data_->values(), side).array(), 0);
  };
  const Eigen::ArrayXd moved =
      (slopes + share * at_sites_.array()).min(slopes.max(cap(1))).max(slopes.min(cap(-1)));
  return dual_point_at(moved.matrix());
}

// `slopes` is -r.
DualPoint SplitTerm::dual_point_at(Vector slopes) {
  Vector image = design.map().adjoint_applied(slopes);
  image *= -1;
  return {std::move(image), [this, slopes = std::move(slopes)](double t) {
            const double total = data_->totals().weight;
            return context_.executor.sum_pieces(size(), 0.0, [&](Index i, Index n) {
              return -conjugate({i, n}, t * total * slopes.segment(i, n)) / total;
            });
          }};
}

}  // namespace smoothtucker
