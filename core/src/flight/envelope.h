#pragma once

#include <cmath>

#include "core/src/math/constants.h"
#include "deadeye/core/math/vec3.h"

namespace deadeye {

// A point of a flight, with what it takes to bound the curve between two such points.
struct Knot {
  double time = 0;
  Vec3 position;
  Vec3 slope;       // The part of dx/dt that changes one way along a straight line.
  double bend = 0;  // The total change since launch of the rest.
};

// The least s > 0 at which s (rate - bow s) comes to `distance` > 0. Never, if it does not.
inline double FirstCrossing(double rate, double bow, double distance) {
  const double discriminant = rate * rate - 4 * bow * distance;
  if (discriminant < 0) return kNever;
  if (rate > 0) return 2 * distance / (rate + std::sqrt(discriminant));
  return bow < 0 ? (rate - std::sqrt(discriminant)) / (2 * bow) : kNever;
}

// Bounds a stretch of flight. At the share s of its time, the position is
//   start + s chord + s (1 - s) (bulge (1 + k doubt) + e),  for some |k| <= 1 and |e| <= blur.
struct Envelope {
  Vec3 start;
  Vec3 chord;
  Vec3 bulge;
  double doubt = 0;
  double blur = 0;

  bool exact() const { return doubt == 0 && blur == 0; }

  // The most that the factor of s (1 - s) can be along a direction, given the bulge along it.
  double Bow(double bulge_along) const {
    return bulge_along + std::abs(bulge_along) * doubt + blur;
  }

  // The farthest that it strays from a point moving evenly along the chord.
  double Sag() const { return Bow(Norm(bulge)) / 4; }

  // The least share at which it can have moved `distance` > 0 along the unit vector `direction`.
  // Above 1 if it does not.
  double ShareToMove(Vec3 direction, double distance) const {
    const double bow = Bow(Dot(bulge, direction));
    return FirstCrossing(Dot(chord, direction) + bow, bow, distance);
  }
};

}  // namespace deadeye
