#include "core/src/flight/calibration/noise.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <vector>

namespace deadeye {
namespace {

constexpr double kFloatEpsilon = std::numeric_limits<float>::epsilon();
constexpr int kMaxDecimals = 9;
// Printing six significant digits, as %g and iostreams do, costs two positions this share at most.
constexpr double kSixDigits = 1e-5;
// Jitter past this share of the flight is not noise but another law, such as a varying step.
constexpr double kMaxJitter = 1e-3;

// The fewest decimal places, and at least `places`, that spell the vector.
int DecimalPlaces(Vec3 vector, int places) {
  for (const double value : {vector.x, vector.y, vector.z}) {
    for (; places <= kMaxDecimals; ++places) {
      const double scaled = value * std::pow(10.0, places);
      if (std::abs(scaled - std::round(scaled)) <= 1e-14 * std::abs(scaled)) break;
    }
  }
  return places;
}

// The median second difference, which neither a smooth misfit nor one bounce moves. For
// independent errors it is about as large as the largest of them.
double Jitter(std::span<const double> residuals) {
  std::vector<double> bends;
  const auto at = [&](size_t i) { return Vec3{residuals[i], residuals[i + 1], residuals[i + 2]}; };
  for (size_t i = 6; i < residuals.size(); i += 3) {
    const double bend = Norm(at(i) - 2 * at(i - 3) + at(i - 6));
    if (std::isfinite(bend)) bends.push_back(bend);
  }
  if (bends.empty()) return 0;
  const auto median = bends.begin() + std::ssize(bends) / 2;
  std::ranges::nth_element(bends, median);
  return *median;
}

}  // namespace

LogNoise EstimateNoise(const CalibrationQuery& query, std::span<const double> residuals) {
  double ticks = 0;
  double farthest = 0;  // From the origin.
  double flown = 0;
  double fastest = 0;
  int places = 0;
  int velocity_places = 0;
  for (const TestShot& shot : query.shots) {
    ticks = std::max(ticks, static_cast<double>(shot.positions.size()) - 1);
    fastest = std::max(fastest, Norm(shot.launch_velocity));
    velocity_places = DecimalPlaces(shot.launch_velocity, velocity_places);
    for (const Vec3 position : shot.positions) {
      farthest = std::max(farthest, Norm(position));
      flown = std::max(flown, Distance(position, shot.positions[0]));
      places = DecimalPlaces(position, places);
    }
  }

  LogNoise noise;
  noise.arithmetic = 1e-13 * ticks * (farthest + flown);
  // Each tick rounds the position and the velocity, often the same way as the tick before.
  noise.drift = kFloatEpsilon * ticks * (farthest / 2 + flown);
  noise.decimal = places <= kMaxDecimals ? std::pow(10.0, -places) : 0;
  // The launch point and each position are both off by up to half a place on each axis.
  double rounding = std::sqrt(3.0) * noise.decimal;
  // So are velocities that use every place, and their error grows through the flight.
  if (velocity_places == places && noise.decimal < kMaxJitter * fastest) {
    rounding += noise.decimal * ticks * query.time_step;
  }
  const double jitter = std::min(3 * Jitter(residuals), kMaxJitter * flown);
  noise.tolerance = noise.drift + std::max({rounding, jitter, kSixDigits * farthest});
  return noise;
}

}  // namespace deadeye
