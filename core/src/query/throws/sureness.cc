#include "core/src/query/throws/sureness.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "core/src/solve/scatter/cone.h"

namespace deadeye {
namespace {

// The throw, with its aim off by `offset` times the aim error.
Attempt Shaken(const Thrower& thrower, Shot shot, Offset offset, Accuracy accuracy) {
  shot.direction =
      Deflect(thrower.problem().scene, shot.direction, offset, thrower.query().aim_error_degrees);
  return thrower.Follow(shot, accuracy);
}

}  // namespace

double Tally::Share(int most) {
  if (thrower_->query().aim_error_degrees == 0)
    return thrower_->Arrives(thrower_->Follow(shot_, Accuracy::kExact)) ? 1 : 0;
  // The variance to stop at, were the samples random: what `most` leave of an even chance. Evenly
  // spread samples do better, unless bounces scramble them.
  const double variance = 0.25 / most;
  constexpr int kRound = 8;
  const auto in_doubt = [&] {
    const double share = (arrivals_ + 1.0) / (samples_ + 2.0);
    return share * (1 - share) > variance * samples_;
  };
  while (samples_ < most && (samples_ % kRound != 0 || in_doubt()) &&
         thrower_->problem().budget.status().ok()) {
    const Attempt attempt = Shaken(*thrower_, shot_, EvenGaussian(samples_++), Accuracy::kExact);
    arrivals_ += thrower_->Arrives(attempt) ? 1 : 0;
  }
  return static_cast<double>(arrivals_) / std::max(samples_, 1);
}

double StrayAround(const Thrower& thrower, const Shot& shot) {
  constexpr double kWild = 20;
  constexpr std::array<Offset, 4> kRing{{{1.5, 0}, {-1.5, 0}, {0, 1.5}, {0, -1.5}}};
  const auto ring = std::span(kRing).first(thrower.problem().scene.planar() ? 2 : 4);
  double sum = 0;
  for (const Offset offset : ring) {
    const Attempt attempt = Shaken(thrower, shot, offset, Accuracy::kRough);
    const double stray =
        attempt.faults > 0 ? kWild : std::min(attempt.distance / thrower.reach(), kWild);
    sum += std::log1p(stray * stray);
  }
  return sum / static_cast<double>(ring.size());
}

}  // namespace deadeye
