#include "model/decay_fit.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace smoothtucker {

namespace {

using Eigen::ArrayXd;

// From white noise to a curve with three derivatives.
constexpr std::array<double, 12> kRates = {0, 0.25, 0.5, 0.75, 1, 1.25, 1.5, 1.75, 2, 2.5, 3, 4};

// The deviance as a function of the variances of all functions but the constant. Each stands for n
// coefficients that the data determine to the same share g, with n g and n g^2 matching its
// expected size and its information. Multiplying its variance by r multiplies the variance of what
// was seen of them by d = 1 + g (r - 1), for a deviance of n (log d + observed / expected / d).
class Deviance {
 public:
  explicit Deviance(const FunctionEvidence& evidence) {
    // These keep the divisions finite for functions that the data miss, or fix exactly.
    constexpr double kLeastExpected = 1e-100;
    constexpr double kLeastShare = 1e-6;
    constexpr double kMostShare = 1 - 1e-9;
    const Index rest = evidence.expected.size() - 1;
    const ArrayXd expected = evidence.expected.tail(rest) + kLeastExpected;
    share_ = (evidence.information.tail(rest) / expected).max(kLeastShare).min(kMostShare);
    count_ = expected / share_;
    surprise_ = evidence.observed.tail(rest) / expected;
    log_variance_ = evidence.variance.tail(rest).log();
  }

  // The least deviance of the variances amplitude * exp(log_shape), and that amplitude.
  std::array<double, 2> profile(const ArrayXd& log_shape) const {
    constexpr int kSteps = 6;
    constexpr double kLeastFactor = 0.3;  // of one step, which must leave the amplitude positive
    constexpr double kMostFactor = 10;
    const ArrayXd log_ratio = log_shape.tail(share_.size()) - log_variance_;
    const ArrayXd ratio = share_ * log_ratio.exp();
    const auto information = count_ * share_.square();
    double amplitude = std::exp(-(information * log_ratio).sum() / information.sum());
    for (int step = 0; step < kSteps; ++step) {  // Fisher scoring
      const ArrayXd inverse = (1 - share_ + amplitude * ratio).inverse();
      const auto share = amplitude * ratio * inverse;
      const double score = (count_ * share * (surprise_ * inverse - 1)).sum();
      amplitude *=
          std::clamp(1 + score / (count_ * share.square()).sum(), kLeastFactor, kMostFactor);
    }
    const ArrayXd spread = 1 - share_ + amplitude * ratio;
    return {(count_ * (spread.log() + surprise_ * (spread.inverse() - 1))).sum(), amplitude};
  }

 private:
  ArrayXd share_;
  ArrayXd count_;
  ArrayXd surprise_;
  ArrayXd log_variance_;
};

// The constant may have a larger variance than the decay gives it. One pseudo-observation at that
// value keeps the estimate finite. Returns its deviance, and the variance.
std::array<double, 2> fit_constant(const FunctionEvidence& evidence, double amplitude) {
  const double energy = evidence.observed[0] * evidence.variance[0] + amplitude;
  const double weight = evidence.expected[0] + 1;
  const double variance = std::max(amplitude, energy / weight);
  return {energy / variance + weight * std::log(variance) - std::log(amplitude), variance};
}

struct Scored {
  DecayFit fit{{0, 1, 1}, 1};
  double deviance = std::numeric_limits<double>::infinity();
};

// A tie goes to the first.
Scored better(const Scored& first, const Scored& second) {
  constexpr double kRounding = 1e-9;
  return second.deviance < first.deviance - kRounding ? second : first;
}

Scored fit_rate(const FunctionEvidence& evidence, const Deviance& deviance, double knee) {
  constexpr double kPriceOfShape = 4;  // Akaike's, for the rate and the knee
  const ArrayXd roughness = (1 + (evidence.frequency / knee).square()).log();
  Scored best;
  for (const double rate : kRates) {
    const auto [of_rest, amplitude] = deviance.profile(-rate * roughness);
    const auto [of_constant, constant] = fit_constant(evidence, amplitude);
    const Decay decay{rate, rate > 0 ? knee : 1, std::sqrt(constant / amplitude)};
    best =
        better(best, {{decay, amplitude}, of_rest + of_constant + (rate > 0 ? kPriceOfShape : 0)});
  }
  return best;
}

}  // namespace

DecayFit fit_decay(Executor& executor, const FunctionEvidence& evidence) {
  const Deviance deviance(evidence);
  std::vector<double> knees;
  for (int half_octaves = -2; std::exp2(half_octaves / 2.0) <= evidence.frequency.maxCoeff();
       ++half_octaves) {
    knees.push_back(std::exp2(half_octaves / 2.0));
  }
  std::vector<Scored> by_knee(knees.size());
  executor.for_each(count(knees),
                    [&](Index i) { by_knee[i] = fit_rate(evidence, deviance, knees[i]); });
  return std::accumulate(by_knee.begin(), by_knee.end(), Scored{}, better).fit;
}

}  // namespace smoothtucker
