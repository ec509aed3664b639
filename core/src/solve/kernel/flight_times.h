// The fast paths for a fixed launch speed and a target under steady acceleration.
#pragma once

#include <array>
#include <optional>

#include "core/src/flight/flight_law.h"
#include "deadeye/core/math/vec3.h"

namespace deadeye {

// Asks for each t > 0 with |position + velocity t + acceleration t^2/2 - B(t) gravity| = A(t)
// speed.
struct Chase {
  Vec3 position;  // The target's, from the launch point; not zero.
  Vec3 velocity;
  Vec3 acceleration;
  Vec3 gravity;  // The projectile's whole steady acceleration.
  double speed = 0;
};

// In order. A tangent, to within rounding, counts once.
struct FlightTimes {
  std::array<double, 4> times{};
  int count = 0;

  const double* begin() const { return times.data(); }
  const double* end() const { return times.data() + count; }
};

// Every flight time in a vacuum, where they are the roots of a quartic.
FlightTimes VacuumFlightTimes(const Chase& chase);

// Every flight time under linear drag or an engine's ticks, or nothing where this path cannot be
// sure that it has them all.
std::optional<FlightTimes> DampedFlightTimes(const FlightLaw& law, const Chase& chase);

}  // namespace deadeye
