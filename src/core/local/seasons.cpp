#include "local/seasons.h"

#include <cmath>
#include <complex>

#include "local/decay.h"

namespace smoothtucker {

namespace {

// A season's phase at each level. The cosine of a difference is then two products.
struct Phases {
  Phases(const Season& season, const Vector& coords)
      : cosine((season.frequency * (coords.array() - coords[0])).cos()),
        sine((season.frequency * (coords.array() - coords[0])).sin()) {}

  Vector cosine;
  Vector sine;
};

void add_season(const Season& season, const Vector& coords, Matrix& table) {
  const Phases phases(season, coords);
  for_each_decay(coords, season.damping, [&](Index j, const double* decay) {
    across_strips(j, [=, out = &table(0, j), c = phases.cosine.data(), s = phases.sine.data(),
                      cj = season.weight * phases.cosine[j], sj = season.weight * phases.sine[j]](
                         Index i) { out[i] += decay[i] * (cj * c[i] + sj * s[i]); });
  });
}

void add_season_gradient(const Season& season, const Vector& coords, const Matrix& pairs,
                         Season& gradient) {
  const Phases phases(season, coords);
  Matrix sums = Matrix::Zero(coords.size(), 3);  // of the cosine, and of d times it and the sine
  for_each_decay(coords, season.damping, [&](Index j, const double* decay) {
    across_strips(
        j, [=, x = coords.data(), at = coords[j], weights = &pairs(0, j), c = phases.cosine.data(),
            s = phases.sine.data(), cj = phases.cosine[j], sj = phases.sine[j], plain = &sums(0, 0),
            cosines = &sums(0, 1), sines = &sums(0, 2)](Index i) {
          const double term = weights[i] * decay[i];
          const double cosine = term * (cj * c[i] + sj * s[i]);
          plain[i] += cosine;
          cosines[i] += cosine * (at - x[i]);
          sines[i] += term * (sj * c[i] - cj * s[i]) * (at - x[i]);
        });
  });
  gradient.weight += sums.col(0).sum();
  gradient.damping -= season.weight * sums.col(1).sum();
  gradient.frequency -= season.weight * sums.col(2).sum();
}

// The coordinates as whole steps from the first, if they are that and there are fewer lags than
// pairs. Each season is then worked out once for each lag. Otherwise empty.
Shape whole_steps(const Vector& coords) {
  constexpr double kRounding = 1e-7;
  constexpr Index kPairsPerLag = 2;  // which cost as much, since they run in lanes
  const Eigen::ArrayXd steps = coords.array() - coords[0];
  const Index pairs = steps.size() * steps.size() / 2;
  if (((steps - steps.round()).abs() > kRounding).any() ||
      kPairsPerLag * std::lround(steps.maxCoeff()) > pairs) {
    return {};
  }
  Shape whole;
  for (Index i = 0; i < steps.size(); ++i) whole.push_back(std::lround(steps[i]));
  return whole;
}

// exp((i * frequency - damping) * lag) for the lags from 0, by doubling.
Eigen::ArrayXcd turns_by_lag(const Season& season, Index lags) {
  Eigen::ArrayXcd turns = Eigen::ArrayXcd::Ones(lags);
  for (Index known = 1; known < lags; known *= 2) {
    const auto lag = static_cast<double>(known);
    const double decay = std::exp(-season.damping * lag);
    const Index more = std::min(known, lags - known);
    turns.segment(known, more) =
        turns.head(more) *
        std::polar(decay < kLeastCorrelation ? 0 : decay, season.frequency * lag);
  }
  return turns;
}

}  // namespace

void add_season_covariances(const std::vector<Season>& seasons, const Vector& coords,
                            Matrix& table) {
  const Shape steps = seasons.empty() ? Shape() : whole_steps(coords);
  if (steps.empty()) {
    for (const Season& season : seasons) add_season(season, coords, table);
    return;
  }
  Eigen::ArrayXd by_lag = Eigen::ArrayXd::Zero(steps.back() + 1);
  for (const Season& season : seasons)
    by_lag += season.weight * turns_by_lag(season, by_lag.size()).real();
  for (Index j = 1; j < table.cols(); ++j) {
    for (Index i = 0; i < j; ++i) table(i, j) += by_lag[steps[j] - steps[i]];
  }
}

void add_season_gradients(const std::vector<Season>& seasons, const Vector& coords,
                          const Matrix& pairs, std::vector<Season>& gradients) {
  const Shape steps = seasons.empty() ? Shape() : whole_steps(coords);
  if (steps.empty()) {
    for (Index h = 0; h < count(seasons); ++h)
      add_season_gradient(seasons[h], coords, pairs, gradients[h]);
    return;
  }
  Eigen::ArrayXd by_lag = Eigen::ArrayXd::Zero(steps.back() + 1);
  for (Index j = 1; j < pairs.cols(); ++j) {
    for (Index i = 0; i < j; ++i) by_lag[steps[j] - steps[i]] += pairs(i, j);
  }
  const Eigen::ArrayXd times_lag =
      by_lag * Eigen::ArrayXd::LinSpaced(by_lag.size(), 0, static_cast<double>(steps.back()));
  for (Index h = 0; h < count(seasons); ++h) {
    const Eigen::ArrayXcd turns = turns_by_lag(seasons[h], by_lag.size());
    gradients[h].weight += (by_lag * turns.real()).sum();
    gradients[h].damping -= seasons[h].weight * (times_lag * turns.real()).sum();
    gradients[h].frequency -= seasons[h].weight * (times_lag * turns.imag()).sum();
  }
}

}  // namespace smoothtucker
